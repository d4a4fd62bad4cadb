(* How often the library calls a function, where only an effect could tell. *)

let () =
  for left = 0 to 4 do
    for right = 0 to 4 do
      let calls = ref 0 in
      let ending =
        match List.map2 (fun _ _ -> incr calls) (List.init left Fun.id) (List.init right Fun.id) with
        | _ -> ""
        | exception Invalid_argument _ -> "!"
      in
      Printf.printf "%d%s " !calls ending
    done;
    print_newline ()
  done

let () =
  let forced = ref 0 in
  let row length = Seq.init length (fun _ -> incr forced) in
  let rows () = incr forced; List.to_seq [ row 2; row 3 ] () in
  Seq.iter (Seq.iter ignore) (Seq.transpose rows);
  Printf.printf "%d\n" !forced
