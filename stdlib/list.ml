type 'a t = 'a list = [] | (::) of 'a * 'a list

let rec count_from total = function [] -> total | _ :: rest -> count_from (total + 1) rest
let length list = count_from 0 list

let rec compare_lengths xs ys =
  match xs with
  | [] -> ( match ys with [] -> 0 | _ :: _ -> -1)
  | _ :: xs -> ( match ys with [] -> 1 | _ :: ys -> compare_lengths xs ys)

let rec compare_length_with list count =
  match list with
  | [] -> Stdlib.compare 0 count
  | _ :: rest -> if count > 0 then compare_length_with rest (count - 1) else 1

let is_empty = function [] -> true | _ :: _ -> false
let cons x rest = x :: rest
let hd = function x :: _ -> x | [] -> failwith "hd"
let tl = function _ :: rest -> rest | [] -> failwith "tl"
let rec skip count = function _ :: rest when count > 0 -> skip (count - 1) rest | list -> list

let nth list index =
  if index < 0 then invalid_arg "List.nth";
  match skip index list with x :: _ -> x | [] -> failwith "nth"

let nth_opt list index =
  if index < 0 then invalid_arg "List.nth";
  match skip index list with x :: _ -> Some x | [] -> None

let rec rev_append list onto = match list with [] -> onto | x :: rest -> rev_append rest (x :: onto)
let rev list = rev_append list []

let[@tail_mod_cons] rec tabulate f index count =
  if index = count then []
  else
    let x = f index in
    x :: tabulate f (index + 1) count

let init count f = if count < 0 then invalid_arg "List.init" else tabulate f 0 count
let append = ( @ )
let rec concat = function [] -> [] | list :: others -> list @ concat others
let flatten = concat

let rec equal same xs ys =
  match (xs, ys) with
  | x :: xs, y :: ys -> same x y && equal same xs ys
  | _ -> is_empty xs && is_empty ys

(* Iteration *)

let rec iter f = function
  | [] -> ()
  | x :: rest ->
      f x;
      iter f rest

let rec iter_from f index = function
  | [] -> ()
  | x :: rest ->
      f index x;
      iter_from f (index + 1) rest

let iteri f list = iter_from f 0 list

let[@tail_mod_cons] rec map f = function
  | [] -> []
  | x :: rest ->
      let y = f x in
      y :: map f rest

let[@tail_mod_cons] rec map_from f index = function
  | [] -> []
  | x :: rest ->
      let y = f index x in
      y :: map_from f (index + 1) rest

let mapi f list = map_from f 0 list
let rec map_onto f onto = function [] -> onto | x :: rest -> map_onto f (f x :: onto) rest
let rev_map f list = map_onto f [] list

let[@tail_mod_cons] rec filter_map f = function
  | [] -> []
  | x :: rest -> ( match f x with Some y -> y :: filter_map f rest | None -> filter_map f rest)

let[@tail_mod_cons] rec expand f pending list =
  match (pending, list) with
  | y :: pending, _ -> y :: expand f pending list
  | [], x :: rest -> expand f (f x) rest
  | [], [] -> []

let concat_map f list = expand f [] list

let rec thread_through f state mapped = function
  | [] -> (state, rev mapped)
  | x :: rest ->
      let state, y = f state x in
      thread_through f state (y :: mapped) rest

let fold_left_map f state list = thread_through f state [] list
let rec fold_left f state = function [] -> state | x :: rest -> fold_left f (f state x) rest

let rec fold_right f list state =
  match list with [] -> state | x :: rest -> f x (fold_right f rest state)

(* Two lists in step *)

let both_ended xs ys caller = if not (is_empty xs && is_empty ys) then invalid_arg caller

let rec iter2 f xs ys =
  match (xs, ys) with
  | x :: xs, y :: ys ->
      f x y;
      iter2 f xs ys
  | _ -> both_ended xs ys "List.iter2"

(* At every other element OCaml looks one ahead, and so may raise before it calls [f]. *)
let[@tail_mod_cons] rec map_in_step f looks_ahead xs ys =
  match (xs, ys) with
  | x :: xs, y :: ys ->
      if looks_ahead && (xs == [] || ys == []) then both_ended xs ys "List.map2";
      let z = f x y in
      z :: map_in_step f (not looks_ahead) xs ys
  | _ ->
      both_ended xs ys "List.map2";
      []

let map2 f xs ys = map_in_step f true xs ys

