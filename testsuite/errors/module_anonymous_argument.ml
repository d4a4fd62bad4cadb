module F (X : sig type t val x : t end) = struct let x = X.x end
module M = F (struct type t = A let x = A end)
