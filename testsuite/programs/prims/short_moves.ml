(* Short runs of bytes and of fields have code of their own: every length and overlap is tried. *)
let faults = ref 0
let expect holds = if not holds then incr faults

let each_move try_one =
  for length = 0 to 20 do
    for from = 0 to 10 do
      for into = 0 to 10 do
        try_one from into length (fun i -> if i >= into && i < into + length then i - into + from else i)
      done
    done
  done

let () =
  each_move (fun from into length source ->
      let bytes = Bytes.init 32 Char.chr and fields = Array.init 32 string_of_int in
      Bytes.blit bytes from bytes into length;
      expect (bytes = Bytes.init 32 (fun i -> Char.chr (source i)));
      Array.blit fields from fields into length;
      expect (fields = Array.init 32 (fun i -> string_of_int (source i))));
  each_move (fun from into length _ ->
      let fields = Array.init 32 Fun.id and floats = Array.init 32 float in
      let joined a = Array.to_list (Array.append (Array.sub a from length) (Array.sub a 0 into)) in
      let expected = List.init length (( + ) from) @ List.init into Fun.id in
      expect (joined fields = expected && joined floats = List.map float expected);
      expect (Array.to_list (Array.make length from) = List.init length (fun _ -> from));
      Array.fill fields into length (-1);
      expect (fields = Array.init 32 (fun i -> if i >= into && i < into + length then -1 else i)));
  Printf.printf "%d faults\n" !faults
