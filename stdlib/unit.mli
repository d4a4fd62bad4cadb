(** The type with one value. *)

(** The built-in unit type. *)
type t = unit = ()

val equal : t -> t -> bool
val compare : t -> t -> int
val to_string : t -> string
(** Always [true], [0] and ["()"]. *)
