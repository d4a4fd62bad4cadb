type t = int64

external neg : int64 -> int64 = "%int64_neg"
external add : int64 -> int64 -> int64 = "%int64_add"
external sub : int64 -> int64 -> int64 = "%int64_sub"
external mul : int64 -> int64 -> int64 = "%int64_mul"
external div : int64 -> int64 -> int64 = "%int64_div"
external rem : int64 -> int64 -> int64 = "%int64_mod"
external logand : int64 -> int64 -> int64 = "%int64_and"
external logor : int64 -> int64 -> int64 = "%int64_or"
external logxor : int64 -> int64 -> int64 = "%int64_xor"
external shift_left : int64 -> int -> int64 = "%int64_lsl"
external shift_right : int64 -> int -> int64 = "%int64_asr"
external shift_right_logical : int64 -> int -> int64 = "%int64_lsr"
external of_int : int -> int64 = "%int64_of_int"
external to_int : int64 -> int = "%int64_to_int"
external of_float : float -> int64
  = "caml_int64_of_float" "caml_int64_of_float_unboxed" [@@unboxed] [@@noalloc]
external to_float : int64 -> float
  = "caml_int64_to_float" "caml_int64_to_float_unboxed" [@@unboxed] [@@noalloc]
external of_int32 : int32 -> int64 = "%int64_of_int32"
external to_int32 : int64 -> int32 = "%int64_to_int32"
external of_nativeint : nativeint -> int64 = "%int64_of_nativeint"
external to_nativeint : int64 -> nativeint = "%int64_to_nativeint"
external of_string : string -> int64 = "caml_int64_of_string"
external bits_of_float : float -> int64
  = "caml_int64_bits_of_float" "caml_int64_bits_of_float_unboxed" [@@unboxed] [@@noalloc]
external float_of_bits : int64 -> float
  = "caml_int64_float_of_bits" "caml_int64_float_of_bits_unboxed" [@@unboxed] [@@noalloc]
external format : string -> t -> string = "caml_int64_format"
external hash_with : int -> int -> int -> 'a -> int = "caml_hash" [@@noalloc]

let zero = 0L
let one = 1L
let minus_one = -1L
let max_int = 0x7FFF_FFFF_FFFF_FFFFL
let min_int = -0x8000_0000_0000_0000L
let succ n = add n one
let pred n = sub n one
let abs n = if n < zero then neg n else n
let lognot n = logxor n minus_one
let equal (a : t) b = a = b
let compare (a : t) b = compare a b
let min (a : t) b = if a <= b then a else b
let max (a : t) b = if a >= b then a else b
let unsigned_compare a b = compare (logxor a min_int) (logxor b min_int)

(* Halving the dividend makes it non-negative; the quotient is then short by at most one. *)
let unsigned_div dividend divisor =
  let estimate =
    if divisor < zero then zero else shift_left (div (shift_right_logical dividend 1) divisor) 1
  in
  if unsigned_compare (sub dividend (mul estimate divisor)) divisor < 0 then estimate
  else succ estimate

let unsigned_rem dividend divisor = sub dividend (mul divisor (unsigned_div dividend divisor))
let unsigned_to_int n = if n >= zero && n <= of_int Stdlib.max_int then Some (to_int n) else None
let to_string n = format "%d" n
let of_string_opt text = match of_string text with n -> Some n | exception Failure _ -> None
let seeded_hash seed (n : t) = hash_with 10 100 seed n
let hash n = seeded_hash 0 n
