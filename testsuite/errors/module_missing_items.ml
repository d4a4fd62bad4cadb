module M : sig
  type t
  val f : t -> t
  val g : int
end = struct
  let g = 1
end
