module rec A : sig type t = B.t list end = A
and B : sig type t = A.t end = B
