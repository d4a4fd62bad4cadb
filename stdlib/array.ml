type 'a t = 'a array

external length : 'a array -> int = "%array_length"
external get : 'a array -> int -> 'a = "%array_safe_get"
external set : 'a array -> int -> 'a -> unit = "%array_safe_set"
external make : int -> 'a -> 'a array = "caml_array_make"
external create_float : int -> float array = "caml_array_create_float"
external unsafe_get : 'a array -> int -> 'a = "%array_unsafe_get"
external unsafe_set : 'a array -> int -> 'a -> unit = "%array_unsafe_set"
external append_both : 'a array -> 'a array -> 'a array = "caml_array_append"
external concat : 'a array list -> 'a array = "caml_array_concat"
external unsafe_sub : 'a array -> int -> int -> 'a array = "caml_array_sub"
external unsafe_fill : 'a array -> int -> int -> 'a -> unit = "caml_array_fill"
external unsafe_blit : 'a array -> int -> 'a array -> int -> int -> unit = "caml_array_blit"

module Floatarray = struct
  external create : int -> floatarray = "caml_floatarray_create"
  external length : floatarray -> int = "%floatarray_length"
  external get : floatarray -> int -> float = "%floatarray_safe_get"
  external set : floatarray -> int -> float -> unit = "%floatarray_safe_set"
  external unsafe_get : floatarray -> int -> float = "%floatarray_unsafe_get"
  external unsafe_set : floatarray -> int -> float -> unit = "%floatarray_unsafe_set"
end

let is_slice a pos len = pos >= 0 && len >= 0 && pos <= length a - len

(* The first element comes first, since it decides whether the array is one of floats. *)
let[@inline] tabulate count f =
  if count = 0 then [||]
  else begin
    let a = make count (f 0) in
    for i = 1 to count - 1 do
      unsafe_set a i (f i)
    done;
    a
  end

let init count f = if count < 0 then invalid_arg "Array.init" else tabulate count f

let make_matrix rows columns x =
  if columns < 0 then invalid_arg "Array.make_matrix";
  let matrix = make rows [||] in
  for i = 0 to rows - 1 do
    unsafe_set matrix i (make columns x)
  done;
  matrix

let init_matrix rows columns f =
  if columns < 0 then invalid_arg "Array.init_matrix";
  let matrix = make rows [||] in
  for i = 0 to rows - 1 do
    unsafe_set matrix i (tabulate columns (fun j -> f i j))
  done;
  matrix

let copy a = if length a = 0 then [||] else unsafe_sub a 0 (length a)

let append front back =
  if length front = 0 then copy back
  else if length back = 0 then copy front
  else append_both front back

let sub a pos len = if is_slice a pos len then unsafe_sub a pos len else invalid_arg "Array.sub"

let fill a pos len x =
  if is_slice a pos len then unsafe_fill a pos len x else invalid_arg "Array.fill"

let blit source from target into len =
  if is_slice source from len && is_slice target into len then
    unsafe_blit source from target into len
  else invalid_arg "Array.blit"

(* Iteration *)

let iteri f a =
  for i = 0 to length a - 1 do
    f i (unsafe_get a i)
  done

let iter f a =
  for i = 0 to length a - 1 do
    f (unsafe_get a i)
  done

let map f a = tabulate (length a) (fun i -> f (unsafe_get a i))
let mapi f a = tabulate (length a) (fun i -> f i (unsafe_get a i))
let map_inplace f a = iteri (fun i x -> unsafe_set a i (f x)) a
let mapi_inplace f a = iteri (fun i x -> unsafe_set a i (f i x)) a

let fold_left f initial a =
  let state = ref initial in
  for i = 0 to length a - 1 do
    state := f !state (unsafe_get a i)
  done;
  !state

let fold_right f a initial =
  let state = ref initial in
  for i = length a - 1 downto 0 do
    state := f (unsafe_get a i) !state
  done;
  !state

let fold_left_map f initial a =
  let state = ref initial in
  let step x =
    let next, y = f !state x in
    state := next;
    y
  in
  let mapped = map step a in
  (!state, mapped)

let to_list a = fold_right (fun x rest -> x :: rest) a []
let rec list_length total = function [] -> total | _ :: rest -> list_length (total + 1) rest

let rec store_list a i step = function
  | [] -> a
  | x :: rest ->
      unsafe_set a i x;
      store_list a (i + step) step rest

let of_list = function [] -> [||] | x :: rest -> store_list (make (list_length 1 rest) x) 1 1 rest
let same_length a b message = if length a <> length b then invalid_arg message

let iter2 f a b =
  same_length a b "Array.iter2: arrays must have the same length";
  iteri (fun i x -> f x (unsafe_get b i)) a

let map2 f a b =
  same_length a b "Array.map2: arrays must have the same length";
  tabulate (length a) (fun i -> f (unsafe_get a i) (unsafe_get b i))

(* Searching *)

(* The first index from [i] that passes [test], or [stop]. *)
let rec first_index test i stop = if i = stop || test i then i else first_index test (i + 1) stop
let some_index a test = first_index test 0 (length a) < length a
let exists test a = some_index a (fun i -> test (unsafe_get a i))
let for_all test a = not (some_index a (fun i -> not (test (unsafe_get a i))))
let mem wanted a = some_index a (fun i -> compare (unsafe_get a i) wanted = 0)
let memq wanted a = some_index a (fun i -> unsafe_get a i == wanted)

let exists2 test a b =
  same_length a b "Array.exists2";
  some_index a (fun i -> test (unsafe_get a i) (unsafe_get b i))

let for_all2 test a b =
  same_length a b "Array.for_all2";
  not (some_index a (fun i -> not (test (unsafe_get a i) (unsafe_get b i))))

