type tree = Leaf | Node of tree * int * tree

let report (type a) (x : a) (y : a) =
  let x = Sys.opaque_identity (Obj.repr x) and y = Sys.opaque_identity (Obj.repr y) in
  match compare x y with
  | order -> Printf.printf "%d %b %b %b %b\n" order (x = y) (x < y) (x >= y) (x <> y)
  | exception Invalid_argument message -> print_endline message

let rec deep n tree = if n = 0 then tree else deep (n - 1) (Node (tree, n, Leaf))
let forced x = let l = lazy (Sys.opaque_identity x) in ignore (Lazy.force l); l

let () =
  report (1, nan) (1, nan);
  report [| nan |] [| 0. |];
  report [| 2. |] [| 1.; 1. |];
  report 0. (-0.);
  report (Some 1L) (Some (-1L));
  report None (Some 0);
  report (Ok 5) (Error 1);
  report (forced 1.5) (Lazy.from_val 1.5);
  report (1, succ) (2, pred);
  report (1, succ) (1, pred);
  report (deep 300_000 Leaf) (deep 300_000 (Node (Leaf, 0, Leaf)))

(* Strings are compared by words, so this tries the bytes that look like padding, at each length. *)
let () =
  let state = Random.State.make [| 1 |] in
  let tail () = String.init (Random.State.int state 4) (fun _ -> "\000\001\007\255".[Random.State.int state 4]) in
  let bytes s = List.of_seq (String.to_seq s) in
  for length = 0 to 80 do
    for _ = 1 to 200 do
      let x = String.make length 'a' ^ tail () and y = String.make length 'a' ^ tail () in
      assert (String.compare x y = compare (bytes x) (bytes y));
      assert (String.equal x y = (bytes x = bytes y))
    done
  done

let () =
  let hash x = Printf.printf "%d " (Hashtbl.hash (Sys.opaque_identity (Obj.repr x))) in
  List.iter hash [ 0; -1; 1000 ];
  List.iter hash [ ""; "a"; "abc"; "abcd"; "abcdefg"; "abcdefgh\255" ];
  List.iter hash [ 0.; -0.; nan; 1.5 ];
  hash (-5l); hash Int64.min_int; hash (-7n); hash `Variant; hash [||]; hash (forced "x");
  hash (Array.init 30 float); hash (List.init 30 Fun.id); hash (deep 500 Leaf);
  Printf.printf "%d\n" (Hashtbl.seeded_hash_param 50 3 (-9) (1, "two", 3., [ 4 ]))