let rec fold_in_step f caller state xs ys =
  match (xs, ys) with
  | x :: xs, y :: ys -> fold_in_step f caller (f state x y) xs ys
  | _ ->
      both_ended xs ys caller;
      state

let fold_left2 f state xs ys = fold_in_step f "List.fold_left2" state xs ys
let rev_map2 f xs ys = fold_in_step (fun onto x y -> f x y :: onto) "List.rev_map2" [] xs ys

let rec fold_right2 f xs ys state =
  match (xs, ys) with
  | x :: xs, y :: ys -> f x y (fold_right2 f xs ys state)
  | _ ->
      both_ended xs ys "List.fold_right2";
      state

let rec for_all2 test xs ys =
  match (xs, ys) with
  | x :: xs, y :: ys -> test x y && for_all2 test xs ys
  | [], [] -> true
  | _ -> invalid_arg "List.for_all2"

let rec exists2 test xs ys =
  match (xs, ys) with
  | x :: xs, y :: ys -> test x y || exists2 test xs ys
  | [], [] -> false
  | _ -> invalid_arg "List.exists2"

(* Searching *)

let rec for_all test = function [] -> true | x :: rest -> test x && for_all test rest
let rec exists test = function [] -> false | x :: rest -> test x || exists test rest
let rec mem wanted = function [] -> false | x :: rest -> compare x wanted = 0 || mem wanted rest
let rec memq wanted = function [] -> false | x :: rest -> x == wanted || memq wanted rest

let rec find test = function
  | [] -> raise Not_found
  | x :: rest -> if test x then x else find test rest

let rec find_opt test = function
  | [] -> None
  | x :: rest -> if test x then Some x else find_opt test rest

let rec search_from f index = function
  | [] -> None
  | x :: rest -> ( match f index x with None -> search_from f (index + 1) rest | found -> found)

let find_mapi f list = search_from f 0 list
let find_map f list = search_from (fun _ x -> f x) 0 list
let find_index test list = search_from (fun index x -> if test x then Some index else None) 0 list

let[@tail_mod_cons] rec filter test = function
  | [] -> []
  | x :: rest -> if test x then x :: filter test rest else filter test rest

let find_all = filter

let[@tail_mod_cons] rec filter_from test index = function
  | [] -> []
  | x :: rest when test index x -> x :: filter_from test (index + 1) rest
  | _ :: rest -> filter_from test (index + 1) rest

let filteri test list = filter_from test 0 list

let[@tail_mod_cons] rec prefix count = function
  | x :: rest when count > 0 -> x :: prefix (count - 1) rest
  | _ -> []

let take count list = if count < 0 then invalid_arg "List.take" else prefix count list
let drop count list = if count < 0 then invalid_arg "List.drop" else skip count list

let[@tail_mod_cons] rec take_while test = function
  | x :: rest when test x -> x :: take_while test rest
  | _ -> []

let rec drop_while test = function x :: rest when test x -> drop_while test rest | list -> list

let rec deal test accepted refused = function
  | [] -> (rev accepted, rev refused)
  | x :: rest when test x -> deal test (x :: accepted) refused rest
  | x :: rest -> deal test accepted (x :: refused) rest

let partition test list = deal test [] [] list

let rec deal_sides f lefts rights = function
  | [] -> (rev lefts, rev rights)
  | x :: rest -> (
      match f x with
      | Either.Left y -> deal_sides f (y :: lefts) rights rest
      | Either.Right y -> deal_sides f lefts (y :: rights) rest)

let partition_map f list = deal_sides f [] [] list

