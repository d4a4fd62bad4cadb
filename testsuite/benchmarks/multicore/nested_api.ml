(* An effect passes through four handlers that are records, and so must each look at it. *)

let scale = if Array.length Sys.argv > 1 then float_of_string Sys.argv.(1) else 1.0
let scaled n = max 1 (int_of_float ((float_of_int n *. scale) +. 0.5))

open Effect
open Effect.Deep

type _ Effect.t += Ask : int t | Unused : int t

let rec idle (levels : int) work =
  let effc (type a) : a t -> ((a, _) continuation -> _) option = function
    | Unused -> Some (fun k -> continue k levels)
    | _ -> None
  in
  if levels = 0 then work () else try_with (idle (levels - 1)) work { effc }

let () =
  let sum = ref 0 in
  let effc (type a) : a t -> ((a, _) continuation -> _) option = function
    | Ask -> Some (fun k -> continue k 3)
    | _ -> None
  in
  try_with (idle 4) (fun () -> for _ = 1 to scaled 10_000_000 do sum := !sum + perform Ask done) { effc };
  Printf.printf "%d\n" !sum
