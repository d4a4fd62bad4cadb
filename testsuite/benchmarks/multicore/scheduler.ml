(* A round-robin scheduler of short tasks that fork, yield and wait for promises. *)

let scale = if Array.length Sys.argv > 1 then float_of_string Sys.argv.(1) else 1.0
let scaled n = max 1 (int_of_float ((float_of_int n *. scale) +. 0.5))

open Effect
open Effect.Deep

type promise = { mutable result : int option; mutable waiter : (int, unit) continuation option }
type _ Effect.t += Async : (unit -> int) -> promise t | Await : promise -> int t | Yield : unit t

let ready : (unit -> unit) Queue.t = Queue.create ()

let rec fork promise work =
  match work () with
  | result -> promise.result <- Some result; Option.iter (fun k -> Queue.add (fun () -> continue k result) ready) promise.waiter
  | effect Async work, k ->
      let child = { result = None; waiter = None } in
      Queue.add (fun () -> fork child work) ready;
      continue k child
  | effect Await { result = Some result; _ }, k -> continue k result
  | effect Await other, k -> other.waiter <- Some k
  | effect Yield, k -> Queue.add (fun () -> continue k ()) ready

let rec fib n =
  if n < 2 then (perform Yield; n)
  else
    let left = perform (Async (fun () -> fib (n - 1))) in
    let right = fib (n - 2) in
    perform (Await left) + right

let () =
  let sum = ref 0 in
  for _ = 1 to scaled 600 do
    let root = { result = None; waiter = None } in
    fork root (fun () -> fib 19);
    while not (Queue.is_empty ready) do Queue.take ready () done;
    sum := !sum + Option.get root.result
  done;
  Printf.printf "%d\n" !sum
