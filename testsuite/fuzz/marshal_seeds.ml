(* Writes a file for each kind of value that Marshal's format has. *)

exception Sample of int

let save name ?(flags = []) value =
  Out_channel.with_open_bin name (fun file -> Marshal.to_channel file value flags)

let () =
  let text = String.make 40 's' and numbers = [| 1; 300; 70_000; max_int |] in
  let rec cycle = 1 :: cycle in
  save "scalars" (numbers, 1.5, [| 1.5; 2.5 |], "", text, String.make 300 'l');
  save "shared" (text, [ Some text; None ], cycle);
  save "unshared" ~flags:[ No_sharing ] (text, text);
  save "custom" (1l, 2L, 3n);
  save "major" (Array.make 300 0);
  save "tags" (Sample 1, Lazy.from_val 1.5, `Tag 2);
  save "closure" ~flags:[ Closures ] (fun () -> text);
  save "words" Bigarray.(Array1.of_array int c_layout numbers);
  save "matrix" Bigarray.(Array2.init float32 fortran_layout 2 3 (fun _ _ -> 1.));
  let big_header = "\x84\x95\xA6\xBF" ^ String.make 11 '\000' ^ "\001" ^ String.make 16 '\000' in
  Out_channel.with_open_bin "big" (fun file -> output_string file (big_header ^ "\x41"))
