(* Values in deep frames survive collections, as calls return and raises jump over old frames. *)
exception Back of int

let rec descend depth stop =
  let mine = Sys.opaque_identity [ depth; depth + 1 ] in
  if depth mod 700 = 0 then Gc.minor ();
  let below =
    if depth = 0 then raise (Back 0)
    else if stop = 1 && depth = 1 then 0
    else if depth = stop then try descend (depth - 1) stop with Back n -> n + descend 300 1
    else descend (depth - 1) stop
  in
  if depth mod 1100 = 0 then Gc.compact ();
  below + List.fold_left ( + ) 0 mine

let rec halves n = if n = 0 then (Gc.minor (); 0.25) else 0.5 +. halves (n - 1)
let rec endless n = 1 + endless (Sys.opaque_identity n + 1)

let () =
  List.iter (fun stop -> Printf.printf "%d\n" (descend 5000 stop)) [ 4999; 2500; 65; 2 ];
  Printf.printf "%g\n" (halves 1000);
  Gc.set { (Gc.get ()) with stack_limit = 100_000 };
  for _ = 1 to 2 do
    try ignore (endless 0) with Stack_overflow -> print_endline "overflow"
  done
