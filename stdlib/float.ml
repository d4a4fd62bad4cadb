type fpclass = Stdlib.fpclass = FP_normal | FP_subnormal | FP_zero | FP_infinite | FP_nan
type t = float

external neg : float -> float = "%negfloat"
external add : float -> float -> float = "%addfloat"
external sub : float -> float -> float = "%subfloat"
external mul : float -> float -> float = "%mulfloat"
external div : float -> float -> float = "%divfloat"
external fma : float -> float -> float -> float
  = "caml_fma_float" "caml_fma" [@@unboxed] [@@noalloc] [@@cria.pure]
external rem : float -> float -> float
  = "caml_fmod_float" "fmod" [@@unboxed] [@@noalloc] [@@cria.pure]
external abs : float -> float = "%absfloat"
external of_int : int -> float = "%floatofint"
external to_int : float -> int = "%intoffloat"
external of_string : string -> float = "caml_float_of_string"
external classify_float : (float [@unboxed]) -> fpclass
  = "caml_classify_float" "caml_classify_float_unboxed" [@@noalloc] [@@cria.pure]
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
external cosh : float -> float = "caml_cosh_float" "cosh" [@@unboxed] [@@noalloc] [@@cria.pure]
external sinh : float -> float = "caml_sinh_float" "sinh" [@@unboxed] [@@noalloc] [@@cria.pure]
external tanh : float -> float = "caml_tanh_float" "tanh" [@@unboxed] [@@noalloc] [@@cria.pure]
external acosh : float -> float
  = "caml_acosh_float" "caml_acosh" [@@unboxed] [@@noalloc] [@@cria.pure]
external asinh : float -> float
  = "caml_asinh_float" "caml_asinh" [@@unboxed] [@@noalloc] [@@cria.pure]
external atanh : float -> float
  = "caml_atanh_float" "caml_atanh" [@@unboxed] [@@noalloc] [@@cria.pure]
external erf : float -> float = "caml_erf_float" "caml_erf" [@@unboxed] [@@noalloc] [@@cria.pure]
external erfc : float -> float = "caml_erfc_float" "caml_erfc" [@@unboxed] [@@noalloc] [@@cria.pure]
external trunc : float -> float
  = "caml_trunc_float" "caml_trunc" [@@unboxed] [@@noalloc] [@@cria.pure]
external round : float -> float
  = "caml_round_float" "caml_round" [@@unboxed] [@@noalloc] [@@cria.pure]
external ceil : float -> float = "caml_ceil_float" "ceil" [@@unboxed] [@@noalloc] [@@cria.pure]
external floor : float -> float = "caml_floor_float" "floor" [@@unboxed] [@@noalloc] [@@cria.pure]
external next_after : float -> float -> float
  = "caml_nextafter_float" "caml_nextafter" [@@unboxed] [@@noalloc] [@@cria.pure]
external copy_sign : float -> float -> float
  = "caml_copysign_float" "caml_copysign" [@@unboxed] [@@noalloc] [@@cria.pure]
external sign_bit : (float [@unboxed]) -> bool
  = "caml_signbit_float" "caml_signbit" [@@noalloc] [@@cria.pure]
external frexp : float -> float * int = "caml_frexp_float"
external ldexp : (float [@unboxed]) -> (int [@untagged]) -> (float [@unboxed])
  = "caml_ldexp_float" "caml_ldexp_float_unboxed" [@@noalloc] [@@cria.pure]
external modf : float -> float * float = "caml_modf_float"
external hash_with : int -> int -> int -> 'a -> int = "caml_hash" [@@noalloc]

external of_bits : int64 -> float = "caml_int64_float_of_bits" "caml_int64_float_of_bits_unboxed"
  [@@unboxed] [@@noalloc]

let zero = 0.
let one = 1.
let minus_one = -1.
let pi = 0x1.921fb54442d18p1
let epsilon = epsilon_float
let quiet_nan = nan
let signaling_nan = of_bits 0x7FF0_0000_0000_0001L

let nan = nan
and infinity = infinity
and neg_infinity = neg_infinity
and max_float = max_float
and min_float = min_float

let is_nan (x : t) = x <> x
let is_finite x = abs x < infinity
let is_infinite x = abs x = infinity
let is_integer x = is_finite x && trunc x = x
let succ x = next_after x infinity
let pred x = next_after x neg_infinity
let of_string_opt = float_of_string_opt
let to_string = string_of_float
let compare (x : t) y = compare x y
let equal (x : t) y = x = y || (is_nan x && is_nan y)
let seeded_hash seed (x : t) = hash_with 10 100 seed x
let hash x = seeded_hash 0 x

let[@inline] min (x : t) y =
  if x < y then x else if y < x then y else if is_nan x || (x = y && sign_bit x) then x else y

let[@inline] max (x : t) y =
  if x > y then x else if y > x then y else if is_nan x || (x = y && sign_bit y) then x else y

let min_num x y = if is_nan y then x else if is_nan x then y else min x y
let max_num x y = if is_nan y then x else if is_nan x then y else max x y
let min_max x y = (min x y, max x y)
let min_max_num x y = (min_num x y, max_num x y)

