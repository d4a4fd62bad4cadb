(* Data races, which may give any value that was stored but never a broken one. *)
let slots = 600 (* too many for the minor heap *)
let trees = Array.make slots Tree.Leaf
let names = Array.make 16 (fun () -> Tree.Leaf)

let step random =
  let slot () = Random.State.int random (slots - 8) in
  let grown = Tree.grow trees.(slot ()) in
  trees.(slot ()) <- grown;
  names.(slot () mod 16) <- (fun () -> grown);
  Tree.check (Activity.pick random names ());
  match Random.State.int random 40 with
  | 0 -> Array.fill trees (slot ()) 3 grown
  | 1 -> Tree.check (Activity.pick random (Array.copy trees))
  | 2 -> Tree.check (Activity.pick random (Array.append (Array.sub trees (slot ()) 8) trees))
  | 3 -> Array.iter Tree.check (Array.sub trees (slot ()) 8)
  | _ -> Array.blit trees (slot ()) trees (slot ()) 2

let start () = { Activity.step; finish = (fun ~steps:_ -> Array.iter Tree.check trees) }
