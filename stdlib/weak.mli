(** Arrays and hash sets that do not keep their elements alive. A bad index or slice raises
    [Invalid_argument]. *)

(** An array of cells, each of which the collector empties once nothing else holds its value. *)
type !'a t

val create : int -> 'a t
val length : 'a t -> int
(** Make an array of empty cells, and count them. *)

val set : 'a t -> int -> 'a option -> unit
(** Fills or empties a cell. *)

val get : 'a t -> int -> 'a option
val get_copy : 'a t -> int -> 'a option
(** A cell's value, or a shallow copy that leaves the value free to die. *)

val check : 'a t -> int -> bool
(** Whether a cell is full. *)

val fill : 'a t -> int -> int -> 'a option -> unit
(** Sets each cell of the slice that has this position and length. *)

val blit : 'a t -> int -> 'a t -> int -> int -> unit
(** [blit source from target into len] copies cells. The slices may overlap. *)

(** Weak hash sets, as for hash-consing. *)
module type S = sig
  (** The type of elements. *)
  type data

  (** A set. It must not be used by two threads at once. *)
  type t

  val create : int -> t
  val clear : t -> unit
  (** Make an empty set sized for about this many elements, and empty one. *)

  val merge : t -> data -> data
  (** The stored element that equals this one, after adding it if there is none. *)

  val add : t -> data -> unit
  val remove : t -> data -> unit
  (** Add an element even if an equal one is stored, and remove one that is equal. *)

  val find : t -> data -> data
  val find_opt : t -> data -> data option
  val find_all : t -> data -> data list
  val mem : t -> data -> bool
  (** Look for stored elements that equal this one. [find] raises [Not_found] if there is none. *)

  val iter : (data -> unit) -> t -> unit
  val fold : (data -> 'acc -> 'acc) -> t -> 'acc -> 'acc
  val count : t -> int
  (** Visit or count the elements, in no set order. *)

  val stats : t -> int * int * int * int * int * int
  (** The number of buckets and of elements, then the total, least, median and greatest bucket
      capacity. *)
end

(** Sets of these elements. *)
module Make (H : Hashtbl.HashedType) : S with type data = H.t
