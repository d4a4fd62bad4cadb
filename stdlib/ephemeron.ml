module Raw = Obj.Ephemeron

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
  val length : 'a t -> int
  val stats : 'a t -> Hashtbl.statistics
  val add_seq : 'a t -> (key * 'a) Seq.t -> unit
  val replace_seq : 'a t -> (key * 'a) Seq.t -> unit
  val of_seq : (key * 'a) Seq.t -> 'a t
  val clean : 'a t -> unit
  val stats_alive : 'a t -> Hashtbl.statistics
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
  val length : 'a t -> int
  val stats : 'a t -> Hashtbl.statistics
  val add_seq : 'a t -> (key * 'a) Seq.t -> unit
  val replace_seq : 'a t -> (key * 'a) Seq.t -> unit
  val of_seq : (key * 'a) Seq.t -> 'a t
  val clean : 'a t -> unit
  val stats_alive : 'a t -> Hashtbl.statistics
end

(* All three kinds are raw ephemerons. Outside tables, this file handles their keys as a list. *)

let raw_make keys data =
  let e = Raw.create (List.length keys) in
  Raw.set_data e (Obj.repr data);
  List.iteri (Raw.set_key e) keys;
  e

let raw_data e : 'a option = Obj.magic (Raw.get_data e)
let raw_key e i : 'a option = Obj.magic (Raw.get_key e i)
let[@inline] key_equals equal e i key = match raw_key e i with Some k -> equal key k | None -> false

let raw_keys e =
  let rec collect i later =
    if i < 0 then Some later
    else match Raw.get_key e i with Some key -> collect (i - 1) (key :: later) | None -> None
  in
  collect (Raw.length e - 1) []

let is_alive e =
  let rec from i = i = Raw.length e || (Raw.check_key e i && from (i + 1)) in
  from 0

let has_keys e keys =
  match raw_keys e with Some stored -> List.equal ( == ) stored keys | None -> false

(* The caller may have no other use for the keys, which must live until the data is read. *)
let raw_query e keys =
  let data = if has_keys e keys then raw_data e else None in
  ignore (Sys.opaque_identity keys);
  data

let rec remove_first test = function
  | [] -> []
  | x :: rest -> if test x then rest else x :: remove_first test rest

module Raw_bucket = struct
  let make () : Raw.t list ref = ref []
  let length bucket = List.length !bucket
  let clear bucket = bucket := []
  let push bucket keys data = bucket := raw_make keys data :: !bucket
  let forget bucket keys = bucket := remove_first (fun e -> has_keys e keys) !bucket
  let search bucket keys = List.find_map (fun e -> raw_query e keys) !bucket
end

module type Key = sig
  type t

  val seeded_hash : int -> t -> int
  val make : t -> 'a -> Raw.t
  val is_key_of : t -> Raw.t -> bool
end

(* A table's bucket. The hash is kept so that the keys need not be read, which would keep them
   alive. *)
module Chain = struct
  type t = Nil | Link of { hash : int; ephemeron : Raw.t; next : t }

  let rec count total = function Nil -> total | Link link -> count (total + 1) link.next
  let length chain = count 0 chain

  let living chain =
    let rec has_dead = function
      | Nil -> false
      | Link link -> (not (is_alive link.ephemeron)) || has_dead link.next
    in
    let[@tail_mod_cons] rec filter = function
      | Nil -> Nil
      | Link { hash; ephemeron; next } ->
          if is_alive ephemeron then Link { hash; ephemeron; next = filter next } else filter next
    in
    if has_dead chain then filter chain else chain

  let rec reverse_onto reversed = function
    | Nil -> reversed
    | Link link -> reverse_onto (Link { link with next = reversed }) link.next

  let rec iter f = function
    | Nil -> ()
    | Link { hash; ephemeron; next } ->
        f hash ephemeron;
        iter f next

  let[@tail_mod_cons] rec without doomed = function
    | Nil -> Nil
    | Link { hash; ephemeron; next } as here ->
        if here == doomed then next else Link { hash; ephemeron; next = without doomed next }
end

module Table (K : Key) = struct
  open Chain

  type key = K.t
  type 'a t = { mutable size : int; mutable data : Chain.t array; seed : int; initial_size : int }

  let create ?(random = Hashtbl.is_randomized ()) wanted =
    let rec fit count =
      if count < wanted && 2 * count <= Sys.max_array_length then fit (2 * count) else count
    in
    let seed = if random then Random.State.(bits (make_self_init ())) else 0 in
    { size = 0; data = Array.make (fit 16) Nil; seed; initial_size = fit 16 }

  let empty_to count table =
    table.size <- 0;
    table.data <- Array.make count Nil

  let clear table = empty_to (Array.length table.data) table
  let reset table = empty_to table.initial_size table
  let copy table = { table with data = Array.copy table.data }
  let length table = table.size
  let index table hash = hash land (Array.length table.data - 1)
  let total buckets = Array.fold_left Chain.count 0 buckets

  let clean table =
    Array.map_inplace living table.data;
    table.size <- total table.data

  let push table hash ephemeron =
    let i = index table hash in
    table.data.(i) <- Link { hash; ephemeron; next = table.data.(i) }

  let make_room table =
    clean table;
    let old = table.data in
    if table.size >= Array.length old && 2 * Array.length old < Sys.max_array_length then begin
      table.data <- Array.make (2 * Array.length old) Nil;
      Array.iter (fun chain -> Chain.iter (push table) (reverse_onto Nil chain)) old
    end

  let add table key data =
    push table (K.seeded_hash table.seed key) (K.make key data);
    table.size <- table.size + 1;
    if table.size > 2 * Array.length table.data then make_room table

  (* The chain from the key's first link on. *)
  let rec seek hash key = function
    | Link link when link.hash <> hash || not (K.is_key_of key link.ephemeron) ->
        seek hash key link.next
    | found -> found

  (* A key that was equal may have died before its data is read. *)
  let rec first_data hash key chain =
    match seek hash key chain with
    | Nil -> None
    | Link link -> (
        match raw_data link.ephemeron with None -> first_data hash key link.next | found -> found)

  let[@tail_mod_cons] rec all_data hash key chain =
    match seek hash key chain with
    | Nil -> []
    | Link link -> (
        match raw_data link.ephemeron with
        | Some data -> data :: all_data hash key link.next
        | None -> all_data hash key link.next)

  let[@inline] search collect table key =
    let hash = K.seeded_hash table.seed key in
    collect hash key table.data.(index table hash)

  let find_opt table key = search first_data table key
  let find_all table key = search all_data table key
  let find table key = match find_opt table key with Some data -> data | None -> raise Not_found
  let mem table key = Option.is_some (find_opt table key)

  let remove table key =
    match search seek table key with
    | Nil -> ()
    | Link { hash; _ } as doomed ->
        let i = index table hash in
        table.data.(i) <- without doomed table.data.(i);
        table.size <- table.size - 1

  let replace table key data =
    remove table key;
    add table key data

  let add_seq table pairs = Seq.iter (fun (key, data) -> add table key data) pairs
  let replace_seq table pairs = Seq.iter (fun (key, data) -> replace table key data) pairs

  let of_seq pairs =
    let table = create 16 in
    replace_seq table pairs;
    table

  let measure buckets : Hashtbl.statistics =
    let lengths = Array.map Chain.length buckets in
    let max_bucket_length = Array.fold_left max 0 lengths in
    let bucket_histogram = Array.make (max_bucket_length + 1) 0 in
    Array.iter (fun n -> bucket_histogram.(n) <- bucket_histogram.(n) + 1) lengths;
    let num_bindings = total buckets and num_buckets = Array.length buckets in
    { num_bindings; num_buckets; max_bucket_length; bucket_histogram }

  let stats table = measure table.data
  let stats_alive table = measure (Array.map living table.data)
end

module Ignore_seed (H : Hashtbl.HashedType) = struct
  include H

  let seeded_hash _ key = hash key
end

module Unseeded (T : SeededS) = struct
  include T

  let create wanted = create ~random:false wanted
end

module K1 = struct
  type ('k, 'd) t = Raw.t

  let parts key = [ Obj.repr key ]

  let make key data =
    let e = Raw.create 1 in
    Raw.set_data e (Obj.repr data);
    Raw.set_key e 0 (Obj.repr key);
    e

  let query e key = raw_query e (parts key)
  let create () = Raw.create 1
  let get_key e = raw_key e 0
  let get_key_copy e = Option.map Obj.obj (Raw.get_key_copy e 0)
  let set_key e key = Raw.set_key e 0 (Obj.repr key)
  let unset_key e = Raw.unset_key e 0
  let check_key e = Raw.check_key e 0
  let blit_key source target = Raw.blit_key source 0 target 0 1
  let get_data = raw_data
  let get_data_copy e = Option.map Obj.obj (Raw.get_data_copy e)
  let set_data e data = Raw.set_data e (Obj.repr data)
  let unset_data = Raw.unset_data
  let check_data = Raw.check_data
  let blit_data = Raw.blit_data

  module MakeSeeded (H : Hashtbl.SeededHashedType) = Table (struct
    include H

    let make = make
    let is_key_of key e = key_equals H.equal e 0 key
  end)

  module Make (H : Hashtbl.HashedType) = Unseeded (MakeSeeded (Ignore_seed (H)))

  module Bucket = struct
    type ('k, 'd) t = Raw.t list ref

    include Raw_bucket

    let add bucket key data = push bucket (parts key) data
    let remove bucket key = forget bucket (parts key)
    let find bucket key = search bucket (parts key)
  end
end

module K2 = struct
  type ('k1, 'k2, 'd) t = Raw.t

  let parts first second = [ Obj.repr first; Obj.repr second ]
  let make first second data = raw_make (parts first second) data
  let query e first second = raw_query e (parts first second)

  module MakeSeeded (H1 : Hashtbl.SeededHashedType) (H2 : Hashtbl.SeededHashedType) = Table (struct
    type t = H1.t * H2.t

    let seeded_hash seed (k1, k2) = H1.seeded_hash seed k1 + (65599 * H2.seeded_hash seed k2)
    let make (k1, k2) data = make k1 k2 data
    let is_key_of (k1, k2) e = key_equals H1.equal e 0 k1 && key_equals H2.equal e 1 k2
  end)

  module Make (H1 : Hashtbl.HashedType) (H2 : Hashtbl.HashedType) =
    Unseeded (MakeSeeded (Ignore_seed (H1)) (Ignore_seed (H2)))

  module Bucket = struct
    type ('k1, 'k2, 'd) t = Raw.t list ref

    include Raw_bucket

    let add bucket first second data = push bucket (parts first second) data
    let remove bucket first second = forget bucket (parts first second)
    let find bucket first second = search bucket (parts first second)
  end
end

module Kn = struct
  type ('k, 'd) t = Raw.t

  let parts keys = List.map Obj.repr (Array.to_list keys)
  let make keys data = raw_make (parts keys) data
  let query e keys = raw_query e (parts keys)

  module MakeSeeded (H : Hashtbl.SeededHashedType) = Table (struct
    type t = H.t array

    let seeded_hash seed = Array.fold_left (fun sum key -> (65599 * sum) + H.seeded_hash seed key) 0
    let make = make

    let is_key_of keys e =
      let rec from i = i = Raw.length e || (key_equals H.equal e i keys.(i) && from (i + 1)) in
      Array.length keys = Raw.length e && from 0
  end)

  module Make (H : Hashtbl.HashedType) = Unseeded (MakeSeeded (Ignore_seed (H)))

  module Bucket = struct
    type ('k, 'd) t = Raw.t list ref

    include Raw_bucket

    let add bucket keys data = push bucket (parts keys) data
    let remove bucket keys = forget bucket (parts keys)
    let find bucket keys = search bucket (parts keys)
  end
end
