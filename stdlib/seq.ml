type 'a t = unit -> 'a node
and 'a node = Nil | Cons of 'a * 'a t

exception Forced_twice

(* Consuming *)

let is_empty seq = match seq () with Nil -> true | Cons _ -> false
let uncons seq = match seq () with Nil -> None | Cons (x, rest) -> Some (x, rest)

let rec fold_left f state seq =
  match seq () with Nil -> state | Cons (x, rest) -> fold_left f (f state x) rest

let rec iter f seq =
  match seq () with
  | Nil -> ()
  | Cons (x, rest) ->
      f x;
      iter f rest

let rec fold_from f state index seq =
  match seq () with Nil -> state | Cons (x, rest) -> fold_from f (f state index x) (index + 1) rest

let length seq = fold_left (fun count _ -> count + 1) 0 seq
let fold_lefti f state seq = fold_from f state 0 seq
let iteri f seq = fold_from (fun () index x -> f index x) () 0 seq

let rec exists test seq =
  match seq () with Nil -> false | Cons (x, rest) -> test x || exists test rest

let for_all test seq = not (exists (fun x -> not (test x)) seq)

let rec search_from f index seq =
  match seq () with
  | Nil -> None
  | Cons (x, rest) -> (
      match f index x with None -> search_from f (index + 1) rest | found -> found)

let find_mapi f seq = search_from f 0 seq
let find_map f seq = search_from (fun _ x -> f x) 0 seq
let find test seq = search_from (fun _ x -> if test x then Some x else None) 0 seq
let find_index test seq = search_from (fun index x -> if test x then Some index else None) 0 seq

(* In step, the second sequence is not demanded once the first has ended. *)
let rec fold_left2 f state first second =
  match first () with
  | Nil -> state
  | Cons (x, first) -> (
      match second () with
      | Nil -> state
      | Cons (y, second) -> fold_left2 f (f state x y) first second)

let rec exists2 test first second =
  match first () with
  | Nil -> false
  | Cons (x, first) -> (
      match second () with Nil -> false | Cons (y, second) -> test x y || exists2 test first second)

let iter2 f first second = fold_left2 (fun () x y -> f x y) () first second
let for_all2 test first second = not (exists2 (fun x y -> not (test x y)) first second)

let rec compare order first second =
  let left = first () in
  match (left, second ()) with
  | Cons (x, first), Cons (y, second) -> (
      match order x y with 0 -> compare order first second | sign -> sign)
  | Cons _, Nil -> 1
  | Nil, Cons _ -> -1
  | Nil, Nil -> 0

let equal same first second = compare (fun x y -> if same x y then 0 else 1) first second = 0

(* Constructing *)

let empty () = Nil
let cons x rest () = Cons (x, rest)
let return x () = Cons (x, empty)

let rec tabulate f index count () =
  if index < count then Cons (f index, tabulate f (index + 1) count) else Nil

let init count f = if count < 0 then invalid_arg "Seq.init" else tabulate f 0 count

let rec unfold step state () =
  match step state with Some (x, state) -> Cons (x, unfold step state) | None -> Nil

let rec repeat x () = Cons (x, repeat x)
let rec forever produce () = Cons (produce (), forever produce)
let rec ints first () = Cons (first, ints (first + 1))

let rec append front back () =
  match front () with Cons (x, rest) -> Cons (x, append rest back) | Nil -> back ()

let rec cycle seq () =
  match seq () with Cons (x, rest) -> Cons (x, append rest (cycle seq)) | Nil -> Nil

let rec successors f previous () =
  let x = f previous in
  Cons (x, successors f x)

let iterate f first = cons first (successors f first)

(* Transforming *)

let rec map f seq () = match seq () with Cons (x, rest) -> Cons (f x, map f rest) | Nil -> Nil

let rec map_from f index seq () =
  match seq () with Cons (x, rest) -> Cons (f index x, map_from f (index + 1) rest) | Nil -> Nil

let mapi f seq = map_from f 0 seq

let rec filter test seq () =
  match seq () with
  | Cons (x, rest) -> if test x then Cons (x, filter test rest) else filter test rest ()
  | Nil -> Nil

let rec filter_map f seq () =
  match seq () with
  | Cons (x, rest) -> (
      match f x with Some y -> Cons (y, filter_map f rest) | None -> filter_map f rest ())
  | Nil -> Nil

