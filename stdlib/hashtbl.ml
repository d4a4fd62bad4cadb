(* Separate chaining in an array whose length is a power of two. The layout and the order within
   buckets are OCaml's, so that marshalled tables and the order of iteration agree with it. *)

type ('a, 'b) bucketlist =
  | Empty
  | Cons of { mutable key : 'a; mutable data : 'b; mutable next : ('a, 'b) bucketlist }
[@@cria.container table]

(* [initial_size] is negated during an iteration, when growing must not relink the cells. *)
type ('a, 'b) t = {
  mutable size : int;
  mutable data : ('a, 'b) bucketlist array;
  seed : int;
  mutable initial_size : int;
}
[@@cria.container table]

type statistics = {
  num_bindings : int;
  num_buckets : int;
  max_bucket_length : int;
  bucket_histogram : int array;
}

external seeded_hash_param : int -> int -> int -> 'a -> int = "caml_hash" [@@noalloc]
external system_entropy : unit -> int array = "caml_sys_random_seed"

let hash_param meaningful total v = seeded_hash_param meaningful total 0 v
let seeded_hash seed v = seeded_hash_param 10 100 seed v
let hash v = seeded_hash 0 v

(* Randomisation *)

let randomized =
  let asks settings = String.contains settings 'R' in
  match Sys.getenv_opt "OCAMLRUNPARAM" with
  | Some settings -> ref (asks settings)
  | None -> ref (match Sys.getenv_opt "CAMLRUNPARAM" with Some text -> asks text | None -> false)

let randomize () = randomized := true
let is_randomized () = !randomized
let fresh_seed () = hash_param 100 100 (system_entropy ())

(* What does not depend on the keys *)

let rec bucket_count count wanted =
  if count < wanted && 2 * count <= Sys.max_array_length then bucket_count (2 * count) wanted
  else count

let with_seed seed wanted =
  let count = bucket_count 16 wanted in
  { size = 0; data = Array.make count Empty; seed; initial_size = count }

let create ?(random = !randomized) wanted = with_seed (if random then fresh_seed () else 0) wanted
let length table = table.size

let clear table =
  if table.size <> 0 then Array.fill table.data 0 (Array.length table.data) Empty;
  table.size <- 0

let reset table =
  let count = abs table.initial_size in
  if count <> Array.length table.data then begin
    table.data <- Array.make count Empty;
    table.size <- 0
  end
  else clear table

let[@tail_mod_cons] rec copy_bucket = function
  | Empty -> Empty
  | Cons { key; data; next } -> Cons { key; data; next = copy_bucket next }

let copy table = { table with data = Array.map copy_bucket table.data }

(* The last cell moves first, so that pushing each on the front keeps their order. *)
let rec move_cells hash_of target = function
  | Empty -> ()
  | Cons cell as bucket ->
      move_cells hash_of target cell.next;
      let i = hash_of cell.key land (Array.length target - 1) in
      cell.next <- Array.unsafe_get target i;
      Array.unsafe_set target i bucket

let rehash hash_of ~keep_source source target =
  for i = Array.length source - 1 downto 0 do
    let bucket = Array.unsafe_get source i in
    move_cells hash_of target (if keep_source then copy_bucket bucket else bucket)
  done

let grow hash_of table =
  let old = table.data in
  if 2 * Array.length old < Sys.max_array_length then begin
    table.data <- Array.make (2 * Array.length old) Empty;
    rehash hash_of ~keep_source:(table.initial_size < 0) old table.data
  end

let[@inline] index table hash = hash land (Array.length table.data - 1)

let[@inline] bucket table hash =
  let buckets = table.data in
  Array.unsafe_get buckets (hash land (Array.length buckets - 1))

(* Adds a binding, and tells whether the table should now grow. *)
let[@inline] push table hash key data =
  let buckets = table.data in
  let i = hash land (Array.length buckets - 1) in
  Array.unsafe_set buckets i (Cons { key; data; next = Array.unsafe_get buckets i });
  table.size <- table.size + 1;
  table.size > 2 * Array.length buckets

let rec unlink_after doomed successor = function
  | Empty -> ()
  | Cons cell ->
      if cell.next == doomed then cell.next <- successor
      else unlink_after doomed successor cell.next

let unlink table i = function
  | Empty -> ()
  | Cons { next; _ } as doomed ->
      table.size <- table.size - 1;
      if table.data.(i) == doomed then table.data.(i) <- next
      else unlink_after doomed next table.data.(i)

let[@inline] traversing table walk =
  let outermost = table.initial_size > 0 in
  let leave () = if outermost then table.initial_size <- abs table.initial_size in
  if outermost then table.initial_size <- -table.initial_size;
  match walk table.data with
  | outcome ->
      leave ();
      outcome
  | exception exn ->
      leave ();
      raise exn

let rec fold_bucket f bucket state =
  match bucket with
  | Empty -> state
  | Cons { key; data; next } -> fold_bucket f next (f key data state)

let fold f table initial =
  traversing table (Array.fold_left (fun state bucket -> fold_bucket f bucket state) initial)

let iter f table = fold (fun key data () -> f key data) table ()

let rec filter_bucket f table i previous = function
  | Empty -> ()
  | Cons cell as current -> (
      match f cell.key cell.data with
      | Some data ->
          cell.data <- data;
          filter_bucket f table i current cell.next
      | None ->
          table.size <- table.size - 1;
          (match previous with
          | Empty -> table.data.(i) <- cell.next
          | Cons kept -> kept.next <- cell.next);
          filter_bucket f table i previous cell.next)

let filter_map_inplace f table =
  traversing table (Array.iteri (fun i bucket -> filter_bucket f table i Empty bucket))

let stats table =
  let lengths = Array.map (fun bucket -> fold_bucket (fun _ _ n -> n + 1) bucket 0) table.data in
  let max_bucket_length = Array.fold_left max 0 lengths in
  let bucket_histogram = Array.make (max_bucket_length + 1) 0 in
  Array.iter (fun n -> bucket_histogram.(n) <- bucket_histogram.(n) + 1) lengths;
  let num_buckets = Array.length lengths in
  { num_bindings = table.size; num_buckets; max_bucket_length; bucket_histogram }

let rec seq_from read buckets i bucket () =
  match bucket with
  | Cons { key; data; next } -> Seq.Cons (read key data, seq_from read buckets i next)
  | Empty ->
      if i < Array.length buckets then seq_from read buckets (i + 1) buckets.(i) () else Seq.Nil

let to_seq table = seq_from (fun key data -> (key, data)) table.data 0 Empty
let to_seq_keys table = seq_from (fun key _ -> key) table.data 0 Empty
let to_seq_values table = seq_from (fun _ data -> data) table.data 0 Empty
let[@inline] value_opt = function Cons cell -> Some cell.data | Empty -> None

let[@tail_mod_cons] rec values seek key bucket =
  match seek key bucket with Empty -> [] | Cons { data; next; _ } -> data :: values seek key next

(* Tables with their own equality *)

module type HashedType = sig
  type t
  val equal : t -> t -> bool
  val hash : t -> int
end

module type S = sig
  type key
  type !'a t
  val create : int -> 'a t
  val clear : 'a t -> unit
  val reset : 'a t -> unit
  val copy : 'a t -> 'a t
  val add : 'a t -> key -> 'a -> unit
  val remove : 'a t -> key -> unit
  val find : 'a t -> key -> 'a
  val find_opt : 'a t -> key -> 'a option
  val find_all : 'a t -> key -> 'a list
  val replace : 'a t -> key -> 'a -> unit
  val mem : 'a t -> key -> bool
  val iter : (key -> 'a -> unit) -> 'a t -> unit
  val filter_map_inplace : (key -> 'a -> 'a option) -> 'a t -> unit
  val fold : (key -> 'a -> 'acc -> 'acc) -> 'a t -> 'acc -> 'acc
  val length : 'a t -> int
  val stats : 'a t -> statistics
  val to_seq : 'a t -> (key * 'a) Seq.t
  val to_seq_keys : 'a t -> key Seq.t
  val to_seq_values : 'a t -> 'a Seq.t
  val add_seq : 'a t -> (key * 'a) Seq.t -> unit
  val replace_seq : 'a t -> (key * 'a) Seq.t -> unit
  val of_seq : (key * 'a) Seq.t -> 'a t
end

module type SeededHashedType = sig
  type t
  val equal : t -> t -> bool
  val seeded_hash : int -> t -> int
end

module type SeededS = sig
  type key
  type !'a t
  val create : ?random:bool -> int -> 'a t
  val clear : 'a t -> unit
  val reset : 'a t -> unit
  val copy : 'a t -> 'a t
  val add : 'a t -> key -> 'a -> unit
  val remove : 'a t -> key -> unit
  val find : 'a t -> key -> 'a
  val find_opt : 'a t -> key -> 'a option
  val find_all : 'a t -> key -> 'a list
  val replace : 'a t -> key -> 'a -> unit
  val mem : 'a t -> key -> bool
  val iter : (key -> 'a -> unit) -> 'a t -> unit
  val filter_map_inplace : (key -> 'a -> 'a option) -> 'a t -> unit
  val fold : (key -> 'a -> 'acc -> 'acc) -> 'a t -> 'acc -> 'acc
  val length : 'a t -> int
  val stats : 'a t -> statistics
  val to_seq : 'a t -> (key * 'a) Seq.t
  val to_seq_keys : 'a t -> key Seq.t
  val to_seq_values : 'a t -> 'a Seq.t
  val add_seq : 'a t -> (key * 'a) Seq.t -> unit
  val replace_seq : 'a t -> (key * 'a) Seq.t -> unit
  val of_seq : (key * 'a) Seq.t -> 'a t
end

module MakeSeeded (H : SeededHashedType) = struct
  type key = H.t
  type nonrec 'a t = (key, 'a) t

  let hash_in table key = H.seeded_hash table.seed key

  let rec seek key = function
    | Cons cell when not (H.equal key cell.key) -> seek key cell.next
    | found -> found

  let lookup table key = seek key (bucket table (hash_in table key))
  let find table key = match lookup table key with Cons cell -> cell.data | Empty -> raise Not_found
  let find_opt table key = value_opt (lookup table key)
  let mem table key = lookup table key != Empty
  let find_all table key = values seek key (bucket table (hash_in table key))
  let insert table hash key data = if push table hash key data then grow (hash_in table) table
  let add table key data = insert table (hash_in table key) key data

  let replace table key data =
    let hash = hash_in table key in
    match seek key (bucket table hash) with
    | Empty -> insert table hash key data
    | Cons cell ->
        if cell.key != key then cell.key <- key;
        cell.data <- data

  let remove table key =
    let i = index table (hash_in table key) in
    unlink table i (seek key table.data.(i))

  let add_seq table pairs = Seq.iter (fun (key, data) -> add table key data) pairs
  let replace_seq table pairs = Seq.iter (fun (key, data) -> replace table key data) pairs

  let of_seq pairs =
    let table = create 16 in
    replace_seq table pairs;
    table

  let create = create
  and clear = clear
  and reset = reset
  and copy = copy
  and length = length
  and stats = stats
  and iter = iter
  and fold = fold
  and filter_map_inplace = filter_map_inplace
  and to_seq = to_seq
  and to_seq_keys = to_seq_keys
  and to_seq_values = to_seq_values
