(* Functions of OCaml's runtime that repeat a primitive. *)

external add : int64 -> int64 -> int64 = "caml_int64_add"
external shift : int32 -> int -> int32 = "caml_int32_shift_right_unsigned"
external swap : int -> int = "caml_bswap16"
external divide : float -> float -> float = "caml_div_float"
external at_most : float -> float -> bool = "caml_le_float"
external get : 'a array -> int -> 'a = "caml_array_get"
external set : floatarray -> int -> float -> unit = "caml_floatarray_set"
external get_16 : string -> int -> int = "caml_string_get16"
external big_endian : unit -> bool = "caml_sys_const_big_endian"

let () =
  Printf.printf "%Ld %ld %x\n" (List.fold_left add 1L [ 2L; 3L ]) (shift (-1l) 28) (swap 0x1234);
  Printf.printf "%g %b %b\n" (divide 1. 8.) (at_most 1. 1.) (at_most nan 1.);
  let cells = Float.Array.make 2 0. in
  set cells 1 (get [| 1.5; 2.5 |] 1);
  Printf.printf "%g %x %b\n" (Float.Array.get cells 1) (get_16 "abc" 1) (big_endian ());
  try print_int (get_16 "abc" 2) with Invalid_argument message -> print_endline message
