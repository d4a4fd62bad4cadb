(* Call stacks take in the frames of a continuation, whether it is suspended or resumed. *)
open Effect.Deep

type _ Effect.t += Pause : unit Effect.t

let count name stack =
  Option.value (Printexc.backtrace_slots stack) ~default:[||]
  |> Array.fold_left (fun n slot -> n + Bool.to_int (Printexc.Slot.name slot = Some name)) 0

let[@inline never] rec descend n =
  if n > 0 then 1 + descend (n - 1)
  else begin
    Effect.perform Pause;
    Printf.printf "resumed: %d\n" (count "Call_stacks.descend" (Printexc.get_callstack max_int));
    0
  end

let () =
  let inner () = try_with descend 200 { effc = (fun _ -> None) } in
  ignore
    (try inner ()
     with effect Pause, k ->
       Printf.printf "suspended: %d\n" (count "Call_stacks.descend" (get_callstack k max_int));
       continue k ())
