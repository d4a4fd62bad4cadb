(* Young values go into large arrays by each primitive, and must survive collections. *)
let fresh i = Some (string_of_int i)
let sum = Array.fold_left (fun total item -> total + int_of_string (Option.get item)) 0

let () =
  List.iter
    (fun size ->
      let made = Array.make size (fresh 1) in
      Gc.minor ();
      Array.blit (Array.init (size / 2) fresh) 0 made 0 (size / 2);
      Array.fill made (size / 2) (size / 4) (fresh 7);
      Array.blit made 0 made (size / 8) (size / 2);
      let copies =
        [ made; Array.sub made 0 (size / 3); Array.append made [| fresh 9 |]; Array.copy made;
          Array.concat [ [||]; made; [| fresh 2 |]; made ] ]
      in
      Gc.full_major ();
      List.iter (fun copy -> Printf.printf "%d " (sum copy)) copies;
      let floats = Array.concat [ [||]; Array.make size 0.5; Array.append [||] [| 2. |] ] in
      Printf.printf "%g %d\n" (Array.fold_left ( +. ) 0. floats) (Obj.tag (Obj.repr floats)))
    [ 0; 1; 255; 256; 257; 5000 ];
  let shared = Sys.opaque_identity (ref (Sys.opaque_identity 1)) in
  Printf.printf "%d\n" (Obj.reachable_words (Obj.repr (shared, shared, 3)));
  try ignore (Array.make (-1) 0) with Invalid_argument message -> print_endline message
