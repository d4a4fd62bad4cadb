external get16 : string -> int -> int = "%caml_string_get16"
external get64 : bytes -> int -> int64 = "%caml_bytes_get64"
external set32 : bytes -> int -> int32 -> unit = "%caml_bytes_set32"
external swap32 : int32 -> int32 = "%bswap_int32"
external big16 : (char, Bigarray.int8_unsigned_elt, Bigarray.c_layout) Bigarray.Array1.t -> int -> int
  = "%caml_bigstring_get16"
external ldexp : (float[@unboxed]) -> (int[@untagged]) -> (float[@unboxed])
  = "caml_ldexp_float" "caml_ldexp_float_unboxed" [@@noalloc]

let attempt f = print_endline (try f () with e -> Printexc.to_string e)

let () =
  let b = Bytes.make 8 '\001' in
  attempt (fun () -> set32 b 4 (swap32 0x01020304l); Printf.sprintf "%Lx" (get64 b 0));
  attempt (fun () -> set32 b 5 0l; "stored");
  attempt (fun () -> string_of_int (get16 "abc" 1));
  attempt (fun () -> string_of_int (get16 "abc" 2));
  attempt (fun () -> string_of_int (get16 "abc" (-1)));
  attempt (fun () -> string_of_float (List.fold_left ldexp 1.5 [ 2; -1 ]));
  attempt (fun () -> Int64.to_string (Int64.div Int64.min_int (Sys.opaque_identity (-1L))));
  attempt (fun () -> string_of_bool (List.fold_left ( && ) true [ true; false ]));
  attempt (fun () -> fst (string_of_int, ()) 4);
  let cell = Atomic.make 1 in
  attempt (fun () ->
      let old = Atomic.fetch_and_add cell 2 in
      let swapped = Atomic.compare_and_set cell 3 4 in
      Printf.sprintf "%d %b %d" old swapped (Atomic.exchange cell 0))

open Bigarray

let () =
  let c = Array2.init int16_signed c_layout 2 3 (fun i j -> (i * 10) - j) in
  let f = Array3.init float32 fortran_layout 2 3 4 (fun i j k -> float ((i * 100) + (j * 10) + k)) in
  let words = Array1.of_array int c_layout [| -5; 6 |] in
  let generic a = Array1.get a 1 in
  attempt (fun () -> c.{1, 0} <- 40_000; Printf.sprintf "%d %d" c.{0, 2} c.{1, 0});
  attempt (fun () -> string_of_int c.{0, 3});
  attempt (fun () -> f.{2, 1, 1} <- 0.1; Printf.sprintf "%g %.10f" f.{1, 3, 4} f.{2, 1, 1});
  attempt (fun () -> string_of_float f.{0, 1, 1});
  attempt (fun () -> words.{1} <- words.{0} * 3; string_of_int (generic words));
  attempt (fun () -> string_of_int (big16 (Array1.of_array char c_layout [| 'a'; 'b' |]) 0))
