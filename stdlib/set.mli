(** Immutable sets of ordered elements, as balanced trees. An operation on one element takes
    logarithmic time. *)

(** Elements. *)
module type OrderedType = sig
  (** The type of elements. *)
  type t

  val compare : t -> t -> int
  (** A total order: negative, zero or positive. *)
end

(** Sets of one type of element. *)
module type S = sig
  (** The type of elements. *)
  type elt

  (** A set. Equal sets may differ in shape: compare them with {!equal}, not with [=]. *)
  type t

  val empty : t
  (** The set with no element. *)

  val add : elt -> t -> t
  (** Inserts an element. Gives the same set, physically, if it is there already. *)

  val singleton : elt -> t
  (** The set of one element. *)

  val remove : elt -> t -> t
  (** Removes an element. Gives the same set, physically, if it is not there. *)

  val union : t -> t -> t
  val inter : t -> t -> t
  (** The elements of either set, and those of both. *)

  val disjoint : t -> t -> bool
  (** Whether no element is in both. *)

  val diff : t -> t -> t
  (** The elements of the first that are not in the second. *)

  val cardinal : t -> int
  (** The number of elements, in linear time. *)

  val elements : t -> elt list
  (** The elements in increasing order. *)

  val min_elt : t -> elt
  val min_elt_opt : t -> elt option
  val max_elt : t -> elt
  val max_elt_opt : t -> elt option
  val choose : t -> elt
  val choose_opt : t -> elt option
  (** The least element, the greatest, and one that equal sets agree on; [Not_found] or [None] if
      the set is empty. *)

  val find : elt -> t -> elt
  val find_opt : elt -> t -> elt option
  (** The stored element that equals this one; [Not_found] or [None] if there is none. *)

  val find_first : (elt -> bool) -> t -> elt
  val find_first_opt : (elt -> bool) -> t -> elt option
  val find_last : (elt -> bool) -> t -> elt
  val find_last_opt : (elt -> bool) -> t -> elt option
  (** The least element that passes a test which stays true upwards, and the greatest for one that
      stays true downwards; [Not_found] or [None] if none does. *)

  val iter : (elt -> unit) -> t -> unit
  val fold : (elt -> 'acc -> 'acc) -> t -> 'acc -> 'acc
  (** Visit the elements in increasing order. *)

  val map : (elt -> elt) -> t -> t
  val filter : (elt -> bool) -> t -> t
  val filter_map : (elt -> elt option) -> t -> t
  (** Transform or select in increasing order. Give the same set, physically, if nothing changes. *)

  val partition : (elt -> bool) -> t -> t * t
  (** The elements that pass a test, and the others. *)

  val split : elt -> t -> t * bool * t
  (** The elements below this one, whether it is present, and those above. *)

  val is_empty : t -> bool
  val mem : elt -> t -> bool
  (** Whether there is no element, and whether there is this one. *)

  val equal : t -> t -> bool
  val compare : t -> t -> int
  val subset : t -> t -> bool
  (** Equality, a total order on sets, and whether the second includes the first. *)

  val for_all : (elt -> bool) -> t -> bool
  val exists : (elt -> bool) -> t -> bool
  (** Whether every element, or some element, passes a test. *)

  val to_list : t -> elt list
  (** The elements in increasing order. *)

  val of_list : elt list -> t
  (** The set of a list's elements. *)

  val to_seq_from : elt -> t -> elt Seq.t
  val to_seq : t -> elt Seq.t
  val to_rev_seq : t -> elt Seq.t
  (** The elements upwards from a given one, upwards, and downwards. *)

  val add_seq : elt Seq.t -> t -> t
  val of_seq : elt Seq.t -> t
  (** Insert each element of a sequence. *)
end

(** Sets of these elements. *)
module Make (Ord : OrderedType) : S with type elt = Ord.t
