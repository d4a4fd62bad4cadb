module type S = sig type t val x : t end
let get (module M : S) = M.x
