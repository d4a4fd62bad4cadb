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