let rec later_states f state seq () =
  match seq () with
  | Cons (x, rest) ->
      let state = f state x in
      Cons (state, later_states f state rest)
  | Nil -> Nil

let scan f state seq = cons state (later_states f state seq)

(* [count] is positive. The last node lets go of the rest of the sequence. *)
let rec prefix count seq () =
  match seq () with
  | Cons (x, rest) -> Cons (x, if count = 1 then empty else prefix (count - 1) rest)
  | Nil -> Nil

let take count seq =
  if count < 0 then invalid_arg "Seq.take" else if count = 0 then empty else prefix count seq

let rec skip count seq () =
  match seq () with Cons (_, rest) when count > 0 -> skip (count - 1) rest () | node -> node

let drop count seq =
  if count < 0 then invalid_arg "Seq.drop" else if count = 0 then seq else skip count seq

let rec take_while test seq () =
  match seq () with Cons (x, rest) when test x -> Cons (x, take_while test rest) | _ -> Nil

let rec drop_while test seq () =
  match seq () with Cons (x, rest) when test x -> drop_while test rest () | node -> node

let rec group same seq () =
  match seq () with
  | Cons (leader, rest) ->
      let follows x = same leader x in
      Cons (cons leader (take_while follows rest), group same (drop_while follows rest))
  | Nil -> Nil

let map_rest f = function Cons (x, rest) -> Cons (x, f rest) | Nil -> Nil

let rec memoize seq =
  let node = lazy (map_rest memoize (seq ())) in
  fun () -> Lazy.force node

let rec once seq =
  let pending = ref (Some seq) in
  fun () ->
    match !pending with
    | None -> raise Forced_twice
    | Some seq ->
        pending := None;
        map_rest once (seq ())

(* Combining *)

(* Yields [current], then the expansions of [seq]. *)
let rec expand f current seq () =
  match current () with
  | Cons (y, rest) -> Cons (y, expand f rest seq)
  | Nil -> ( match seq () with Cons (x, rest) -> expand f (f x) rest () | Nil -> Nil)

let flat_map f seq = expand f empty seq
let concat_map = flat_map
let concat seqs = flat_map (fun seq -> seq) seqs

let rec map2 f first second () =
  match first () with
  | Cons (x, first) -> (
      match second () with Cons (y, second) -> Cons (f x y, map2 f first second) | Nil -> Nil)
  | Nil -> Nil

let zip first second = map2 (fun x y -> (x, y)) first second

let rec interleave this other () =
  match this () with Cons (x, rest) -> Cons (x, interleave other rest) | Nil -> other ()

let rec merge_nodes order left right =
  match (left, right) with
  | Cons (x, rest), Cons (y, _) when order x y <= 0 ->
      Cons (x, fun () -> merge_nodes order (rest ()) right)
  | Cons _, Cons (y, rest) -> Cons (y, fun () -> merge_nodes order left (rest ()))
  | Nil, node | node, Nil -> node

let sorted_merge order first second () =
  let left = first () in
  merge_nodes order left (second ())

let unzip pairs = (map fst pairs, map snd pairs)
let split = unzip
let partition test seq = (filter test seq, filter (fun x -> not (test x)) seq)

let partition_map f seq =
  ( filter_map (fun x -> Either.find_left (f x)) seq,
    filter_map (fun x -> Either.find_right (f x)) seq )

(* The first elements, and the remainders, of the rows that have not ended. *)
let heads_and_tails rows = unzip (filter_map uncons rows)

(* The second test only forces the rows as often as OCaml does. *)
let rec transpose rows () =
  let column, others = heads_and_tails rows in
  if is_empty column && is_empty others then Nil else Cons (column, transpose others)

(* Each diagonal starts one more row, and advances those already started, the newest first. *)
let rec diagonals started waiting () =
  match waiting () with
  | Nil -> transpose started ()
  | Cons (row, waiting) ->
      let first = row () in
      let diagonal, started = heads_and_tails (cons (fun () -> first) started) in
      Cons (diagonal, diagonals started waiting)

let map_product f first second =
  concat (diagonals empty (map (fun x -> map (fun y -> f x y) second) first))

let product first second = map_product (fun x y -> (x, y)) first second

let rec of_dispenser next () =
  match next () with Some x -> Cons (x, of_dispenser next) | None -> Nil

let to_dispenser seq =
  let remaining = ref seq in
  fun () ->
    match !remaining () with
    | Cons (x, rest) ->
        remaining := rest;
        Some x
    | Nil -> None