(* Lists of pairs. [seek] and [seekq] give the suffix that starts with the key's first pair. *)

let rec seek key = function (k, _) :: rest when compare k key <> 0 -> seek key rest | list -> list
let rec seekq key = function (k, _) :: rest when k != key -> seekq key rest | list -> list
let assoc key list = match seek key list with (_, v) :: _ -> v | [] -> raise Not_found
let assq key list = match seekq key list with (_, v) :: _ -> v | [] -> raise Not_found
let assoc_opt key list = match seek key list with (_, v) :: _ -> Some v | [] -> None
let assq_opt key list = match seekq key list with (_, v) :: _ -> Some v | [] -> None
let mem_assoc key list = not (is_empty (seek key list))
let mem_assq key list = not (is_empty (seekq key list))

let[@tail_mod_cons] rec remove_first test = function
  | [] -> []
  | x :: rest -> if test x then rest else x :: remove_first test rest

let remove_assoc key list = remove_first (fun (k, _) -> compare k key = 0) list
let remove_assq key list = remove_first (fun (k, _) -> k == key) list
let split pairs = (map fst pairs, map snd pairs)

let[@tail_mod_cons] rec combine xs ys =
  match (xs, ys) with
  | x :: xs, y :: ys -> (x, y) :: combine xs ys
  | _ ->
      both_ended xs ys "List.combine";
      []

(* Sorting. Merging onto an accumulator reverses the order, so the levels of the merge sort
   alternate between rising and falling runs; a falling run is exactly the reverse of a rising one.
   [early] holds elements that came before those of [late] in the input. An order may have effects
   or be inconsistent, as with a NaN, so the comparisons are the ones that OCaml makes. *)

let[@tail_mod_cons] rec merge order early late =
  match (early, late) with
  | x :: xs, y :: ys ->
      if order x y <= 0 then x :: merge order xs late else y :: merge order early ys
  | [], rest | rest, [] -> rest

let rec merge_rising order early late onto =
  match (early, late) with
  | x :: xs, y :: ys ->
      if order x y <= 0 then merge_rising order xs late (x :: onto)
      else merge_rising order early ys (y :: onto)
  | [], rest | rest, [] -> rev_append rest onto

let rec merge_falling order early late onto =
  match (early, late) with
  | x :: xs, y :: ys ->
      if order x y > 0 then merge_falling order xs late (x :: onto)
      else merge_falling order early ys (y :: onto)
  | [], rest | rest, [] -> rev_append rest onto

(* Whether, in a run, an element leads one that came after it, given their order. *)
let[@inline] leads rising sign = sign <= 0 = rising

let rec merge_unique order rising early late onto =
  match (early, late) with
  | x :: xs, y :: ys ->
      let sign = order x y in
      if sign = 0 then merge_unique order rising xs ys (x :: onto)
      else if leads rising sign then merge_unique order rising xs late (x :: onto)
      else merge_unique order rising early ys (y :: onto)
  | [], rest | rest, [] -> rev_append rest onto

let[@inline] run_of_two order ~unique rising x y =
  let sign = order x y in
  if unique && sign = 0 then [ x ] else if leads rising sign then [ x; y ] else [ y; x ]

(* Adds [z] to the run of [x] and [y], trying from its end. *)
let add_third order ~unique rising x y z =
  let sign = order y z in
  if unique && sign = 0 then [ x; y ]
  else if leads rising sign then [ x; y; z ]
  else
    let sign = order x z in
    if unique && sign = 0 then [ x; y ]
    else if leads rising sign then [ x; z; y ]
    else [ z; x; y ]

(* Takes [count] elements, at least two, from [input] and makes a run of them. *)
let rec sort_run order ~unique rising count input =
  match !input with
  | x :: y :: rest when count = 2 ->
      input := rest;
      run_of_two order ~unique rising x y
  | x :: y :: z :: rest when count = 3 ->
      input := rest;
      let sign = order x y in
      if unique && sign = 0 then run_of_two order ~unique rising y z
      else if leads rising sign then add_third order ~unique rising x y z
      else add_third order ~unique rising y x z
  | _ ->
      let early = sort_run order ~unique (not rising) (count / 2) input in
      let late = sort_run order ~unique (not rising) (count - (count / 2)) input in
      if unique then merge_unique order (not rising) early late []
      else if rising then merge_falling order early late []
      else merge_rising order early late []

let merge_sort order ~unique = function
  | ([] | [ _ ]) as list -> list
  | list -> sort_run order ~unique true (length list) (ref list)

let stable_sort order list = merge_sort order ~unique:false list
let sort = stable_sort
let fast_sort = stable_sort
let sort_uniq order list = merge_sort order ~unique:true list

let rec compare order xs ys =
  match (xs, ys) with
  | x :: xs, y :: ys -> ( match order x y with 0 -> compare order xs ys | sign -> sign)
  | _ -> compare_lengths xs ys

(* Sequences *)

let rec to_seq list () = match list with [] -> Seq.Nil | x :: rest -> Seq.Cons (x, to_seq rest)

let[@tail_mod_cons] rec of_seq seq =
  match seq () with Seq.Nil -> [] | Seq.Cons (x, rest) -> x :: of_seq rest
