(* Comparisons and hashes that are specialised to tuples, records and functor arguments. *)
type point = { x : int; y : int }
type label = { text : string; weight : float; rank : int }
type counter = { mutable count : int; step : int }

let hide = Sys.opaque_identity
let bit b = if b then '1' else '0'

let table name values verdicts =
  let out = Buffer.create 64 in
  let pair a b =
    let order, tests = verdicts a b in
    Buffer.add_string out (string_of_int order);
    List.iter (fun holds -> Buffer.add_char out (bit holds)) tests
  in
  List.iter (fun a -> List.iter (pair a) (hide values)) values;
  Printf.printf "%s %s\n" name (Digest.to_hex (Digest.string (Buffer.contents out)))

let product xs ys = List.concat_map (fun x -> List.map (fun y -> (x, y)) ys) xs
let integers = [ -1_000_000_000; -1; 0; 7 ]
let floats = [ nan; -0.; 0.; 2.5; neg_infinity ]
let strings = [ ""; "\000"; "abc"; "abcdefg"; "abcdefg\000"; "abcdefg\000 and more"; "abc" ^ hide "" ]

let () =
  table "strings" strings (fun (a : string) b -> (compare a b, [ a = b; a <> b; a < b; a >= b ]));
  table "float * int" (product floats integers) (fun (a : float * int) b ->
      (compare a b, [ a = b; a <> b; a < b; a <= b; a > b; a >= b ]));
  table "string * float" (product strings floats) (fun (a : string * float) b ->
      (compare a b, [ a = b; a <> b; a < b; a <= b; a > b; a >= b ]));
  table "records"
    (List.map (fun ((text, weight), rank) -> { text; weight; rank }) (product (product strings floats) [ 0; 1 ]))
    (fun a b -> (compare a b, [ a = b; a <> b; a < b; a.rank <= b.rank && a <= b ]));
  table "made to be compared" (product [ []; [ nan ]; [ 1.; 2. ] ] integers) (fun (a, i) (b, j) ->
      (compare (j, a) (i, b), [ (a, i) = (b, j); (a, i) <> (b, j); (a, i) < (b, j) ]));
  table "nested" (product (product integers [ None; Some 1; Some 2 ]) [ []; [ 1 ]; [ 1; 2 ] ]) (fun a b ->
      (compare a b, [ a = b; a < b ]))

let () =
  let counter = { count = 0; step = 1 } and same = hide { count = 0; step = 1 } in
  let before = counter = same in
  same.count <- 1;
  Printf.printf "mutable %b %b\n" before (counter = same);
  match (hide 1, succ) = (hide 1, succ) with
  | _ -> print_endline "compared functions"
  | exception Invalid_argument text -> print_endline text

let () =
  List.iter
    (fun (x, y) ->
      Printf.printf "%d %d %d %d %d\n" (Hashtbl.hash (x, y)) (Hashtbl.hash { x; y })
        (Hashtbl.seeded_hash 9 (x, y, 'c', true))
        (Hashtbl.hash_param 1 10 (x, y))
        (Hashtbl.hash_param 10 2 (x, y)))
    (product [ -1_000_000_000; 3 ] [ 0; -5 ])

module Events = Set.Make (struct type t = float * int let compare = compare end)
module Key = struct type t = point let equal = ( = ) let hash = Hashtbl.hash end
module Points = Hashtbl.Make (Key)

let () =
  Events.iter (fun (time, n) -> Printf.printf "%g/%d " time n) (Events.of_list (product [ nan; 1.; 0.5 ] [ 2; 1 ]));
  let points = Points.create 4 in
  List.iter (fun (x, y) -> Points.replace points { x; y = y land 1 } (x + y)) (product integers integers);
  Points.iter (fun { x; y } sum -> Printf.printf "%d,%d=%d " x y sum) points;
  (* The argument's own functions stay polymorphic. *)
  Printf.printf "%b %d\n" (Key.equal "a" (hide "a")) (Key.hash "a")
