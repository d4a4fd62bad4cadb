type t = char

external code : char -> int = "%identity"
external unsafe_chr : int -> char = "%identity"
external create_bytes : int -> bytes = "caml_create_bytes"
external set_byte : bytes -> int -> char -> unit = "%bytes_unsafe_set"
external freeze : bytes -> string = "%bytes_to_string"
external hash_with : int -> int -> int -> 'a -> int = "caml_hash" [@@noalloc]

let chr n = if n land -256 = 0 then unsafe_chr n else invalid_arg "Char.chr"

let escaped = function
  | '\b' -> "\\b"
  | '\t' -> "\\t"
  | '\n' -> "\\n"
  | '\r' -> "\\r"
  | '\'' -> "\\'"
  | '\\' -> "\\\\"
  | ' ' .. '~' as c ->
      let text = create_bytes 1 in
      set_byte text 0 c;
      freeze text
  | c ->
      (if code c < 10 then "\\00" else if code c < 100 then "\\0" else "\\")
      ^ string_of_int (code c)

let lowercase_ascii c = if c >= 'A' && c <= 'Z' then unsafe_chr (code c lor 0x20) else c
let uppercase_ascii c = if c >= 'a' && c <= 'z' then unsafe_chr (code c lxor 0x20) else c
let compare a b = code a - code b
let equal (a : t) b = a = b
let seeded_hash seed (c : t) = hash_with 10 100 seed c
let hash c = seeded_hash 0 c
