(* A backtrace has a line for each call that is no tail call, whatever gets inlined. *)
type _ Effect.t += Ask : int Effect.t

let hide = Sys.opaque_identity
let show title trace = Printf.printf "%s\n%s" title (Printexc.raw_backtrace_to_string trace)
let attempt title work = try ignore (work ()) with Exit -> show title (Printexc.get_raw_backtrace ())
let stop n = if n > 0 then raise Exit else n
let passed_on n = stop (n + 1)
let added n = passed_on n + 1
let staged n = ignore (stop n); fun m -> n + m
let over_applied n = staged n 1
let rec nested n = if n = 0 then added 1 else 1 + nested (n - 1)
let here depth = hide (Printexc.get_callstack depth)
let relay depth = here depth

let () =
  Printexc.record_backtrace true;
  attempt "inlined" (fun () -> added (hide 1));
  attempt "in two steps" (fun () -> over_applied (hide 1));
  attempt "recursive" (fun () -> nested (hide 3));
  show "a call stack" (hide (relay 2));
  let asking () = 1 + Effect.perform Ask in
  match asking () with
  | _ -> ()
  | effect Ask, k -> show "a continuation" (Effect.Deep.get_callstack k 1)
