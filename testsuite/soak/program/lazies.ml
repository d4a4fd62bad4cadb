(* Whoever forces a lazy value first runs it, and the others get its result or [Undefined]. *)
let start () =
  let runs = Array.init 64 (fun _ -> Atomic.make 0) and made = Atomic.make 0 in
  let suspend slot =
    Atomic.incr made;
    lazy (Atomic.incr runs.(slot); Tree.make 3)
  in
  let cells = Array.init 64 (fun slot -> Atomic.make (suspend slot)) in
  let force tree = try assert (Tree.height (Lazy.force tree) = 3) with Lazy.Undefined -> () in
  let step random =
    let slot = Random.State.int random 64 in
    force (Atomic.get (Activity.pick random cells));
    force (Atomic.exchange cells.(slot) (suspend slot))
  in
  let finish ~steps:_ =
    Array.iter (fun cell -> force (Atomic.get cell)) cells;
    assert (Array.fold_left (fun sum count -> sum + Atomic.get count) 0 runs = Atomic.get made)
  in
  { Activity.step; finish }
