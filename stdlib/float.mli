(** IEEE 754 double-precision numbers. Operations give an infinity or [nan] instead of raising. *)

val zero : float
val one : float
val minus_one : float
(** Constants. *)

external neg : float -> float = "%negfloat"
external add : float -> float -> float = "%addfloat"
external sub : float -> float -> float = "%subfloat"
external mul : float -> float -> float = "%mulfloat"
external div : float -> float -> float = "%divfloat"
external fma : float -> float -> float -> float
  = "caml_fma_float" "caml_fma" [@@unboxed] [@@noalloc] [@@cria.pure]
external rem : float -> float -> float
  = "caml_fmod_float" "fmod" [@@unboxed] [@@noalloc] [@@cria.pure]
(** Arithmetic. [fma x y z] is [x * y + z], rounded once; [rem] has the dividend's sign. *)

val succ : float -> float
val pred : float -> float
(** The next float up, and the next down. *)

external abs : float -> float = "%absfloat"
(** The absolute value. *)

val infinity : float
val neg_infinity : float
val nan : float
val signaling_nan : float
val quiet_nan : float
(** The floats that are not finite. [nan] is quiet. *)

val pi : float
val max_float : float
val min_float : float
val epsilon : float
(** Pi, the greatest finite float, the least normal positive one, and the gap above [1.0]. *)

val is_finite : float -> bool
val is_infinite : float -> bool
val is_nan : float -> bool
val is_integer : float -> bool
(** Tests. *)

external of_int : int -> float = "%floatofint"
external to_int : float -> int = "%intoffloat"
(** Conversions. [to_int] drops the fraction. *)

external of_string : string -> float = "caml_float_of_string"
val of_string_opt : string -> float option
val to_string : float -> string
(** From a decimal or hexadecimal literal, or else [Failure] or [None]; and to 12 significant
    digits. *)

(** The classes of floats. *)
type fpclass = Stdlib.fpclass = FP_normal | FP_subnormal | FP_zero | FP_infinite | FP_nan

external classify_float : (float [@unboxed]) -> fpclass
  = "caml_classify_float" "caml_classify_float_unboxed" [@@noalloc] [@@cria.pure]
(** The class of a float. *)

external pow : float -> float -> float
  = "caml_power_float" "pow" [@@unboxed] [@@noalloc] [@@cria.pure]
external sqrt : float -> float = "caml_sqrt_float" "sqrt" [@@unboxed] [@@noalloc]
external cbrt : float -> float = "caml_cbrt_float" "caml_cbrt" [@@unboxed] [@@noalloc] [@@cria.pure]
external exp : float -> float = "caml_exp_float" "exp" [@@unboxed] [@@noalloc] [@@cria.pure]
external exp2 : float -> float = "caml_exp2_float" "caml_exp2" [@@unboxed] [@@noalloc] [@@cria.pure]
external log : float -> float = "caml_log_float" "log" [@@unboxed] [@@noalloc] [@@cria.pure]
external log10 : float -> float = "caml_log10_float" "log10" [@@unboxed] [@@noalloc] [@@cria.pure]
external log2 : float -> float = "caml_log2_float" "caml_log2" [@@unboxed] [@@noalloc] [@@cria.pure]
external expm1 : float -> float
  = "caml_expm1_float" "caml_expm1" [@@unboxed] [@@noalloc] [@@cria.pure]
external log1p : float -> float
  = "caml_log1p_float" "caml_log1p" [@@unboxed] [@@noalloc] [@@cria.pure]
(** Powers, roots and logarithms. [expm1 x] is [exp x -. 1.] and [log1p x] is [log (1. +. x)], both
    accurate near zero. *)

external cos : float -> float = "caml_cos_float" "cos" [@@unboxed] [@@noalloc] [@@cria.pure]
external sin : float -> float = "caml_sin_float" "sin" [@@unboxed] [@@noalloc] [@@cria.pure]
external tan : float -> float = "caml_tan_float" "tan" [@@unboxed] [@@noalloc] [@@cria.pure]
external acos : float -> float = "caml_acos_float" "acos" [@@unboxed] [@@noalloc] [@@cria.pure]
external asin : float -> float = "caml_asin_float" "asin" [@@unboxed] [@@noalloc] [@@cria.pure]
external atan : float -> float = "caml_atan_float" "atan" [@@unboxed] [@@noalloc] [@@cria.pure]
external atan2 : float -> float -> float
  = "caml_atan2_float" "atan2" [@@unboxed] [@@noalloc] [@@cria.pure]
external hypot : float -> float -> float
  = "caml_hypot_float" "caml_hypot" [@@unboxed] [@@noalloc] [@@cria.pure]
(** Trigonometry, in radians. [atan2 y x] and [hypot x y] are the angle and the distance of the
    point [(x, y)]. *)

external cosh : float -> float = "caml_cosh_float" "cosh" [@@unboxed] [@@noalloc] [@@cria.pure]
external sinh : float -> float = "caml_sinh_float" "sinh" [@@unboxed] [@@noalloc] [@@cria.pure]
external tanh : float -> float = "caml_tanh_float" "tanh" [@@unboxed] [@@noalloc] [@@cria.pure]
external acosh : float -> float
  = "caml_acosh_float" "caml_acosh" [@@unboxed] [@@noalloc] [@@cria.pure]
external asinh : float -> float
  = "caml_asinh_float" "caml_asinh" [@@unboxed] [@@noalloc] [@@cria.pure]
external atanh : float -> float
  = "caml_atanh_float" "caml_atanh" [@@unboxed] [@@noalloc] [@@cria.pure]
(** Hyperbolic functions and their inverses. *)

external erf : float -> float = "caml_erf_float" "caml_erf" [@@unboxed] [@@noalloc] [@@cria.pure]
external erfc : float -> float = "caml_erfc_float" "caml_erfc" [@@unboxed] [@@noalloc] [@@cria.pure]
(** The error function, and one minus it. *)

external trunc : float -> float
  = "caml_trunc_float" "caml_trunc" [@@unboxed] [@@noalloc] [@@cria.pure]
external round : float -> float
  = "caml_round_float" "caml_round" [@@unboxed] [@@noalloc] [@@cria.pure]
external ceil : float -> float = "caml_ceil_float" "ceil" [@@unboxed] [@@noalloc] [@@cria.pure]
external floor : float -> float = "caml_floor_float" "floor" [@@unboxed] [@@noalloc] [@@cria.pure]
(** Round to a whole number: towards zero, to the nearest with halves away from zero, up, and
    down. *)

external next_after : float -> float -> float
  = "caml_nextafter_float" "caml_nextafter" [@@unboxed] [@@noalloc] [@@cria.pure]
(** The float next to the first argument, towards the second. *)

external copy_sign : float -> float -> float
  = "caml_copysign_float" "caml_copysign" [@@unboxed] [@@noalloc] [@@cria.pure]
external sign_bit : (float [@unboxed]) -> bool
  = "caml_signbit_float" "caml_signbit" [@@noalloc] [@@cria.pure]
(** The first argument with the second's sign, and whether the sign bit is set. *)

external frexp : float -> float * int = "caml_frexp_float"
external ldexp : (float [@unboxed]) -> (int [@untagged]) -> (float [@unboxed])
  = "caml_ldexp_float" "caml_ldexp_float_unboxed" [@@noalloc] [@@cria.pure]
(** Split a float into [m] and [e] such that it is [m * 2^e], and put it together again. *)

external modf : float -> float * float = "caml_modf_float"
(** The fractional and the whole part. *)

(** The built-in type. *)
type t = float

val compare : t -> t -> int
val equal : t -> t -> bool
(** A total order, in which [nan] equals itself and is the least. *)

val min : t -> t -> t
val max : float -> float -> float
val min_max : float -> float -> float * float
(** Extremes, with [-0.] below [0.]. They give [nan] if either argument is. *)

val min_num : t -> t -> t
val max_num : t -> t -> t
val min_max_num : float -> float -> float * float
(** The same, but they pass over a [nan] if they can. *)

val seeded_hash : int -> t -> int
val hash : t -> int
(** The same as {!Hashtbl.seeded_hash} and {!Hashtbl.hash}. *)

(** Flat arrays of floats. Each function is like its namesake in {!Stdlib.Array}. *)
module Array : sig
  (** An array of unboxed floats. *)
  type t = floatarray

  val length : t -> int
  val get : t -> int -> float
  val set : t -> int -> float -> unit
  val make : int -> float -> t
  val create : int -> t
  val init : int -> (int -> float) -> t
  val make_matrix : int -> int -> float -> t array
  val init_matrix : int -> int -> (int -> int -> float) -> t array
  (** Access and construction. [create] leaves the contents arbitrary. *)

  val append : t -> t -> t
  val concat : t list -> t
  (** Copying and conversion. *)

  val sub : t -> int -> int -> t
  (** Arithmetic. [fma x y z] is [x * y + z], rounded once; [rem] has the dividend's sign. *)

  val copy : t -> t
  val fill : t -> int -> int -> float -> unit
  val blit : t -> int -> t -> int -> int -> unit
  val to_list : t -> float list
  val of_list : float list -> t
  (** Copying and conversion. *)

  val iter : (float -> unit) -> t -> unit
  val iteri : (int -> float -> unit) -> t -> unit
  val map : (float -> float) -> t -> t
  val map_inplace : (float -> float) -> t -> unit
  val mapi : (int -> float -> float) -> t -> t
  val mapi_inplace : (int -> float -> float) -> t -> unit
  val fold_left : ('acc -> float -> 'acc) -> 'acc -> t -> 'acc
  val fold_right : (float -> 'acc -> 'acc) -> t -> 'acc -> 'acc
  val iter2 : (float -> float -> unit) -> t -> t -> unit
  val map2 : (float -> float -> float) -> t -> t -> t
  (** Iteration. *)

  val for_all : (float -> bool) -> t -> bool
  val exists : (float -> bool) -> t -> bool
  val mem : float -> t -> bool
  val mem_ieee : float -> t -> bool
  val find_opt : (float -> bool) -> t -> float option
  val find_index : (float -> bool) -> t -> int option
  val find_map : (float -> 'a option) -> t -> 'a option
  val find_mapi : (int -> float -> 'a option) -> t -> 'a option
  (** Searching. [mem] finds a [nan]; [mem_ieee] does not. *)

  val sort : (float -> float -> int) -> t -> unit
  val stable_sort : (float -> float -> int) -> t -> unit
  val fast_sort : (float -> float -> int) -> t -> unit
  val shuffle : rand:(int -> int) -> t -> unit
  (** Reordering in place. *)

  val to_seq : t -> float Seq.t
  val to_seqi : t -> (int * float) Seq.t
  val of_seq : float Seq.t -> t
  val map_to_array : (float -> 'a) -> t -> 'a array
  val map_from_array : ('a -> float) -> 'a array -> t
  (** Conversions with sequences and ordinary arrays. *)

  external unsafe_get : t -> int -> float = "%floatarray_unsafe_get"
  external unsafe_set : t -> int -> float -> unit = "%floatarray_unsafe_set"
  (** Access without the bounds check. *)
end

(** {!Array}, with labelled arguments. *)
module ArrayLabels : sig
  (** An array of unboxed floats. *)
  type t = floatarray

  val length : t -> int
  val get : t -> int -> float
  val set : t -> int -> float -> unit
  val make : int -> float -> t
  val create : int -> t
  val init : int -> f:(int -> float) -> t
  val make_matrix : dimx:int -> dimy:int -> float -> t array
  val init_matrix : dimx:int -> dimy:int -> f:(int -> int -> float) -> t array
  (** Access and construction. [create] leaves the contents arbitrary. *)

  val append : t -> t -> t
  val concat : t list -> t
  (** Copying and conversion. *)

  val sub : t -> pos:int -> len:int -> t
  (** Arithmetic. [fma x y z] is [x * y + z], rounded once; [rem] has the dividend's sign. *)

  val copy : t -> t
  val fill : t -> pos:int -> len:int -> float -> unit
  val blit : src:t -> src_pos:int -> dst:t -> dst_pos:int -> len:int -> unit
  val to_list : t -> float list
  val of_list : float list -> t
  (** Copying and conversion. *)

  val iter : f:(float -> unit) -> t -> unit
  val iteri : f:(int -> float -> unit) -> t -> unit
  val map : f:(float -> float) -> t -> t
  val map_inplace : f:(float -> float) -> t -> unit
  val mapi : f:(int -> float -> float) -> t -> t
  val mapi_inplace : f:(int -> float -> float) -> t -> unit
  val fold_left : f:('acc -> float -> 'acc) -> init:'acc -> t -> 'acc
  val fold_right : f:(float -> 'acc -> 'acc) -> t -> init:'acc -> 'acc
  val iter2 : f:(float -> float -> unit) -> t -> t -> unit
  val map2 : f:(float -> float -> float) -> t -> t -> t
  (** Iteration. *)

  val for_all : f:(float -> bool) -> t -> bool
  val exists : f:(float -> bool) -> t -> bool
  val mem : float -> set:t -> bool
  val mem_ieee : float -> set:t -> bool
  val find_opt : f:(float -> bool) -> t -> float option
  val find_index : f:(float -> bool) -> t -> int option
  val find_map : f:(float -> 'a option) -> t -> 'a option
  val find_mapi : f:(int -> float -> 'a option) -> t -> 'a option
  (** Searching. [mem] finds a [nan]; [mem_ieee] does not. *)

  val sort : cmp:(float -> float -> int) -> t -> unit
  val stable_sort : cmp:(float -> float -> int) -> t -> unit
  val fast_sort : cmp:(float -> float -> int) -> t -> unit
  val shuffle : rand:(int -> int) -> t -> unit
  (** Reordering in place. *)

  val to_seq : t -> float Seq.t
  val to_seqi : t -> (int * float) Seq.t
  val of_seq : float Seq.t -> t
  val map_to_array : f:(float -> 'a) -> t -> 'a array
  val map_from_array : f:('a -> float) -> 'a array -> t
  (** Conversions with sequences and ordinary arrays. *)

  external unsafe_get : t -> int -> float = "%floatarray_unsafe_get"
  external unsafe_set : t -> int -> float -> unit = "%floatarray_unsafe_set"
  (** Access without the bounds check. *)
end
