(** Characters, which are bytes. *)

external code : char -> int = "%identity"
val chr : int -> char
(** Between a character and its code. @raise Invalid_argument outside 0 to 255. *)

val escaped : char -> string
(** The character as written between quotes in OCaml source. *)

val lowercase_ascii : char -> char
val uppercase_ascii : char -> char
(** Change the case of an ASCII letter, and leave other characters. *)

(** The built-in character type. *)
type t = char

val compare : t -> t -> int
val equal : t -> t -> bool
(** Comparisons by code. *)

val seeded_hash : int -> t -> int
val hash : t -> int
(** The same as {!Hashtbl.seeded_hash} and {!Hashtbl.hash}. *)

external unsafe_chr : int -> char = "%identity"
(** {!chr} without the check. *)