end

module Make (H : HashedType) = struct
  include MakeSeeded (struct
    include H

    let seeded_hash _ key = hash key
  end)

  let create wanted = with_seed 0 wanted
end

(* Tables with structural equality. This repeats the functor, which cannot be polymorphic in the
   key, so that the optimiser sees [compare] and the hash at the key's type. *)

external field_count : ('a, 'b) t -> int = "%obj_size"

(* A table that OCaml 3 marshalled has only the first two fields, and another hash function. *)
let[@inline] is_current table = field_count table >= 4

let[@inline] hash_in table key =
  if is_current table then seeded_hash table.seed key
  else invalid_arg "Hashtbl: unsupported hash table format"

let rec seek key = function
  | Cons cell when compare key cell.key <> 0 -> seek key cell.next
  | found -> found

let[@inline] lookup table key = seek key (bucket table (hash_in table key))
let find table key = match lookup table key with Cons cell -> cell.data | Empty -> raise Not_found
let find_opt table key = value_opt (lookup table key)
let mem table key = lookup table key != Empty
let find_all table key = values seek key (bucket table (hash_in table key))

let[@inline] insert table hash key data =
  if push table hash key data then grow (fun key -> hash_in table key) table

let add table key data = insert table (hash_in table key) key data

let replace table key data =
  let hash = hash_in table key in
  match seek key (bucket table hash) with
  | Empty -> insert table hash key data
  | Cons cell ->
      if cell.key != key then cell.key <- key;
      cell.data <- data

let remove table key =
  let i = index table (hash_in table key) in
  unlink table i (seek key table.data.(i))

let add_seq table pairs = Seq.iter (fun (key, data) -> add table key data) pairs
let replace_seq table pairs = Seq.iter (fun (key, data) -> replace table key data) pairs

let of_seq pairs =
  let table = create 16 in
  replace_seq table pairs;
  table

let rebuild ?(random = !randomized) table =
  let seed = if random then fresh_seed () else if is_current table then table.seed else 0 in
  let fresh = with_seed seed (Array.length table.data) in
  rehash (hash_in fresh) ~keep_source:true table.data fresh.data;
  fresh.size <- table.size;
  if is_current table then fresh.initial_size <- abs table.initial_size;
  fresh
