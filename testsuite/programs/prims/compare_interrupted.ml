(* A signal's handler runs during a long comparison, and may end it. *)

let every interval handler =
  Sys.set_signal Sys.sigalrm (Signal_handle (fun _ -> handler ()));
  ignore (Unix.setitimer ITIMER_REAL { it_interval = interval; it_value = interval })

let () =
  let rec ones = 1 :: ones and others = 1 :: 1 :: others in
  let ticks = ref 0 in
  every 0.002 (fun () ->
      incr ticks;
      if !ticks = 3 then raise Exit);
  try print_int (compare ones others) with Exit -> print_endline "interrupted"

let () =
  every 0. ignore;
  let long last = List.init 150_000 (fun i -> if i = 149_999 then last else i) in
  let low = long 0 and high = long 1 in
  every 0.0005 Gc.minor;
  for _ = 1 to 5 do
    Printf.printf "%d %b %b\n" (compare low high) (low = high) (high >= low)
  done;
  every 0. ignore
