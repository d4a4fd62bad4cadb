module M : sig type t = { x : int } end = struct type t = private { x : int } end
