type cell
type vector = (float, Bigarray.float64_elt, Bigarray.c_layout) Bigarray.Array1.t

exception Refused of int

external register : unit -> unit = "test_register"
external cell : int -> cell = "test_cell"
external finalised : unit -> int = "test_finalised" [@@noalloc]
external tabulate : int -> (int -> string -> 'a) -> ('a * float * int64) list = "test_tabulate"
external catch : (unit -> unit) -> exn option = "test_catch"
external raise_from_c : int -> unit = "test_raise"
external swap : string -> string = "test_swap"
external length_unlocked : string -> int = "test_length_unlocked"
external doubled : vector -> vector = "test_doubled"
external describe : [ `Red | `Blue ] -> float array -> string array = "test_describe"

let () =
  for n = 1 to 10 do ignore (Sys.opaque_identity (cell n)) done;
  Gc.full_major ();
  Printf.printf "finalised %d\n" (finalised ());
  register ();
  let copy : cell list = Marshal.from_string (Marshal.to_string [ cell 7; cell (-2) ] []) 0 in
  Printf.printf "%b %d %d\n" (copy = [ cell 7; cell (-2) ]) (compare (cell 1) (cell 2)) (Hashtbl.hash (cell 7))

let () =
  let make n name = if n mod 2 = 0 then Gc.compact (); String.uppercase_ascii name in
  List.iter (fun (name, x, n) -> Printf.printf "%s %g %Ld\n" name x n) (tabulate 4 make)

let () =
  Callback.register_exception "test.refused" (Refused 0);
  let show action = print_endline (Option.fold ~none:"none" ~some:Printexc.to_string (catch action)) in
  List.iter (fun which -> show (fun () -> raise_from_c which)) [ 0; 1; 2 ];
  show (fun () -> ignore (tabulate 2 (fun _ _ -> raise Exit)));
  show ignore

let () =
  ignore (swap (String.make 3 'a'));
  Gc.compact ();
  print_endline (swap (String.make 2 'b'));
  Gc.minor ();
  Printf.printf "%s %d\n" (swap "") (length_unlocked "unlocked");
  let vector = doubled (Bigarray.Array1.of_array Float64 C_layout [| 1.5; -4. |]) in
  Printf.printf "%g %g\n" vector.{0} vector.{1};
  print_endline (String.concat " " (Array.to_list (describe `Red [| 0.; 2. |])))

external digest : string -> string -> Digest.t = "habits_digest"
external has_entry : Unix.dir_handle -> bool = "habits_has_entry"
external is_young : 'a -> bool = "habits_is_young"
external forget_backtrace : exn -> bool = "habits_forget_backtrace"
external five : string -> string * bool * int * bool * string = "habits_five"

let () =
  Printf.printf "%b %b\n" (digest "ab" "c" = Digest.string "abc") (has_entry (Unix.opendir "."));
  let first, integer, four, _, last = five (String.make 2 'x') in
  let young = is_young (Bytes.create 3) in
  Gc.minor ();
  Printf.printf "%s %b %d %s %b %b\n" first integer four last young (is_young first);
  Printexc.record_backtrace true;
  try raise_from_c 0
  with exn ->
    let was_last = forget_backtrace exn in
    Printf.printf "%b %d\n" was_last Printexc.(raw_backtrace_length (get_raw_backtrace ()))
