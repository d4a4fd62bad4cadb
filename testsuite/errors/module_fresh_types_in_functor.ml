module type S = sig type t end
module F (X : sig val m : (module S) end) = (val X.m)
