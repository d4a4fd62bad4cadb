(* Elements are stored under a type that is not [float], so the storage is never a flat float array. *)
type cell = exn

(* Unused cells hold [vacant], which keeps nothing alive. Each read tests for it, since a data race
   can leave such a cell among the elements. Marshal gives it a new identity. So, as in OCaml, an
   array differs from such a copy. *)
type !'a t = { mutable length : int; mutable cells : cell array; vacant : cell }

exception Vacant

external to_cell : 'a -> cell = "%identity"
external of_cell : cell -> 'a = "%identity"

let fail caller problem = invalid_arg ("Dynarray." ^ caller ^ ": " ^ problem)

let check_size caller what n =
  if n < 0 then fail caller ("negative " ^ what ^ " " ^ string_of_int n ^ " requested")

let[@inline never] out_of_bounds caller a i =
  let bounds = if a.length = 0 then "empty dynarray" else "0.." ^ string_of_int (a.length - 1) in
  fail caller ("index " ^ string_of_int i ^ " out of bounds (" ^ bounds ^ ")")

let[@inline never] resized caller before after =
  fail caller
    ("a length change from " ^ string_of_int before ^ " to " ^ string_of_int after
   ^ " occurred during iteration")

let[@inline never] missing i =
  invalid_arg ("Dynarray: missing element at position " ^ string_of_int i ^ ", after a data race")

let[@inline] check_length caller a before =
  if a.length <> before then resized caller before a.length

let create () = { length = 0; cells = [||]; vacant = Vacant }
let length a = a.length
let is_empty a = a.length = 0
let capacity a = Array.length a.cells

