(** Booleans. *)

(** The built-in boolean type. *)
type t = bool = false | true

val not : bool -> bool
external ( && ) : bool -> bool -> bool = "%sequand"
external ( || ) : bool -> bool -> bool = "%sequor"
(** Negation, conjunction and disjunction. The right operand is evaluated only if needed. *)

val equal : bool -> bool -> bool
val compare : bool -> bool -> int
(** Comparisons; [false] is the lesser. *)

val to_int : bool -> int
val to_float : bool -> float
val to_string : bool -> string
(** Conversions; [false] is zero and [true] is one. *)

val seeded_hash : int -> bool -> int
val hash : bool -> int
(** The same as {!Hashtbl.seeded_hash} and {!Hashtbl.hash}. *)
