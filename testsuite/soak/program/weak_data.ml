(* Weak arrays and chains of ephemerons: what is alive stays, and the rest goes. *)
let start () =
  let weak = Weak.create 64 and chains = Atomic.make [] in
  let first_keys = Array.init 16 (fun _ -> Tree.make 2) in
  let follow (first, links) =
    let next key link = Option.get (Ephemeron.K1.query link key) in
    assert (Tree.height (List.fold_left next first links) = 3)
  in
  let add_chain first =
    let middle = Tree.make 1 in
    Activity.push chains (first, Ephemeron.K1.[ make first middle; make middle (Tree.make 3) ])
  in
  let step random =
    let slot () = Random.State.int random 60 in
    Weak.set weak (slot ()) (Some (Tree.make 3));
    Weak.blit weak (slot ()) weak (slot ()) 2;
    Option.iter Tree.check (Weak.get_copy weak (slot ()));
    Option.iter (fun tree -> add_chain tree) (Weak.get weak (slot ()));
    add_chain (Activity.pick random first_keys);
    if Activity.one_in random 100 then List.iter follow (Atomic.exchange chains [])
  in
  let finish ~steps:_ =
    List.iter follow (Atomic.exchange chains []);
    Gc.full_major ();
    for slot = 0 to 63 do assert (not (Weak.check weak slot)) done
  in
  { Activity.step; finish }
