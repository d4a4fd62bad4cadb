(** Mutable hash tables that grow as needed. A key may have several bindings, of which the latest
    hides the others. The functions at top level use {!hash} and [compare]. *)

(** A table from ['a] to ['b]. It must not be used by two threads at once. *)
type (!'a, !'b) t

val create : ?random:bool -> int -> ('a, 'b) t
(** An empty table sized for about this many bindings. [random], where offered, gives it a hash
    function of its own, against chosen collisions. *)

val clear : ('a, 'b) t -> unit
val reset : ('a, 'b) t -> unit
(** Remove every binding. [reset] also shrinks the table to its first size. *)

val copy : ('a, 'b) t -> ('a, 'b) t
(** A table with the same bindings. *)

val add : ('a, 'b) t -> 'a -> 'b -> unit
(** Binds a key, hiding any earlier binding. *)

val find : ('a, 'b) t -> 'a -> 'b
val find_opt : ('a, 'b) t -> 'a -> 'b option
(** A key's latest value; [Not_found] or [None] if it has none. *)

val find_all : ('a, 'b) t -> 'a -> 'b list
(** All of a key's values, the latest first. *)

val mem : ('a, 'b) t -> 'a -> bool
(** Whether a key is bound. *)

val remove : ('a, 'b) t -> 'a -> unit
(** Removes a key's latest binding, which uncovers the one before. *)

val replace : ('a, 'b) t -> 'a -> 'b -> unit
(** Overwrites a key's latest binding, or adds one. *)

val iter : ('a -> 'b -> unit) -> ('a, 'b) t -> unit
(** Calls a function on every binding, a key's latest first. The function must not change the
    table. *)

val filter_map_inplace : ('a -> 'b -> 'b option) -> ('a, 'b) t -> unit
(** Replaces each value by the function's result, or drops the binding on [None]. *)

val fold : ('a -> 'b -> 'acc -> 'acc) -> ('a, 'b) t -> 'acc -> 'acc
(** Threads an accumulator through the bindings, in the order of {!iter}. *)

val length : ('a, 'b) t -> int
(** The number of bindings, hidden ones too. *)

val randomize : unit -> unit
val is_randomized : unit -> bool
(** Make [~random:true] the default for good, as [OCAMLRUNPARAM=R] does, and tell whether it is. *)

val rebuild : ?random:bool -> ('a, 'b) t -> ('a, 'b) t
(** A copy with every key hashed again. *)

(** How bindings are spread. Element [i] of [bucket_histogram] counts the buckets of length [i]. *)
type statistics = {
  num_bindings : int;
  num_buckets : int;
  max_bucket_length : int;
  bucket_histogram : int array;
}

val stats : ('a, 'b) t -> statistics
(** Measures a table. *)

val to_seq : ('a, 'b) t -> ('a * 'b) Seq.t
val to_seq_keys : ('a, 'b) t -> 'a Seq.t
val to_seq_values : ('a, 'b) t -> 'b Seq.t
(** The bindings, keys or values, in the order of {!iter}. *)

val add_seq : ('a, 'b) t -> ('a * 'b) Seq.t -> unit
val replace_seq : ('a, 'b) t -> ('a * 'b) Seq.t -> unit
val of_seq : ('a * 'b) Seq.t -> ('a, 'b) t
(** Insert each pair: [add_seq] as {!add} does, the others as {!replace} does. *)

(** {1 Tables with their own equality} *)

(** Keys. *)
module type HashedType = sig
  (** The type of keys. *)
  type t

  val equal : t -> t -> bool
  (** Whether two keys are the same. *)

  val hash : t -> int
  (** A hash, which equal keys must share. *)
end

(** Tables for one type of key. *)
module type S = sig
  (** The type of keys. *)
  type key

  (** A table from keys to ['a]. *)
  type !'a t

  val create : int -> 'a t
  (** An empty table sized for about this many bindings. [random], where offered, gives it a hash
      function of its own, against chosen collisions. *)

  val clear : 'a t -> unit
  val reset : 'a t -> unit
  (** Remove every binding. [reset] also shrinks the table to its first size. *)

  val copy : 'a t -> 'a t
  (** A table with the same bindings. *)

  val add : 'a t -> key -> 'a -> unit
  (** Binds a key, hiding any earlier binding. *)

  val remove : 'a t -> key -> unit
  (** Removes a key's latest binding, which uncovers the one before. *)

  val find : 'a t -> key -> 'a
  val find_opt : 'a t -> key -> 'a option
  (** A key's latest value; [Not_found] or [None] if it has none. *)

  val find_all : 'a t -> key -> 'a list
  (** All of a key's values, the latest first. *)

  val replace : 'a t -> key -> 'a -> unit
  (** Overwrites a key's latest binding, or adds one. *)

  val mem : 'a t -> key -> bool
  (** Whether a key is bound. *)

  val iter : (key -> 'a -> unit) -> 'a t -> unit
  (** Calls a function on every binding, a key's latest first. The function must not change the
      table. *)

  val filter_map_inplace : (key -> 'a -> 'a option) -> 'a t -> unit
  (** Replaces each value by the function's result, or drops the binding on [None]. *)

  val fold : (key -> 'a -> 'acc -> 'acc) -> 'a t -> 'acc -> 'acc
  (** Threads an accumulator through the bindings, in the order of {!iter}. *)

  val length : 'a t -> int
  (** The number of bindings, hidden ones too. *)

  val stats : 'a t -> statistics
  (** Measures a table. *)

  val to_seq : 'a t -> (key * 'a) Seq.t
  val to_seq_keys : 'a t -> key Seq.t
  val to_seq_values : 'a t -> 'a Seq.t
  (** The bindings, keys or values, in the order of {!iter}. *)

  val add_seq : 'a t -> (key * 'a) Seq.t -> unit
  val replace_seq : 'a t -> (key * 'a) Seq.t -> unit
  val of_seq : (key * 'a) Seq.t -> 'a t
  (** Insert each pair: [add_seq] as {!add} does, the others as {!replace} does. *)
end

(** Tables for these keys. *)
module Make (H : HashedType) : S with type key = H.t

(** Keys whose hash depends on a seed. *)
module type SeededHashedType = sig
  (** The type of keys. *)
  type t

  val equal : t -> t -> bool
  (** Whether two keys are the same. *)

  val seeded_hash : int -> t -> int
  (** A hash, which equal keys must share. *)
end

(** Tables that can be randomised. *)
module type SeededS = sig
  (** The type of keys. *)
  type key

  (** A table from keys to ['a]. *)
  type !'a t

  val create : ?random:bool -> int -> 'a t
  (** An empty table sized for about this many bindings. [random], where offered, gives it a hash
      function of its own, against chosen collisions. *)

  val clear : 'a t -> unit
  val reset : 'a t -> unit
  (** Remove every binding. [reset] also shrinks the table to its first size. *)

  val copy : 'a t -> 'a t
  (** A table with the same bindings. *)

  val add : 'a t -> key -> 'a -> unit
  (** Binds a key, hiding any earlier binding. *)

  val remove : 'a t -> key -> unit
  (** Removes a key's latest binding, which uncovers the one before. *)

  val find : 'a t -> key -> 'a
  val find_opt : 'a t -> key -> 'a option
  (** A key's latest value; [Not_found] or [None] if it has none. *)

  val find_all : 'a t -> key -> 'a list
  (** All of a key's values, the latest first. *)

  val replace : 'a t -> key -> 'a -> unit
  (** Overwrites a key's latest binding, or adds one. *)

  val mem : 'a t -> key -> bool
  (** Whether a key is bound. *)

  val iter : (key -> 'a -> unit) -> 'a t -> unit
  (** Calls a function on every binding, a key's latest first. The function must not change the
      table. *)

  val filter_map_inplace : (key -> 'a -> 'a option) -> 'a t -> unit
  (** Replaces each value by the function's result, or drops the binding on [None]. *)

  val fold : (key -> 'a -> 'acc -> 'acc) -> 'a t -> 'acc -> 'acc
  (** Threads an accumulator through the bindings, in the order of {!iter}. *)

  val length : 'a t -> int
  (** The number of bindings, hidden ones too. *)

  val stats : 'a t -> statistics
  (** Measures a table. *)

  val to_seq : 'a t -> (key * 'a) Seq.t
  val to_seq_keys : 'a t -> key Seq.t
  val to_seq_values : 'a t -> 'a Seq.t
  (** The bindings, keys or values, in the order of {!iter}. *)

  val add_seq : 'a t -> (key * 'a) Seq.t -> unit
  val replace_seq : 'a t -> (key * 'a) Seq.t -> unit
  val of_seq : (key * 'a) Seq.t -> 'a t
  (** Insert each pair: [add_seq] as {!add} does, the others as {!replace} does. *)
end

(** Tables for these keys. *)
module MakeSeeded (H : SeededHashedType) : SeededS with type key = H.t

(** {1 The generic hash function} *)

val hash : 'a -> int
val seeded_hash : int -> 'a -> int
(** A non-negative hash of any value, even a cyclic one; the same on every target. Values that
    [compare] finds equal share it. *)

val hash_param : int -> int -> 'a -> int
val seeded_hash_param : int -> int -> int -> 'a -> int
(** The same with limits on the meaningful values mixed in and on all values visited, which are
    otherwise 10 and 100. *)
