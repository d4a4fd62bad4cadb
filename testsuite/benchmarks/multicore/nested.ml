(* State, a reader and a log, each under its own handler, so most effects pass through others. *)

let scale = if Array.length Sys.argv > 1 then float_of_string Sys.argv.(1) else 1.0
let scaled n = max 1 (int_of_float ((float_of_int n *. scale) +. 0.5))

open Effect
open Effect.Deep

type _ Effect.t += Get : int t | Put : int -> unit t | Ask : int t | Tell : int -> unit t | Unused : unit t

let with_state work =
  let state = ref 0 in
  try work () with effect Get, k -> continue k !state | effect Put n, k -> state := n; continue k ()

let with_reader work = try work () with effect Ask, k -> continue k 7

let with_log total work =
  let effc (type a) : a t -> ((a, _) continuation -> _) option = function
    | Tell n -> Some (fun k -> total := !total + n; continue k ())
    | _ -> None
  in
  try_with work () { effc }

let rec idle levels work =
  if levels = 0 then work () else try idle (levels - 1) work with effect Unused, k -> continue k ()

let () =
  let total = ref 0 in
  let work () =
    for i = 1 to scaled 3_000_000 do
      perform (Put ((perform Get + (i * perform Ask)) land 0xFFFF));
      if i land 3 = 0 then perform (Tell (perform Get))
    done
  in
  with_log total (fun () -> with_state (fun () -> with_reader (fun () -> idle 3 work)));
  Printf.printf "%d\n" !total
