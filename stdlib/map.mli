(** Immutable maps from ordered keys, as balanced trees. An operation on one key takes logarithmic
    time. *)

(** Keys. *)
module type OrderedType = sig
  (** The type of keys. *)
  type t

  val compare : t -> t -> int
  (** A total order: negative, zero or positive. *)
end

(** Maps from one type of key. *)
module type S = sig
  (** The type of keys. *)
  type key

  (** A map from keys to ['a]. Equal maps may differ in shape: compare them with {!equal}, not with
      [=]. *)
  type +!'a t

  val empty : 'a t
  (** The map with no binding. *)

  val add : key -> 'a -> 'a t -> 'a t
  (** Binds a key, replacing its binding. Gives the same map, physically, if it holds that very
      value already. *)

  val add_to_list : key -> 'a -> 'a list t -> 'a list t
  (** Puts a value at the front of a key's list, which is empty if the key is unbound. *)

  val update : key -> ('a option -> 'a option) -> 'a t -> 'a t
  (** Sets or removes a key's binding, from what it is now. Gives the same map, physically, if
      nothing changes. *)

  val singleton : key -> 'a -> 'a t
  (** The map of one binding. *)

  val remove : key -> 'a t -> 'a t
  (** Unbinds a key. Gives the same map, physically, if it is unbound. *)

  val merge : (key -> 'a option -> 'b option -> 'c option) -> 'a t -> 'b t -> 'c t
  (** Decides the binding of each key of either map, from its values in both. *)

  val union : (key -> 'a -> 'a -> 'a option) -> 'a t -> 'a t -> 'a t
  (** The bindings of both maps. The function decides for the keys that they share. *)

  val cardinal : 'a t -> int
  (** The number of bindings, in linear time. *)

  val bindings : 'a t -> (key * 'a) list
  (** The bindings by increasing key. *)

  val min_binding : 'a t -> key * 'a
  val min_binding_opt : 'a t -> (key * 'a) option
  val max_binding : 'a t -> key * 'a
  val max_binding_opt : 'a t -> (key * 'a) option
  val choose : 'a t -> key * 'a
  val choose_opt : 'a t -> (key * 'a) option
  (** The binding of the least key, of the greatest, and one that equal maps agree on; [Not_found]
      or [None] if the map is empty. *)

  val find : key -> 'a t -> 'a
  val find_opt : key -> 'a t -> 'a option
  (** A key's value; [Not_found] or [None] if it is unbound. *)

  val find_first : (key -> bool) -> 'a t -> key * 'a
  val find_first_opt : (key -> bool) -> 'a t -> (key * 'a) option
  val find_last : (key -> bool) -> 'a t -> key * 'a
  val find_last_opt : (key -> bool) -> 'a t -> (key * 'a) option
  (** The least key that passes a test which stays true upwards, and the greatest for one that stays
      true downwards; [Not_found] or [None] if none does. *)

  val iter : (key -> 'a -> unit) -> 'a t -> unit
  val fold : (key -> 'a -> 'acc -> 'acc) -> 'a t -> 'acc -> 'acc
  (** Visit the bindings by increasing key. *)

  val map : ('a -> 'b) -> 'a t -> 'b t
  val mapi : (key -> 'a -> 'b) -> 'a t -> 'b t
  (** Transform the values, by increasing key. *)

  val filter : (key -> 'a -> bool) -> 'a t -> 'a t
  (** The bindings that pass a test. Gives the same map, physically, if all do. *)

  val filter_map : (key -> 'a -> 'b option) -> 'a t -> 'b t
  (** Transforms the values, and drops those that give [None]. *)

  val partition : (key -> 'a -> bool) -> 'a t -> 'a t * 'a t
  (** The bindings that pass a test, and the others. *)

  val split : key -> 'a t -> 'a t * 'a option * 'a t
  (** The bindings below a key, its value, and the bindings above. *)

  val is_empty : 'a t -> bool
  val mem : key -> 'a t -> bool
  (** Whether there is no binding, and whether this key has one. *)

  val equal : ('a -> 'a -> bool) -> 'a t -> 'a t -> bool
  val compare : ('a -> 'a -> int) -> 'a t -> 'a t -> int
  (** Equality and a total order on maps, from those of the values. *)

  val for_all : (key -> 'a -> bool) -> 'a t -> bool
  val exists : (key -> 'a -> bool) -> 'a t -> bool
  (** Whether every binding, or some binding, passes a test. *)

  val to_list : 'a t -> (key * 'a) list
  (** The bindings by increasing key. *)

  val of_list : (key * 'a) list -> 'a t
  (** Adds each pair in turn, so a key's last one wins. *)

  val to_seq : 'a t -> (key * 'a) Seq.t
  val to_rev_seq : 'a t -> (key * 'a) Seq.t
  val to_seq_from : key -> 'a t -> (key * 'a) Seq.t
  (** The bindings upwards, downwards, and upwards from a given key. *)

  val add_seq : (key * 'a) Seq.t -> 'a t -> 'a t
  val of_seq : (key * 'a) Seq.t -> 'a t
  (** Add each pair of a sequence in turn. *)
end

(** Maps from these keys. *)
module Make (Ord : OrderedType) : S with type key = Ord.t
