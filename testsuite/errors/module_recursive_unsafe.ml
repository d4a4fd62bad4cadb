module rec A : sig val n : int end = struct let n = B.n end
and B : sig val n : int end = struct let n = A.n end
