(* The handler of the signal that interrupts a call has run by the time the call raises. *)
exception Timeout

let input, _output = Unix.pipe ()
let every seconds = ignore (Unix.setitimer ITIMER_REAL { it_value = seconds; it_interval = seconds })

let interrupt name handler call =
  let handled = ref false in
  let once _ = if not !handled then (handled := true; handler ()) in
  Sys.set_signal Sys.sigalrm (Signal_handle once);
  (match every 0.02; call () with
  | () -> print_endline "returned"
  | exception Timeout -> Printf.printf "%s: timed out\n" name
  | exception Unix.Unix_error (EINTR, _, _) -> Printf.printf "%s: EINTR, handled %b\n" name !handled);
  every 0.

let () =
  let read () = ignore (Unix.read input (Bytes.create 1) 0 1) in
  let time_out () = raise Timeout in
  interrupt "read" time_out read;
  interrupt "read" ignore read;
  interrupt "select" time_out (fun () -> ignore (Unix.select [ input ] [] [] (-1.)));
  let channel = Unix.in_channel_of_descr input in
  for _ = 1 to 2 do
    interrupt "input_line" time_out (fun () -> ignore (input_line channel))
  done
