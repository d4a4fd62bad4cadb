type t = int

external format_int : string -> int -> string = "caml_format_int"
external hash_with : int -> int -> int -> 'a -> int = "caml_hash" [@@noalloc]
external unsafe_to_char : t -> char = "%identity"

let min = 0
let max = 0x10FFFF
let bom = 0xFEFF
let rep = 0xFFFD

let succ = function
  | 0x10FFFF -> invalid_arg "U+10FFFF has no successor"
  | 0xD7FF -> 0xE000
  | u -> u + 1

let pred = function 0 -> invalid_arg "U+0000 has no predecessor" | 0xE000 -> 0xD7FF | u -> u - 1
let is_valid n = n >= 0 && n <= max && n land 0x1FF800 <> 0xD800

let of_int n =
  if is_valid n then n else invalid_arg (format_int "%X" n ^ " is not a Unicode scalar value")

let unsafe_of_int (n : int) = n
let to_int (u : t) = u
let is_char u = u <= 0xFF
let of_char c = int_of_char c

let to_char u =
  if is_char u then unsafe_to_char u
  else invalid_arg ("U+" ^ format_int "%04X" u ^ " is not a latin1 character")

let equal (a : t) b = a = b
let compare (a : t) b = compare a b
let seeded_hash seed (u : t) = hash_with 10 100 seed u
let hash u = seeded_hash 0 u

(* Bits 0 to 23 are the character, 24 to 26 the length, and 27 tells that it is valid. *)
type utf_decode = int

let valid_bit = 0x800_0000
let utf_decode length u = valid_bit lor (length lsl 24) lor u
let utf_decode_invalid length = (length lsl 24) lor rep
let utf_decode_is_valid outcome = outcome land valid_bit <> 0
let utf_decode_length outcome = (outcome lsr 24) land 7
let utf_decode_uchar outcome = outcome land 0xFF_FFFF

let utf_8_byte_length u =
  if u < 0x80 then 1 else if u < 0x800 then 2 else if u < 0x10000 then 3 else 4

let utf_16_byte_length u = if u < 0x10000 then 2 else 4
