(* The counters are exact, and memory goes back after a compaction. *)
let allocated action =
  let before = Gc.allocated_bytes () in
  let idle = Gc.allocated_bytes () -. before in
  let start = Gc.allocated_bytes () in
  action ();
  int_of_float (Gc.allocated_bytes () -. start -. idle) / (Sys.word_size / 8)

let () =
  let keep x = ignore (Sys.opaque_identity x) in
  Printf.printf "%d\n" (allocated (fun () -> for i = 1 to 1_000_000 do keep (i, i) done));
  Printf.printf "%d\n" (allocated (fun () -> keep (Array.make 100_000 0)))

let () =
  let hoard = ref [] in
  let empty = (Gc.stat ()).live_words in
  hoard := List.init 1_000_000 Option.some;
  Printf.printf "live: %d thousand words\n" (((Gc.stat ()).live_words - empty + 500) / 1000);
  hoard := List.filteri (fun i _ -> i mod 1000 = 0) (Sys.opaque_identity !hoard);
  Gc.compact ();
  Printf.printf "shrunk: %b, kept %d\n" ((Gc.stat ()).heap_words < 500_000) (List.length !hoard)
