(* Polymorphic code that holds a value of another type, at each type that it may be copied for. *)
let hide = Sys.opaque_identity
let placeholders () = [ Obj.repr 0; Obj.repr (ref 0); Obj.repr (String.make 9 'x'); Obj.repr (1, 2, 3) ]

let rec find keys key i =
  if i = Array.length keys then -1 else if keys.(i) = key then i else find keys key (i + 1)

let rec count_below keys key i =
  if i = Array.length keys then 0
  else Bool.to_int (compare keys.(i) key < 0) + count_below keys key (i + 1)

let rec hash_all keys i =
  if i = Array.length keys then 0 else (Hashtbl.hash keys.(i) + hash_all keys (i + 1)) land 0xFFFF

let[@inline] search key placeholder =
  let keys = Array.make 3 (Obj.magic placeholder) in
  keys.(2) <- key;
  Printf.printf " %d/%d/%d" (find keys key 0) (count_below keys key 0) (hash_all keys 0)

let () =
  List.iter
    (fun placeholder ->
      search 5 placeholder;
      search (String.make 1 'b') placeholder;
      search (hide 2.5) placeholder;
      search (hide 7L) placeholder;
      search (hide 1, 2) placeholder;
      search (hide "a", 2.) placeholder;
      print_newline ())
    (placeholders ())

(* One inside a tuple, and one in place of it. *)
let[@inline never] half_empty x = (x, Obj.magic 0)

let () =
  let p : int * string = half_empty 1 and q : int * string = hide (Obj.magic 0) in
  Printf.printf "%b %b %d\n" (p = (hide 1, "a")) (q = (hide 1, "a")) (compare p q)

(* One that is passed on and never read. *)
type 'a slot = { mutable value : 'a; mutable full : bool }

let empty () = hide { value = Obj.magic 0; full = false }

let fold f slot items =
  let rec go acc full = function [] -> acc | x :: rest -> go (if full then f acc x else x) true rest in
  go slot.value slot.full items

let fold_array f slot items =
  let acc = ref slot.value in
  Array.iteri (fun i x -> acc := if i > 0 || slot.full then f !acc x else x) items;
  !acc

let rec scale full (x : float) n = if n > 0 then 1 + scale full x (n - 1) else if full then truncate x else 0

let rec first full (p : int * int) n = if n > 0 then 1 + first full p (n - 1) else if full then fst p else 0

let () =
  Printf.printf "%g %Ld\n" (fold ( +. ) (empty ()) [ 1.; 2.; 3. ]) (fold Int64.add (empty ()) [ 1L; 2L ]);
  Printf.printf "%g\n" (fold_array ( *. ) (empty ()) [| 2.; 3. |]);
  let a, b = fold (fun (a, b) (c, d) -> (a + c, b + d)) (empty ()) [ (1, 2); (3, 4) ] in
  Printf.printf "%d %d\n" a b;
  Printf.printf "%b\n" (Obj.is_int (Obj.repr (fold ( +. ) (empty ()) (hide []))));
  Printf.printf "%d %d\n" (scale (hide false) (empty ()).value 2) (first (hide false) (empty ()).value 2)

(* A pointer that is parked among integers must be seen by the collector. *)
let park (slots : 'a array) i (list : int list) = slots.(i) <- Obj.magic list
let peek (slots : 'a array) i : int list = Obj.magic slots.(i)
let churn () = Gc.minor (); ignore (hide (List.init 50_000 Fun.id))

let move_later (from : 'a slot) (into : 'a slot) =
  let held = from.value in
  churn ();
  into.value <- held

let () =
  let slots = hide (Array.make 3 0) and into = hide { value = 0; full = false } in
  Gc.full_major ();
  park slots 1 (List.init 5 succ);
  churn ();
  let from : int slot = hide { value = Obj.magic (List.init 4 succ); full = true } in
  move_later from into;
  churn ();
  Printf.printf "%d %d\n" (List.length (peek slots 1)) (List.length (Obj.magic into.value : int list))

(* A forced lazy value equals its content, and the collector may put that in its place. *)
let equal a b = a = b

let[@inline never] force_twice delayed =
  let first = Lazy.force delayed in
  Gc.minor ();
  first + Lazy.force delayed

let () =
  let delayed = lazy (hide 0) in
  ignore (Lazy.force delayed);
  Printf.printf "%b %b %b\n" (delayed = lazy 0) (delayed <> lazy 0) (equal delayed (lazy 0));
  Printf.printf "%d\n" (force_twice (lazy (hide 4)))

(* Pointers that stand in for integers are compared by what they point to. *)
let () =
  let slots = hide { value = 0; full = false } in
  let keys = Array.make 2 slots.value in
  park keys 0 (List.init 3 succ);
  park keys 1 (List.init 3 succ);
  let rec again keys n = if n = 0 then find keys keys.(1) 0 else again keys (n - 1) in
  let rec below keys n = if n = 0 then count_below keys max_int 0 else below keys (n - 1) in
  Printf.printf "%d %d\n" (again keys (hide 1)) (below keys (hide 1))

(* Fields that are immutable by their type, and changed all the same. *)
type fixed = { count : int; label : string }

let[@inline never] poke (r : fixed) = Obj.set_field (Obj.repr r) 0 (Obj.repr 2)

let append front back =
  let rec extend last = function
    | [] -> Obj.set_field (Obj.repr last) 1 (Obj.repr back)
    | x :: rest ->
      let cell = [ x ] in
      Obj.set_field (Obj.repr last) 1 (Obj.repr cell);
      extend cell rest
  in
  let start = [ hide 0 ] in
  extend start front;
  List.tl start

let[@inline never] changed_fields given =
  let made = { count = hide 1; label = "made" } and before = given.count in
  poke made;
  poke given;
  Printf.printf "%d %d %d %d\n" before given.count made.count (List.length (append (hide [ 1; 2 ]) [ 3 ]))

let () = changed_fields { count = hide 1; label = "given" }
