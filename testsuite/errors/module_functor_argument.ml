module Sort (Order : sig type t val compare : t -> t -> int end) = struct end
module S = Sort (struct type t = int end)
