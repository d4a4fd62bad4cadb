type t = int32

external neg : int32 -> int32 = "%int32_neg"
external add : int32 -> int32 -> int32 = "%int32_add"
external sub : int32 -> int32 -> int32 = "%int32_sub"
external mul : int32 -> int32 -> int32 = "%int32_mul"
external div : int32 -> int32 -> int32 = "%int32_div"
external rem : int32 -> int32 -> int32 = "%int32_mod"
external logand : int32 -> int32 -> int32 = "%int32_and"
external logor : int32 -> int32 -> int32 = "%int32_or"
external logxor : int32 -> int32 -> int32 = "%int32_xor"
external shift_left : int32 -> int -> int32 = "%int32_lsl"
external shift_right : int32 -> int -> int32 = "%int32_asr"
external shift_right_logical : int32 -> int -> int32 = "%int32_lsr"
external of_int : int -> int32 = "%int32_of_int"
external to_int : int32 -> int = "%int32_to_int"
external of_float : float -> int32
  = "caml_int32_of_float" "caml_int32_of_float_unboxed" [@@unboxed] [@@noalloc]
external to_float : int32 -> float
  = "caml_int32_to_float" "caml_int32_to_float_unboxed" [@@unboxed] [@@noalloc]
external of_string : string -> int32 = "caml_int32_of_string"
external bits_of_float : float -> int32
  = "caml_int32_bits_of_float" "caml_int32_bits_of_float_unboxed"
  [@@unboxed] [@@noalloc] [@@cria.pure]
external float_of_bits : int32 -> float
  = "caml_int32_float_of_bits" "caml_int32_float_of_bits_unboxed"
  [@@unboxed] [@@noalloc] [@@cria.pure]
external format : string -> t -> string = "caml_int32_format"
external hash_with : int -> int -> int -> 'a -> int = "caml_hash" [@@noalloc]

let zero = 0l
let one = 1l
let minus_one = -1l
let max_int = 0x7FFF_FFFFl
let min_int = -0x8000_0000l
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

let unsigned_to_int n =
  if Sys.int_size > 32 then Some (to_int n land (Stdlib.max_int lsr 30))
  else if n >= zero && n <= of_int Stdlib.max_int then Some (to_int n)
  else None

let to_string n = format "%d" n
let of_string_opt text = match of_string text with n -> Some n | exception Failure _ -> None
let seeded_hash seed (n : t) = hash_with 10 100 seed n
let hash n = seeded_hash 0 n
