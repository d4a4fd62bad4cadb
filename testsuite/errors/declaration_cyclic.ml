type 'a id = 'a
type t = t id
