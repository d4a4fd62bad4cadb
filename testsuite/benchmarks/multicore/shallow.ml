(* A producer and a consumer take turns under shallow handlers. *)

let scale = if Array.length Sys.argv > 1 then float_of_string Sys.argv.(1) else 1.0
let scaled n = max 1 (int_of_float ((float_of_int n *. scale) +. 0.5))

open Effect
open Effect.Shallow

type _ Effect.t += Send : int -> unit t | Receive : int t

let rec produce producer consumer =
  let effc (type a) : a t -> ((a, unit) continuation -> unit) option = function
    | Send n -> Some (fun k -> consume k consumer n)
    | _ -> None
  in
  continue_with producer () { retc = ignore; exnc = raise; effc }

and consume (producer : (unit, unit) continuation) (consumer : (int, unit) continuation) n =
  let effc (type a) : a t -> ((a, unit) continuation -> unit) option = function
    | Receive -> Some (fun k -> produce producer k)
    | _ -> None
  in
  continue_with consumer n { retc = ignore; exnc = raise; effc }

let () =
  let sum = ref 0 in
  let rec add n = sum := (!sum + n) land 0x3FFF_FFFF; add (perform Receive) in
  produce (fiber (fun () -> for i = 1 to scaled 10_000_000 do perform (Send i) done)) (fiber add);
  Printf.printf "%d\n" !sum
