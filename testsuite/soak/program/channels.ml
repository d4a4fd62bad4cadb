(* All domains write to one channel and read from another, and no message is torn. *)
let write_message channel random =
  let tree = Tree.make (Random.State.int random 5) in
  Marshal.to_channel channel (tree, tree, fun () -> tree) [ Closures ]

let read_message channel =
  let (first, second, third : Tree.t * Tree.t * (unit -> Tree.t)) = input_value channel in
  Tree.check first;
  assert (first == second && third () == first)

let start () =
  let path, output = Filename.open_temp_file ~mode:[ Open_binary ] ~temp_dir:"." "soak" "" in
  let input = open_in_bin path in
  Sys.remove path;
  let unread = Semaphore.Counting.make 0 in
  let step random =
    write_message output random;
    flush output;
    Semaphore.Counting.release unread;
    Semaphore.Counting.acquire unread;
    read_message input;
    assert (Tree.height (Marshal.from_string (Marshal.to_string (Tree.make 5) []) 0) = 5);
    if Activity.one_in random 50 then close_out (open_out Filename.null)
  in
  let finish ~steps:_ =
    assert (pos_in input = pos_out output);
    close_in input;
    close_out output
  in
  { Activity.step; finish }
