(* Reading damaged data gives a value or raises, and leaves the heap sound. *)

let sample =
  let text = String.make 40 's' in
  let numbers = Bigarray.(Array1.of_array int c_layout [| 1; 2; 3 |]) in
  Marshal.to_string (text, [ Some text; None ], [| 1.5; 2.5 |], 7L, numbers, Array.make 9 300) []

let () =
  let header = 20 and refused = ref 0 in
  for pos = header to String.length sample - 1 do
    for step = 1 to 15 do
      let damaged = Bytes.of_string sample in
      Bytes.set_uint8 damaged pos (Bytes.get_uint8 damaged pos + (17 * step));
      match (Marshal.from_bytes damaged 0 : Obj.t) with
      | _ -> ()
      | exception Failure _ -> incr refused
    done
  done;
  Gc.compact ();
  Printf.printf "some refused: %b\n" (!refused > 100);
  Printf.printf "intact: %b\n" (Marshal.to_string (Marshal.from_string sample 0) [] = sample)

(* A damaged length is refused before it claims much memory. *)

let number size n =
  String.init size (fun i -> Char.chr (Int64.(to_int (shift_right n (8 * (size - 1 - i)))) land 255))

let message ~size data =
  "\x84\x95\xA6\xBE" ^ number 4 (Int64.of_int size) ^ String.make 4 '\000'
  ^ String.make 8 '\x3F' ^ data

let outcome data =
  let path = Filename.temp_file "marshal" "" in
  Out_channel.with_open_bin path (fun file -> output_string file data);
  let before = Gc.allocated_bytes () in
  let text =
    match (In_channel.with_open_bin path input_value : Obj.t) with
    | _ -> "read"
    | exception Failure reason -> reason
  in
  Sys.remove path;
  Printf.printf "%s, in little memory: %b\n" text (Gc.allocated_bytes () -. before < 1e7)

let () =
  let whole data = message ~size:(String.length data) data in
  let block = "\x08" ^ number 4 (Int64.of_int (10_000 lsl 10)) in
  outcome (whole (String.concat "" (List.init 4000 (fun _ -> block))));
  outcome (whole ("\x18_j\000" ^ number 4 0x3000_0000L ^ number 8 0x3000_0000L ^ number 8 7L));
  outcome (message ~size:0x3000_0000 "\x41");
  outcome (Marshal.to_string (String.make 3_000_000 's') [])
