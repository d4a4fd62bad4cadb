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

(* All three kinds are raw ephemerons, whose keys this file handles as a list. *)

let raw_make keys data =
  let e = Raw.create (List.length keys) in
  Raw.set_data e (Obj.repr data);
  List.iteri (Raw.set_key e) keys;
  e

let raw_data e = Option.map Obj.obj (Raw.get_data e)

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
  include Hashtbl.SeededHashedType

  val to_parts : t -> Obj.t list
  val of_parts : Obj.t list -> t
end

module Table (K : Key) = struct
  type key = K.t

  (* The hash is kept so that the keys need not be read, which would keep them alive. *)
  type 'a entry = { hash : int; ephemeron : Raw.t }

  type 'a t = {
    mutable size : int;
    mutable data : 'a entry list array;
    seed : int;
    initial_size : int;
  }

  let create ?(random = Hashtbl.is_randomized ()) wanted =
    let rec fit count =
      if count < wanted && 2 * count <= Sys.max_array_length then fit (2 * count) else count
    in
    let seed = if random then Random.State.(bits (make_self_init ())) else 0 in
    { size = 0; data = Array.make (fit 16) []; seed; initial_size = fit 16 }

  let empty_to count table =
    table.size <- 0;
    table.data <- Array.make count []

  let clear table = empty_to (Array.length table.data) table
  let reset table = empty_to table.initial_size table
  let copy table = { table with data = Array.copy table.data }
  let length table = table.size
  let index table hash = hash land (Array.length table.data - 1)
  let living entries = List.filter (fun entry -> is_alive entry.ephemeron) entries
  let total buckets = Array.fold_left (fun sum entries -> sum + List.length entries) 0 buckets

  let clean table =
    Array.map_inplace living table.data;
    table.size <- total table.data

  let push table entry =
    let i = index table entry.hash in
    table.data.(i) <- entry :: table.data.(i)

  let make_room table =
    clean table;
    let old = table.data in
    if table.size >= Array.length old && 2 * Array.length old < Sys.max_array_length then begin
      table.data <- Array.make (2 * Array.length old) [];
      Array.iter (fun entries -> List.iter (push table) (List.rev entries)) old
    end

  let add table key data =
    push table { hash = K.seeded_hash table.seed key; ephemeron = raw_make (K.to_parts key) data };
    table.size <- table.size + 1;
    if table.size > 2 * Array.length table.data then make_room table

  (* The index of a key's bucket, and the test for its entries. *)
  let probe table key =
    let hash = K.seeded_hash table.seed key in
    let is_key parts = K.equal key (K.of_parts parts) in
    let matches entry =
      entry.hash = hash && Option.fold (raw_keys entry.ephemeron) ~none:false ~some:is_key
    in
    (index table hash, matches)

  let search collect table key =
    let i, matches = probe table key in
    collect (fun entry -> if matches entry then raw_data entry.ephemeron else None) table.data.(i)

  let find_opt table key = search List.find_map table key
  let find_all table key = search List.filter_map table key
  let find table key = match find_opt table key with Some data -> data | None -> raise Not_found
  let mem table key = Option.is_some (find_opt table key)

  let remove table key =
    let i, matches = probe table key in
    let before = table.data.(i) in
    table.data.(i) <- remove_first matches before;
    table.size <- table.size - List.length before + List.length table.data.(i)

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
    let lengths = Array.map List.length buckets in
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
  let make key data = raw_make (parts key) data
  let query e key = raw_query e (parts key)
  let create () = Raw.create 1
  let get_key e = Option.map Obj.obj (Raw.get_key e 0)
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

    let to_parts = parts
    let of_parts parts = Obj.obj (List.hd parts)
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

    let equal (a1, a2) (b1, b2) = H1.equal a1 b1 && H2.equal a2 b2
    let seeded_hash seed (k1, k2) = H1.seeded_hash seed k1 + (65599 * H2.seeded_hash seed k2)
    let to_parts (first, second) = parts first second
    let of_parts parts = (Obj.obj (List.hd parts), Obj.obj (List.nth parts 1))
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

    let equal a b = Array.length a = Array.length b && Array.for_all2 H.equal a b
    let seeded_hash seed = Array.fold_left (fun sum key -> (65599 * sum) + H.seeded_hash seed key) 0
    let to_parts = parts
    let of_parts parts = Array.of_list (List.map Obj.obj parts)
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
