(* Marshalled bytes, hashes and digests, and every kind of bigarray. The output does not depend on
   the word size. *)
open Bigarray

let digest v = Digest.to_hex (Digest.string (Marshal.to_string v []))
let copy (v : 'a) : 'a = Marshal.from_string (Marshal.to_string v [ Closures ]) 0

let fails f =
  match f () with
  | _ -> print_endline "returned"
  | exception exn -> print_endline (Printexc.to_string exn)

let check_kind name kind element =
  let a = Array2.init kind fortran_layout 3 50 (fun i j -> element ((7 * i) + j - 30)) in
  let view = Array2.slice_right (Array2.sub_right a 2 10) 3 in
  Array1.fill view (element 5);
  Array1.blit view (Array2.slice_right a 50);
  let turned = Array2.change_layout a c_layout in
  Printf.printf "%s: %s %d %b %b %d\n" name (digest a) (Hashtbl.hash a) (copy a = a)
    (turned.{49, 2} = element 5)
    (compare view (Array2.slice_right a 1))

let () =
  let quarter n = float n /. 4. in
  let complex n = { Complex.re = quarter n; im = 1. } in
  List.iter (fun check -> check ())
    [
      (fun () -> check_kind "float16" float16 (fun n -> quarter (n * n * n) /. 2.));
      (fun () -> check_kind "float32" float32 quarter);
      (fun () -> check_kind "float64" float64 quarter);
      (fun () -> check_kind "complex32" complex32 complex);
      (fun () -> check_kind "complex64" complex64 complex);
      (fun () -> check_kind "int8" int8_signed Fun.id);
      (fun () -> check_kind "uint8" int8_unsigned Fun.id);
      (fun () -> check_kind "int16" int16_signed Fun.id);
      (fun () -> check_kind "uint16" int16_unsigned Fun.id);
      (fun () -> check_kind "int" int Fun.id);
      (fun () -> check_kind "int32" int32 Int32.of_int);
      (fun () -> check_kind "int64" int64 Int64.of_int);
      (fun () -> check_kind "nativeint" nativeint Nativeint.of_int);
      (fun () -> check_kind "char" char (fun n -> Char.chr (n land 255)));
    ];
  let halves = [| 1e-8; 4e-8; 6.1e-5; 0.1; 2049.; 2051.; 65519.; 65520.; -1e9 |] in
  let stored = Array1.of_array float16 c_layout halves in
  Array.iteri (fun i _ -> Printf.printf "%h " stored.{i}) halves;
  let nans = Array1.of_array float64 c_layout [| nan |] in
  Printf.printf "%b %d\n" (nans = copy nans) (compare nans (copy nans));
  fails (fun () -> Array1.sub nans 1 1);
  fails (fun () -> reshape_1 (genarray_of_array1 nans) 2);
  fails (fun () -> Genarray.get (genarray_of_array1 nans) [||]);
  fails (fun () -> Array1.create char c_layout (-1))

let () =
  let shared = String.make 300 's' in
  let rec cycle = 1 :: 2 :: cycle in
  let many = List.init 70_000 (fun i -> Some i) in
  List.iter print_endline
    [
      digest (shared, shared, cycle, [| 1.5 |], Array.make 300 0.5, -200, 70_000);
      digest (many, List.hd many, Array.make 9 (), [||], Lazy.from_val 2.5, (-5l, 6L, 7n));
    ];
  let offset = Sys.opaque_identity 40 in
  Printf.printf "%d %ld\n" ((copy (fun x -> x + offset)) 2) (Int32.add (copy (-5l)) 1l);
  List.iter
    (fun n ->
      let text = String.init n (fun i -> Char.chr (i land 255)) in
      Printf.printf "%s %s\n" (Digest.to_hex (Digest.string text))
        Digest.BLAKE256.(to_hex (string text)))
    [ 0; 55; 56; 64; 128; 129; 1000 ]
