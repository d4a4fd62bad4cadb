(* The minor heap grows with what survives it, unless the program has chosen its size. *)

let room () =
  Gc.minor ();
  Gc.get_minor_free ()

let churn words =
  for i = 1 to words / 2 do
    ignore (Sys.opaque_identity (ref i))
  done

let keep words = ignore (Sys.opaque_identity (List.init (words / 3) Fun.id))

let () =
  let first = room () in
  churn 1_000_000;
  Printf.printf "garbage leaves it small: %b\n" (room () = first);
  keep 400_000;
  Printf.printf "survivors enlarge it: %b\n" (room () > 2 * first);
  let chosen = 8 lsl 20 in
  Gc.set { (Gc.get ()) with minor_heap_size = chosen };
  Printf.printf "a chosen size is all used: %b\n" (room () > chosen - 100)
