(* Two domains sort lists with a pool of tasks, whose fibers move between them. *)

let scale = if Array.length Sys.argv > 1 then float_of_string Sys.argv.(1) else 1.0
let scaled n = max 1 (int_of_float ((float_of_int n *. scale) +. 0.5))

open Effect.Deep

type 'a state = Done of 'a | Waiting of ('a, unit) continuation list
type _ Effect.t += Await : 'a state Atomic.t -> 'a Effect.t

let tasks : (unit -> unit) list Atomic.t = Atomic.make []

let rec push task =
  let others = Atomic.get tasks in
  if not (Atomic.compare_and_set tasks others (task :: others)) then push task

let rec wait : type a. a state Atomic.t -> (a, unit) continuation -> unit = fun promise k ->
  match Atomic.get promise with
  | Done result -> continue k result
  | Waiting others as seen -> if not (Atomic.compare_and_set promise seen (Waiting (k :: others))) then wait promise k

let async work =
  let promise = Atomic.make (Waiting []) in
  let settle result =
    match Atomic.exchange promise (Done result) with
    | Waiting waiters -> List.iter (fun k -> push (fun () -> continue k result)) waiters
    | Done _ -> assert false
  in
  push (fun () -> try settle (work ()) with effect Await other, k -> wait other k);
  promise

let await promise = match Atomic.get promise with Done result -> result | Waiting _ -> Effect.perform (Await promise)

let rec serve root =
  match (Atomic.get root, Atomic.get tasks) with
  | Done result, _ -> result
  | _, [] -> Domain.cpu_relax (); serve root
  | _, (task :: rest as seen) -> if Atomic.compare_and_set tasks seen rest then task (); serve root

let rec sort first count =
  if count <= 256 then List.sort Int.compare (List.init count (fun i -> (first + i) * 7919 mod 100_003))
  else
    let half = count / 2 in
    let left = async (fun () -> sort first half) in
    let right = sort (first + half) (count - half) in
    List.merge Int.compare (await left) right

let () =
  let batch round = List.init 8 (fun i -> async (fun () -> List.nth (sort (round + i) 8192) 100)) in
  let total () = Seq.init (scaled 150) batch |> Seq.fold_left (List.fold_left (fun sum part -> sum + await part)) 0 in
  let root = async total in
  let helper = Domain.spawn (fun () -> serve root) in
  Printf.printf "%d\n" (serve root + Domain.join helper)
