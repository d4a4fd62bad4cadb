(* Domains share young and old blocks, continuations, weak tables and finalisers, while all collect.
   It takes a number of rounds, for longer runs. *)
open Effect.Deep

let rounds = if Array.length Sys.argv > 1 then int_of_string Sys.argv.(1) else 300
let domain_count = 8

type tree = Leaf | Node of tree * int ref * tree
type _ Effect.t += Pause : unit Effect.t

let rec make depth = if depth = 0 then Leaf else Node (make (depth - 1), ref depth, make (depth - 1))
let rec height = function
  | Leaf -> 0
  | Node (left, depth, right) -> assert (height left = !depth - 1 && height right = !depth - 1); !depth

(* Races on these are allowed: whatever is read must be a whole tree. *)
let trees = Array.make 64 Leaf
let weak_trees = Weak.create 64

let graft random =
  let slot () = Random.State.int random 64 in
  let old = trees.(slot ()) in
  let depth = height old in
  let grown = if depth < 6 then Node (old, ref (depth + 1), make depth) else Leaf in
  trees.(slot ()) <- grown;
  Array.blit trees (slot () / 2) trees (slot () / 2) 2;
  Weak.set weak_trees (slot ()) (Some grown);
  Option.iter (fun tree -> ignore (height tree)) (Weak.get weak_trees (slot ()))

(* A fiber starts in one domain, and goes on in whichever takes it. *)
let paused : (unit, unit) continuation list Atomic.t = Atomic.make []
let finished = Atomic.make 0

let rec push k =
  let others = Atomic.get paused in
  if not (Atomic.compare_and_set paused others (k :: others)) then push k

let start_fiber () =
  try
    let tree = make 3 in
    let link = Ephemeron.K1.make tree (make 2) in
    Effect.perform Pause;
    assert (height tree = 3 && Option.map height (Ephemeron.K1.query link tree) = Some 2);
    Atomic.incr finished
  with effect Pause, k -> push k

let resume_all () = List.iter (fun k -> continue k ()) (Atomic.exchange paused [])
let finalised = Atomic.make 0

let work number () =
  let random = Random.State.make [| number |] in
  for round = 1 to rounds do
    for _ = 1 to 5 do graft random done;
    start_fiber ();
    Gc.finalise (fun tree -> if height tree = 2 then Atomic.incr finalised) (make (Sys.opaque_identity 2));
    ignore (height (Marshal.from_string (Marshal.to_string trees.(number) []) 0));
    if round mod 7 = 0 then resume_all ();
    if round mod 20 = number then ignore (Gc.major_slice 2000);
    if round mod 290 = number then Gc.compact ()
  done

let () =
  List.iter Domain.join (List.init domain_count (fun number -> Domain.spawn (work number)));
  resume_all ();
  Gc.full_major ();
  Printf.printf "fibers: %b\n" (Atomic.get finished = domain_count * rounds);
  Printf.printf "finalisers: %b\n" (Atomic.get finalised = domain_count * rounds)
