(** Signed integers of one word, whose arithmetic wraps around. They are boxed when stored. *)

val zero : nativeint
val one : nativeint
val minus_one : nativeint
(** Constants. *)

external neg : nativeint -> nativeint = "%nativeint_neg"
external add : nativeint -> nativeint -> nativeint = "%nativeint_add"
external sub : nativeint -> nativeint -> nativeint = "%nativeint_sub"
external mul : nativeint -> nativeint -> nativeint = "%nativeint_mul"
external div : nativeint -> nativeint -> nativeint = "%nativeint_div"
val unsigned_div : nativeint -> nativeint -> nativeint
external rem : nativeint -> nativeint -> nativeint = "%nativeint_mod"
val unsigned_rem : nativeint -> nativeint -> nativeint
val succ : nativeint -> nativeint
val pred : nativeint -> nativeint
val abs : nativeint -> nativeint
(** Arithmetic. Division rounds towards zero, and may raise [Division_by_zero]. The [unsigned_]
    functions read their arguments as unsigned. *)

val size : int
(** The number of bits. *)

val max_int : nativeint
val min_int : nativeint
(** The bounds. *)

external logand : nativeint -> nativeint -> nativeint = "%nativeint_and"
external logor : nativeint -> nativeint -> nativeint = "%nativeint_or"
external logxor : nativeint -> nativeint -> nativeint = "%nativeint_xor"
val lognot : nativeint -> nativeint
(** Bitwise operations. *)

external shift_left : nativeint -> int -> nativeint = "%nativeint_lsl"
external shift_right : nativeint -> int -> nativeint = "%nativeint_asr"
external shift_right_logical : nativeint -> int -> nativeint = "%nativeint_lsr"
(** Shifts, by fewer bits than the type has. [shift_right] copies the sign; [shift_right_logical]
    brings in zeros. *)

external of_int : int -> nativeint = "%nativeint_of_int"
external to_int : nativeint -> int = "%nativeint_to_int"
(** Conversions, which extend the sign or keep the low bits. *)

val unsigned_to_int : nativeint -> int option
(** The unsigned reading, if it fits in an [int]. *)

external of_float : float -> nativeint
  = "caml_nativeint_of_float" "caml_nativeint_of_float_unboxed" [@@unboxed] [@@noalloc]
external to_float : nativeint -> float
  = "caml_nativeint_to_float" "caml_nativeint_to_float_unboxed" [@@unboxed] [@@noalloc]
(** Conversions. [of_float] drops the fraction. *)

external of_int32 : int32 -> nativeint = "%nativeint_of_int32"
external to_int32 : nativeint -> int32 = "%nativeint_to_int32"
(** Conversions, which extend the sign or keep the low bits. *)

external of_string : string -> nativeint = "caml_nativeint_of_string"
val of_string_opt : string -> nativeint option
val to_string : nativeint -> string
(** From any integer literal, or else [Failure] or [None]; and to decimal. *)

(** The built-in type. *)
type t = nativeint

val compare : t -> t -> int
val unsigned_compare : t -> t -> int
val equal : t -> t -> bool
val min : t -> t -> t
val max : t -> t -> t
(** Comparisons. *)

val seeded_hash : int -> t -> int
val hash : t -> int
(** The same as {!Hashtbl.seeded_hash} and {!Hashtbl.hash}. *)
