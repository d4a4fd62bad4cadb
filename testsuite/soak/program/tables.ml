(* A table under a mutex, large enough that marking it takes many slices. *)
let table = Hashtbl.create 16
let lock = Mutex.create ()

let start () =
  let count = ref 0 in
  let step random =
    let key = Random.State.int random 20_000 in
    let tree = Tree.make (key mod 4) in
    Mutex.protect lock (fun () ->
        incr count;
        Hashtbl.replace table key tree)
  in
  let finish ~steps =
    assert (!count = steps);
    Hashtbl.iter (fun key tree -> assert (Tree.height tree = key mod 4)) table
  in
  { Activity.step; finish }
