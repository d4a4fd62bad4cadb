(* Each finaliser runs once, even if its domain has ended. *)
let start () =
  let calls = Atomic.make 0 and held = Array.make 32 Tree.Leaf in
  let step random =
    let tree = Tree.make (1 + Random.State.int random 3) in
    Gc.finalise (fun tree -> Tree.check tree; Atomic.incr calls) tree;
    Gc.finalise_last (fun () -> Atomic.incr calls) tree;
    held.(Random.State.int random 32) <- tree;
    let cells = Bigarray.(Array1.init int c_layout) 100 Fun.id in
    assert ((Bigarray.Array1.sub cells 10 5).{2} = 12)
  in
  let finish ~steps =
    Array.fill held 0 32 Tree.Leaf;
    Gc.full_major ();
    Gc.full_major ();
    assert (Atomic.get calls = 2 * steps)
  in
  { Activity.step; finish }
