let[@tail_mod_cons] rec map f = function [] -> [] | x :: r -> let y = f x in y :: map f r
let[@tail_mod_cons] rec twice = function [] -> [] | x :: r -> x :: x :: twice r
let[@tail_mod_cons] rec filter p = function
  | [] -> []
  | x :: r -> if p x then x :: filter p r else filter p r

let[@tail_mod_cons] rec flatten = function
  | [] -> []
  | first :: others ->
    let[@tail_mod_cons] rec append = function [] -> flatten others | x :: r -> x :: append r in
    append first

type tree = Leaf | Left of tree * int | Right of int * tree | Both of tree * tree
let[@tail_mod_cons] rec zig n = if n = 0 then Leaf else Left (zag (n - 1), n)
and[@tail_mod_cons] zag n = if n = 0 then Leaf else Right (n, zig (n - 1))
let[@tail_mod_cons] rec comb n = if n = 0 then Leaf else Both ((comb [@tailcall]) (n - 1), comb 0)
let rec depth n = function Leaf -> n | Left (t, _) | Right (_, t) | Both (t, _) -> depth (n + 1) t

let () =
  Gc.set { (Gc.get ()) with stack_limit = 20_000 };
  let n = 200_000 in
  let items = List.init n Fun.id in
  let sum l = List.fold_left (fun total x -> (total + x) mod 1_000_003) 0 l in
  Printf.printf "%d %d %d %d\n" (sum (map succ items)) (sum (twice items))
    (sum (filter (fun x -> x mod 3 = 0) items)) (sum (flatten (map (fun x -> [ x; 1 ]) items)));
  Printf.printf "%d %d\n" (depth 0 (zig n)) (depth 0 (comb n));
  ignore (map print_int [ 1; 2; 3 ]);
  print_newline ()