let[@inline] read (a : 'a t) i : 'a =
  let cell = a.cells.(i) in
  if cell == a.vacant then missing i else of_cell cell

let[@inline] write (a : 'a t) i (x : 'a) = a.cells.(i) <- to_cell x

let get a i =
  let cell = a.cells.(i) in
  if i < a.length && cell != a.vacant then of_cell cell else out_of_bounds "get" a i

let set a i x = if i >= 0 && i < a.length then write a i x else out_of_bounds "set" a i
let find_last a = if is_empty a then None else Some (read a (a.length - 1))
let get_last a = if is_empty a then fail "get_last" "empty array" else read a (a.length - 1)
let copy a = { length = a.length; cells = Array.sub a.cells 0 a.length; vacant = a.vacant }

let tabulate length f =
  let a = { length; cells = Array.make length Vacant; vacant = Vacant } in
  for i = 0 to length - 1 do
    write a i (f i)
  done;
  a

let init length f =
  check_size "init" "length" length;
  tabulate length f

let make length x =
  check_size "make" "length" length;
  tabulate length (fun _ -> x)

(* Capacity *)

let reallocate a size =
  let cells = Array.make size a.vacant in
  a.length <- min a.length size;
  Array.blit a.cells 0 cells 0 a.length;
  a.cells <- cells

let ensure_capacity a wanted =
  check_size "ensure_capacity" "capacity" wanted;
  let size = capacity a in
  if wanted > Sys.max_array_length then
    fail "ensure_capacity"
      ("cannot grow to requested length " ^ string_of_int wanted ^ " (max_array_length is "
      ^ string_of_int Sys.max_array_length ^ ")");
  let grown = if size <= 512 then 2 * size else size + (size / 2) in
  if wanted > size then reallocate a (max wanted (min (max 8 grown) Sys.max_array_length))

let ensure_extra_capacity a extra = ensure_capacity a (a.length + extra)

let set_capacity a size =
  check_size "set_capacity" "capacity" size;
  if size <> capacity a then reallocate a size

let fit_capacity a = set_capacity a a.length
let reset a = reallocate a 0

(* Growing and shrinking *)

let add_last a x =
  if a.length = capacity a then ensure_extra_capacity a 1;
  write a a.length x;
  a.length <- a.length + 1

let append_iter a iter collection = iter (fun x -> add_last a x) collection
let append_list a list = append_iter a List.iter list
let append_seq a seq = append_iter a Seq.iter seq

let append_array a array =
  ensure_extra_capacity a (Array.length array);
  append_iter a Array.iter array

let blit ~src ~src_pos ~dst ~dst_pos ~len =
  let refuse side pos (a : _ t) =
    fail "blit"
      ("invalid " ^ side ^ " region (" ^ string_of_int pos ^ ".." ^ string_of_int (pos + len)
     ^ ") in " ^ side ^ " dynarray of length " ^ string_of_int a.length)
  in
  if len < 0 then fail "blit" ("invalid blit length (" ^ string_of_int len ^ ")");
  if src_pos < 0 || src_pos > src.length - len then refuse "source" src_pos src;
  if dst_pos < 0 || dst_pos > dst.length then refuse "target" dst_pos dst;
  ensure_capacity dst (dst_pos + len);
  Array.blit src.cells src_pos dst.cells dst_pos len;
  dst.length <- max dst.length (dst_pos + len)

let append a other =
  let len = other.length in
  blit ~src:other ~src_pos:0 ~dst:a ~dst_pos:a.length ~len;
  check_length "append" other len

let pop_last a =
  if is_empty a then raise Not_found;
  let last = a.length - 1 in
  let x = read a last in
  a.length <- last;
  a.cells.(last) <- a.vacant;
  x

let pop_last_opt a = if is_empty a then None else Some (pop_last a)
let remove_last a = if not (is_empty a) then ignore (pop_last a)

let truncate a length =
  check_size "truncate" "length" length;
  if length < a.length then begin
    Array.fill a.cells length (a.length - length) a.vacant;
    a.length <- length
  end

let clear a = truncate a 0

(* Iteration. The length is checked before each read. *)

let[@inline] steady caller a length i =
  if i >= a.length then resized caller length a.length;
  read a i

let[@inline] fold caller f initial a =
  let length = a.length and state = ref initial in
  for i = 0 to length - 1 do
    state := f !state i (steady caller a length i)
  done;
  check_length caller a length;
  !state

let fold_left f initial a = fold "fold_left" (fun state _ x -> f state x) initial a
let iter f a = fold "iter" (fun () _ x -> f x) () a
let iteri f a = fold "iteri" (fun () i x -> f i x) () a

let fold_right f a initial =
  let length = a.length in
  let step state i _ = f (steady "fold_right" a length (length - 1 - i)) state in
  fold "fold_right" step initial a

let transform caller f a =
  let result = { length = a.length; cells = Array.make a.length Vacant; vacant = Vacant } in
  fold caller (fun () i x -> write result i (f i x)) () a;
  result

let map f a = transform "map" (fun _ x -> f x) a
let mapi f a = transform "mapi" f a

let select caller f a =
  let result = create () in
  fold caller (fun () _ x -> Option.iter (add_last result) (f x)) () a;
  result

let filter_map f a = select "filter_map" f a
let filter test a = select "filter" (fun x -> if test x then Some x else None) a

let search caller f a =
  let length = a.length in
  let rec from i =
    if i = length then None
    else match f i (steady caller a length i) with None -> from (i + 1) | found -> found
  in
  let found = from 0 in
  check_length caller a length;
  found

let any caller test a =
  Option.is_some (search caller (fun _ x -> if test x then Some () else None) a)

let exists test a = any "exists" test a
let for_all test a = not (any "for_all" (fun x -> not (test x)) a)
let mem wanted a = any "mem" (fun x -> compare x wanted = 0) a
let memq wanted a = any "memq" (fun x -> x == wanted) a
let find_mapi f a = search "find_mapi" f a
let find_map f a = search "find_map" (fun _ x -> f x) a
let find_opt test a = search "find_opt" (fun _ x -> if test x then Some x else None) a
let find_index test a = search "find_index" (fun i x -> if test x then Some i else None) a

let compare_as caller order a b =
  let length = b.length in
  let differs i x = match order x (steady caller b length i) with 0 -> None | sign -> Some sign in
  let sign = if a.length <> length then Some (a.length - length) else search caller differs a in
  check_length caller b length;
  Option.value sign ~default:0

let compare order a b = compare_as "compare" order a b
let equal same a b = compare_as "equal" (fun x y -> if same x y then 0 else 1) a b = 0

(* Conversions *)

let of_array array = tabulate (Array.length array) (fun i -> array.(i))
let of_list list = of_array (Array.of_list list)
let to_array a = Array.init a.length (fun i -> read a i)
let to_list a = fold_right List.cons a []

let of_seq seq =
  let a = create () in
  append_seq a seq;
  a

let rec walk check a i step () =
  check ();
  if i >= a.length && step < 0 then walk check a (a.length - 1) step ()
  else if i < 0 || i >= a.length then Seq.Nil
  else Seq.Cons (read a i, walk check a (i + step) step)

let unchanged caller a =
  let length = a.length in
  fun () -> check_length caller a length

let to_seq a = walk (unchanged "to_seq" a) a 0 1
let to_seq_rev a = walk (unchanged "to_seq_rev" a) a (a.length - 1) (-1)
let to_seq_reentrant a = walk ignore a 0 1
let to_seq_rev_reentrant a = walk ignore a (a.length - 1) (-1)
