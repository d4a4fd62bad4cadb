(** Signed integers of 64 bits, whose arithmetic wraps around. They are boxed when stored. *)

val zero : int64
val one : int64
val minus_one : int64
(** Constants. *)

external neg : int64 -> int64 = "%int64_neg"
external add : int64 -> int64 -> int64 = "%int64_add"
external sub : int64 -> int64 -> int64 = "%int64_sub"
external mul : int64 -> int64 -> int64 = "%int64_mul"
external div : int64 -> int64 -> int64 = "%int64_div"
val unsigned_div : int64 -> int64 -> int64
external rem : int64 -> int64 -> int64 = "%int64_mod"
val unsigned_rem : int64 -> int64 -> int64
val succ : int64 -> int64
val pred : int64 -> int64
val abs : int64 -> int64
(** Arithmetic. Division rounds towards zero, and may raise [Division_by_zero]. The [unsigned_]
    functions read their arguments as unsigned. *)

val max_int : int64
val min_int : int64
(** The bounds. *)

external logand : int64 -> int64 -> int64 = "%int64_and"
external logor : int64 -> int64 -> int64 = "%int64_or"
external logxor : int64 -> int64 -> int64 = "%int64_xor"
val lognot : int64 -> int64
(** Bitwise operations. *)

external shift_left : int64 -> int -> int64 = "%int64_lsl"
external shift_right : int64 -> int -> int64 = "%int64_asr"
external shift_right_logical : int64 -> int -> int64 = "%int64_lsr"
(** Shifts, by fewer bits than the type has. [shift_right] copies the sign; [shift_right_logical]
    brings in zeros. *)

external of_int : int -> int64 = "%int64_of_int"
external to_int : int64 -> int = "%int64_to_int"
(** Conversions, which extend the sign or keep the low bits. *)

val unsigned_to_int : int64 -> int option
(** The unsigned reading, if it fits in an [int]. *)

external of_float : float -> int64
  = "caml_int64_of_float" "caml_int64_of_float_unboxed" [@@unboxed] [@@noalloc]
external to_float : int64 -> float
  = "caml_int64_to_float" "caml_int64_to_float_unboxed" [@@unboxed] [@@noalloc]
(** Conversions. [of_float] drops the fraction. *)

external of_int32 : int32 -> int64 = "%int64_of_int32"
external to_int32 : int64 -> int32 = "%int64_to_int32"
external of_nativeint : nativeint -> int64 = "%int64_of_nativeint"
external to_nativeint : int64 -> nativeint = "%int64_to_nativeint"
(** Conversions, which extend the sign or keep the low bits. *)

external of_string : string -> int64 = "caml_int64_of_string"
val of_string_opt : string -> int64 option
val to_string : int64 -> string
(** From any integer literal, or else [Failure] or [None]; and to decimal. *)

external bits_of_float : float -> int64
  = "caml_int64_bits_of_float" "caml_int64_bits_of_float_unboxed" [@@unboxed] [@@noalloc]
external float_of_bits : int64 -> float
  = "caml_int64_float_of_bits" "caml_int64_float_of_bits_unboxed" [@@unboxed] [@@noalloc]
(** Between a float and its IEEE 754 encoding of this width. *)

(** The built-in type. *)
type t = int64

val compare : t -> t -> int
val unsigned_compare : t -> t -> int
val equal : t -> t -> bool
val min : t -> t -> t
val max : t -> t -> t
(** Comparisons. *)

val seeded_hash : int -> t -> int
val hash : t -> int
(** The same as {!Hashtbl.seeded_hash} and {!Hashtbl.hash}. *)
