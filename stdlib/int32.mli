(** Signed integers of 32 bits, whose arithmetic wraps around. They are boxed when stored. *)

val zero : int32
val one : int32
val minus_one : int32
(** Constants. *)

external neg : int32 -> int32 = "%int32_neg"
external add : int32 -> int32 -> int32 = "%int32_add"
external sub : int32 -> int32 -> int32 = "%int32_sub"
external mul : int32 -> int32 -> int32 = "%int32_mul"
external div : int32 -> int32 -> int32 = "%int32_div"
val unsigned_div : int32 -> int32 -> int32
external rem : int32 -> int32 -> int32 = "%int32_mod"
val unsigned_rem : int32 -> int32 -> int32
val succ : int32 -> int32
val pred : int32 -> int32
val abs : int32 -> int32
(** Arithmetic. Division rounds towards zero, and may raise [Division_by_zero]. The [unsigned_]
    functions read their arguments as unsigned. *)

val max_int : int32
val min_int : int32
(** The bounds. *)

external logand : int32 -> int32 -> int32 = "%int32_and"
external logor : int32 -> int32 -> int32 = "%int32_or"
external logxor : int32 -> int32 -> int32 = "%int32_xor"
val lognot : int32 -> int32
(** Bitwise operations. *)

external shift_left : int32 -> int -> int32 = "%int32_lsl"
external shift_right : int32 -> int -> int32 = "%int32_asr"
external shift_right_logical : int32 -> int -> int32 = "%int32_lsr"
(** Shifts, by fewer bits than the type has. [shift_right] copies the sign; [shift_right_logical]
    brings in zeros. *)

external of_int : int -> int32 = "%int32_of_int"
external to_int : int32 -> int = "%int32_to_int"
(** Conversions, which extend the sign or keep the low bits. *)

val unsigned_to_int : int32 -> int option
(** The unsigned reading, if it fits in an [int]. *)

external of_float : float -> int32
  = "caml_int32_of_float" "caml_int32_of_float_unboxed" [@@unboxed] [@@noalloc]
external to_float : int32 -> float
  = "caml_int32_to_float" "caml_int32_to_float_unboxed" [@@unboxed] [@@noalloc]
(** Conversions. [of_float] drops the fraction. *)

external of_string : string -> int32 = "caml_int32_of_string"
val of_string_opt : string -> int32 option
val to_string : int32 -> string
(** From any integer literal, or else [Failure] or [None]; and to decimal. *)

external bits_of_float : float -> int32
  = "caml_int32_bits_of_float" "caml_int32_bits_of_float_unboxed"
  [@@unboxed] [@@noalloc] [@@cria.pure]
external float_of_bits : int32 -> float
  = "caml_int32_float_of_bits" "caml_int32_float_of_bits_unboxed"
  [@@unboxed] [@@noalloc] [@@cria.pure]
(** Between a float and its IEEE 754 encoding of this width. *)

(** The built-in type. *)
type t = int32

val compare : t -> t -> int
val unsigned_compare : t -> t -> int
val equal : t -> t -> bool
val min : t -> t -> t
val max : t -> t -> t
(** Comparisons. *)

val seeded_hash : int -> t -> int
val hash : t -> int
(** The same as {!Hashtbl.seeded_hash} and {!Hashtbl.hash}. *)
