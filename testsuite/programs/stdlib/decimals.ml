(* The runtime prints and reads the usual floats itself. A width or an exponent sends the same work
   to the C library, which must agree. *)

external format_float : string -> float -> string = "caml_format_float"

let failures = ref 0

let agree what ours theirs =
  if ours <> theirs then begin
    incr failures;
    Printf.printf "%s: %s, not %s\n" what ours theirs
  end

let try_printing precision x =
  let try_letter letter =
    let spec = Printf.sprintf ".%d%c" precision letter in
    agree spec (format_float ("%" ^ spec) x) (format_float ("%1" ^ spec) x)
  in
  String.iter try_letter "efg"

let try_reading text =
  let read text = Printf.sprintf "%h" (float_of_string text) in
  agree text (read text) (read (text ^ "e0"))

let edges =
  [ 0.; 0.5; 1.5; 2.5; 0.125; 0.375; 9.5; 99.5; 999999.5; 0.99999; 1e-4; 9.99995e-5; 1e-5; 100.; 1e15;
    0.1; 0x1p-68; 0x1.fffffffffffffp-69; 0x1p63; 0x1.fffffffffffffp63; 0x1p64; 5e-324; max_float;
    infinity; nan ]

let () =
  Random.init 7;
  for precision = 0 to 42 do
    List.iter (fun x -> try_printing precision x; try_printing precision (-.x)) edges
  done;
  for _ = 1 to 3000 do
    try_printing (Random.int 20) (ldexp (Random.float 2. -. 1.) (Random.int 150 - 80));
    try_printing (Random.int 8) (ldexp (float (Random.int 100_000)) (-Random.int 10));
    let digits () = String.init (Random.int 10) (fun _ -> Char.chr (48 + Random.int 10)) in
    try_reading ((if Random.bool () then "-" else "") ^ digits () ^ "." ^ digits () ^ "5")
  done;
  List.iter try_reading [ "0"; "-0"; "-0.0"; "1."; ".5"; "999999999999999"; "9007199254740993" ];
  let refused = List.filter (fun text -> float_of_string_opt text = None) in
  print_endline (String.concat "|" (refused [ ""; "-"; "."; "-."; "1.2.3"; "1-"; "1_0"; "+1" ]));
  Printf.printf "%f %e %g %.0f %.2f %x %X %lx %Lx %i\n" 0.1 0.1 0.1 2.5 1.005 0 255 (-1l) (-1L) (-3);
  Printf.printf "%d failures\n" !failures