(* A [floatarray] has the representation of a [float array], so this is Array under a cast, with its
   own error messages. *)
module Array = struct
  type t = floatarray

  external view : t -> float array = "%identity"
  external flat : float array -> t = "%identity"
  external view_all : t list -> float array list = "%identity"
  external create : int -> t = "caml_floatarray_create"
  external length : t -> int = "%floatarray_length"
  external get : t -> int -> float = "%floatarray_safe_get"
  external set : t -> int -> float -> unit = "%floatarray_safe_set"
  external unsafe_get : t -> int -> float = "%floatarray_unsafe_get"
  external unsafe_set : t -> int -> float -> unit = "%floatarray_unsafe_set"

  let require condition caller = if not condition then invalid_arg ("Float.Array." ^ caller)
  let is_slice a pos len = pos >= 0 && len >= 0 && pos <= length a - len

  let make count x = flat (Array.make count x)

  let init count f =
    require (count >= 0) "init";
    flat (Array.init count f)

  let matrix caller rows columns row =
    require (columns >= 0) caller;
    let matrix = Array.make rows (create 0) in
    Array.mapi_inplace (fun i _ -> row i) matrix;
    matrix

  let make_matrix rows columns x = matrix "make_matrix" rows columns (fun _ -> make columns x)
  let init_matrix rows columns f = matrix "init_matrix" rows columns (fun i -> init columns (f i))

  let sub a pos len =
    require (is_slice a pos len) "sub";
    flat (Array.sub (view a) pos len)

  let fill a pos len x =
    require (is_slice a pos len) "fill";
    Array.fill (view a) pos len x

  let blit source from target into len =
    if not (is_slice source from len && is_slice target into len) then
      invalid_arg "Float.array.blit";
    Array.blit (view source) from (view target) into len

  let iter2 f a b =
    require (length a = length b) "iter2: arrays must have the same length";
    Array.iter2 f (view a) (view b)

  let map2 f a b =
    require (length a = length b) "map2: arrays must have the same length";
    flat (Array.map2 f (view a) (view b))

  let append front back = flat (Array.append (view front) (view back))
  let concat arrays = flat (Array.concat (view_all arrays))
  let copy a = flat (Array.copy (view a))
  let to_list a = Array.to_list (view a)
  let of_list list = flat (Array.of_list list)
  let to_seq a = Array.to_seq (view a)
  let to_seqi a = Array.to_seqi (view a)
  let of_seq seq = flat (Array.of_seq seq)
  let map f a = flat (Array.map f (view a))
  let mapi f a = flat (Array.mapi f (view a))
  let map_to_array f a = Array.map f (view a)
  let map_from_array f a = flat (Array.map f a)
  let fold_left f initial a = Array.fold_left f initial (view a)
  let fold_right f a initial = Array.fold_right f (view a) initial
  let mem x a = Array.mem x (view a)
  let mem_ieee x a = Array.exists (fun y -> x = y) (view a)
  let shuffle ~rand a = Array.shuffle ~rand (view a)
  let iter f a = Array.iter f (view a)
  let iteri f a = Array.iteri f (view a)
  let map_inplace f a = Array.map_inplace f (view a)
  let mapi_inplace f a = Array.mapi_inplace f (view a)
  let for_all f a = Array.for_all f (view a)
  let exists f a = Array.exists f (view a)
  let find_opt f a = Array.find_opt f (view a)
  let find_index f a = Array.find_index f (view a)
  let find_map f a = Array.find_map f (view a)
  let find_mapi f a = Array.find_mapi f (view a)
  let sort f a = Array.sort f (view a)
  let stable_sort f a = Array.stable_sort f (view a)
  let fast_sort f a = Array.fast_sort f (view a)
end

module ArrayLabels = struct
  include Array

  let init x ~f = init x f
  let make_matrix ~dimx ~dimy x = make_matrix dimx dimy x
  let init_matrix ~dimx ~dimy ~f = init_matrix dimx dimy f
  let sub x ~pos ~len = sub x pos len
  let fill x ~pos ~len y = fill x pos len y
  let blit ~src ~src_pos ~dst ~dst_pos ~len = blit src src_pos dst dst_pos len
  let iter ~f x = iter f x
  let iteri ~f x = iteri f x
  let map ~f x = map f x
  let map_inplace ~f x = map_inplace f x
  let mapi ~f x = mapi f x
  let mapi_inplace ~f x = mapi_inplace f x
  let fold_left ~f ~init x = fold_left f init x
  let fold_right ~f x ~init = fold_right f x init
  let iter2 ~f x y = iter2 f x y
  let map2 ~f x y = map2 f x y
  let for_all ~f x = for_all f x
  let exists ~f x = exists f x
  let mem x ~set = mem x set
  let mem_ieee x ~set = mem_ieee x set
  let find_opt ~f x = find_opt f x
  let find_index ~f x = find_index f x
  let find_map ~f x = find_map f x
  let find_mapi ~f x = find_mapi f x
  let sort ~cmp x = sort cmp x
  let stable_sort ~cmp x = stable_sort cmp x
  let fast_sort ~cmp x = fast_sort cmp x
  let map_to_array ~f x = map_to_array f x
  let map_from_array ~f x = map_from_array f x
end