let rec search_from f a i =
  if i = length a then None
  else match f i (unsafe_get a i) with None -> search_from f a (i + 1) | found -> found

let find_mapi f a = search_from f a 0
let find_map f a = search_from (fun _ x -> f x) a 0
let find_opt test a = search_from (fun _ x -> if test x then Some x else None) a 0
let find_index test a = search_from (fun i x -> if test x then Some i else None) a 0
let split pairs = (map fst pairs, map snd pairs)

let combine a b =
  same_length a b "Array.combine";
  tabulate (length a) (fun i -> (unsafe_get a i, unsafe_get b i))

(* Heap sort. Programs can see where equal elements end up, so the heap is ternary and sifts
   bottom-up, as in OCaml. The children of [i] are [3i + 1] to [3i + 3]. *)

(* The first of the greatest children of the node whose children start at [first], below [size]. *)
let[@inline] greatest_child order a first size =
  let best =
    if first + 1 < size && order (unsafe_get a first) (unsafe_get a (first + 1)) < 0 then first + 1
    else first
  in
  if first + 2 < size && order (unsafe_get a best) (unsafe_get a (first + 2)) < 0 then first + 2
  else best

let rec sink order a hole x =
  let first = (3 * hole) + 1 in
  let child = if first < length a then greatest_child order a first (length a) else hole in
  if child > hole && order (unsafe_get a child) x > 0 then begin
    unsafe_set a hole (unsafe_get a child);
    sink order a child x
  end
  else unsafe_set a hole x

let rec hole_to_leaf order a hole size =
  let first = (3 * hole) + 1 in
  if first >= size then hole
  else begin
    let child = greatest_child order a first size in
    unsafe_set a hole (unsafe_get a child);
    hole_to_leaf order a child size
  end

let rec rise order a hole x =
  let parent = (hole - 1) / 3 in
  if hole > 0 && order (unsafe_get a parent) x < 0 then begin
    unsafe_set a hole (unsafe_get a parent);
    rise order a parent x
  end
  else unsafe_set a hole x

let sort order a =
  for i = ((length a + 1) / 3) - 1 downto 0 do
    sink order a i (unsafe_get a i)
  done;
  for size = length a - 1 downto 1 do
    let displaced = unsafe_get a size in
    unsafe_set a size (unsafe_get a 0);
    rise order a (hole_to_leaf order a 0 size) displaced
  done

(* Merge sort. It makes the comparisons that OCaml's does, as List's does. *)

let insertion_limit = 5

(* Inserts [x] into the sorted elements of [a] from [start] up to [hole]. *)
let rec insert order a start hole x =
  if hole > start && order (unsafe_get a (hole - 1)) x > 0 then begin
    unsafe_set a hole (unsafe_get a (hole - 1));
    insert order a start (hole - 1) x
  end
  else unsafe_set a hole x

let move source from target into len =
  if len > 8 then unsafe_blit source from target into len
  else
    for k = 0 to len - 1 do
      unsafe_set target (into + k) (unsafe_get source (from + k))
    done

(* Merges two runs into [target], whose end already holds the late one: what is left of it when the
   early run ends is in its place. *)
let merge order early from early_stop target into late_start stop =
  let i = ref from and j = ref late_start and k = ref into in
  while !i < early_stop && !j < stop do
    let x = unsafe_get early !i and y = unsafe_get target !j in
    if order x y <= 0 then begin
      unsafe_set target !k x;
      incr i
    end
    else begin
      unsafe_set target !k y;
      incr j
    end;
    incr k
  done;
  move early !i target !k (early_stop - !i)

(* Sorts a slice of [source] into a disjoint slice of [target], using the first as scratch space. *)
let rec sort_into order source from target into len =
  if len <= insertion_limit then
    for k = 0 to len - 1 do
      insert order target into (into + k) (unsafe_get source (from + k))
    done
  else begin
    let half = len / 2 in
    let middle = from + half in
    sort_into order source middle target (into + half) (len - half);
    sort_into order source from source middle half;
    merge order source middle (middle + half) target into (into + half) (into + len)
  end

let stable_sort order a =
  let len = length a in
  if len <= insertion_limit then
    for k = 1 to len - 1 do
      insert order a 0 k (unsafe_get a k)
    done
  else begin
    let half = len / 2 in
    let scratch = make (len - half) (unsafe_get a 0) in
    sort_into order a half scratch 0 (len - half);
    move scratch 0 a half (len - half);
    sort_into order a 0 scratch 0 half;
    merge order scratch 0 half a 0 half len
  end

let fast_sort = stable_sort

let shuffle ~rand a =
  for last = length a - 1 downto 1 do
    let chosen = rand (last + 1) in
    if chosen < 0 || chosen > last then
      invalid_arg
        ("Array.shuffle: 'rand " ^ string_of_int (last + 1) ^ "' returned " ^ string_of_int chosen
       ^ ", out of expected range [0; " ^ string_of_int last ^ "]");
    let x = unsafe_get a chosen in
    unsafe_set a chosen (unsafe_get a last);
    unsafe_set a last x
  done

(* Sequences *)

let rec seq_from read a i () =
  if i < length a then Seq.Cons (read i (unsafe_get a i), seq_from read a (i + 1)) else Seq.Nil

let to_seq a = seq_from (fun _ x -> x) a 0
let to_seqi a = seq_from (fun i x -> (i, x)) a 0

let of_seq seq =
  match Seq.fold_left (fun earlier x -> x :: earlier) [] seq with
  | [] -> [||]
  | last :: earlier ->
      let count = list_length 1 earlier in
      store_list (make count last) (count - 2) (-1) earlier
