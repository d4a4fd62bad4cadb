(* Fibers that start in one domain and go on in another, grow, nest, raise or are dropped. *)
open Effect.Deep

type _ Effect.t += Pause : Tree.t Effect.t | Ask : int Effect.t

exception Cancelled

let rec under depth work =
  if depth = 0 then work ()
  else
    let held = Tree.make 1 in
    under (depth - 1) work;
    assert (Tree.height held = 1)

(* [Pause] passes through each of these handlers. *)
let rec nested levels work =
  if levels = 0 then work () else try nested (levels - 1) work with effect Ask, k -> continue k levels

let body () =
  let held = Tree.make 3 in
  for _ = 1 to 2 do
    assert (Tree.height (Effect.perform Pause) = 2 && Effect.perform Ask = 1)
  done;
  assert (Tree.height held = 3)

let start () =
  let paused : (Tree.t, unit) continuation list Atomic.t = Atomic.make [] and ended = Atomic.make 0 in
  let run random =
    let depth = Random.State.int random (if Activity.one_in random 20 then 2000 else 10) in
    match nested (1 + Random.State.int random 3) (fun () -> under depth body) with
    | () | (exception Cancelled) -> Atomic.incr ended
    | effect Pause, k -> Activity.push paused k
  in
  let resume random k =
    match Random.State.int random 10 with
    | 0 -> discontinue k Cancelled
    | 1 -> Atomic.incr ended (* left to the collector *)
    | _ -> ignore (get_callstack k 4); continue k (Tree.make 2)
  in
  let resume_all random = List.iter (resume random) (Atomic.exchange paused []) in
  let step random = run random; if Activity.one_in random 8 then resume_all random in
  let finish ~steps =
    while Atomic.get paused != [] do resume_all (Random.get_state ()) done;
    assert (Atomic.get ended = steps)
  in
  { Activity.step; finish }
