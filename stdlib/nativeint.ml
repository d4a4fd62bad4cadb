type t = nativeint

external neg : nativeint -> nativeint = "%nativeint_neg"
external add : nativeint -> nativeint -> nativeint = "%nativeint_add"
external sub : nativeint -> nativeint -> nativeint = "%nativeint_sub"
external mul : nativeint -> nativeint -> nativeint = "%nativeint_mul"
external div : nativeint -> nativeint -> nativeint = "%nativeint_div"
external rem : nativeint -> nativeint -> nativeint = "%nativeint_mod"
external logand : nativeint -> nativeint -> nativeint = "%nativeint_and"
external logor : nativeint -> nativeint -> nativeint = "%nativeint_or"
external logxor : nativeint -> nativeint -> nativeint = "%nativeint_xor"
external shift_left : nativeint -> int -> nativeint = "%nativeint_lsl"
external shift_right : nativeint -> int -> nativeint = "%nativeint_asr"
external shift_right_logical : nativeint -> int -> nativeint = "%nativeint_lsr"
external of_int : int -> nativeint = "%nativeint_of_int"
external to_int : nativeint -> int = "%nativeint_to_int"
external of_float : float -> nativeint
  = "caml_nativeint_of_float" "caml_nativeint_of_float_unboxed" [@@unboxed] [@@noalloc]
external to_float : nativeint -> float
  = "caml_nativeint_to_float" "caml_nativeint_to_float_unboxed" [@@unboxed] [@@noalloc]
external of_int32 : int32 -> nativeint = "%nativeint_of_int32"
external to_int32 : nativeint -> int32 = "%nativeint_to_int32"
external of_string : string -> nativeint = "caml_nativeint_of_string"
external format : string -> t -> string = "caml_nativeint_format"
external hash_with : int -> int -> int -> 'a -> int = "caml_hash" [@@noalloc]

let zero = 0n
let one = 1n
let minus_one = -1n
let size = Sys.word_size
let max_int = shift_right_logical minus_one 1
let min_int = add max_int one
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
