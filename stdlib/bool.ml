type t = bool = false | true

external ( && ) : bool -> bool -> bool = "%sequand"
external ( || ) : bool -> bool -> bool = "%sequor"
external to_int : bool -> int = "%identity"
external hash_with : int -> int -> int -> 'a -> int = "caml_hash" [@@noalloc]

let not b = not b
let equal (a : t) b = a = b
let compare a b = to_int a - to_int b
let to_float b = float_of_int (to_int b)
let to_string = string_of_bool
let seeded_hash seed (b : t) = hash_with 10 100 seed b
let hash b = seeded_hash 0 b
