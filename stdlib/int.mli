(** Integers of {!Sys.int_size} bits, whose arithmetic wraps around. *)

(** The built-in integer type. *)
type t = int

val zero : int
val one : int
val minus_one : int
(** Constants. *)

external neg : int -> int = "%negint"
external add : int -> int -> int = "%addint"
external sub : int -> int -> int = "%subint"
external mul : int -> int -> int = "%mulint"
external div : int -> int -> int = "%divint"
external rem : int -> int -> int = "%modint"
external succ : int -> int = "%succint"
external pred : int -> int = "%predint"
val abs : int -> int
(** Arithmetic. [div] and [rem] round towards zero, and may raise [Division_by_zero]. *)

val max_int : int
val min_int : int
(** The bounds. *)

external logand : int -> int -> int = "%andint"
external logor : int -> int -> int = "%orint"
external logxor : int -> int -> int = "%xorint"
val lognot : int -> int
(** Bitwise operations. *)

external shift_left : int -> int -> int = "%lslint"
external shift_right : int -> int -> int = "%asrint"
external shift_right_logical : int -> int -> int = "%lsrint"
(** Shifts. [shift_right] copies the sign; [shift_right_logical] brings in zeros. *)

val equal : int -> int -> bool
val compare : int -> int -> int
val min : int -> int -> int
val max : int -> int -> int
(** Comparisons. *)

external to_float : int -> float = "%floatofint"
external of_float : float -> int = "%intoffloat"
val to_string : int -> string
(** Conversions. [of_float] drops the fraction. *)

val seeded_hash : int -> int -> int
val hash : int -> int
(** The same as {!Hashtbl.seeded_hash} and {!Hashtbl.hash}. *)
