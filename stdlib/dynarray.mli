(** Arrays that grow and shrink at their end. A bad index or size raises [Invalid_argument], and so
    does a change of length during an iteration. *)

(** A dynamic array. It must not be used by two threads at once. *)
type !'a t

val create : unit -> 'a t
val make : int -> 'a -> 'a t
val init : int -> (int -> 'a) -> 'a t
(** An empty array, one of a repeated value, and one of [f 0] to [f (n - 1)]. *)

val get : 'a t -> int -> 'a
val set : 'a t -> int -> 'a -> unit
(** Read and write an element. *)

val length : 'a t -> int
val is_empty : 'a t -> bool
(** How many elements there are, and whether none. *)

val get_last : 'a t -> 'a
val find_last : 'a t -> 'a option
(** The last element; [Invalid_argument] or [None] if there is none. *)

val copy : 'a t -> 'a t
(** A shallow copy. *)

(** {1 Growing and shrinking} *)

val add_last : 'a t -> 'a -> unit
(** Adds an element, in amortised constant time. *)

val append_array : 'a t -> 'a array -> unit
val append_list : 'a t -> 'a list -> unit
val append : 'a t -> 'a t -> unit
val append_seq : 'a t -> 'a Seq.t -> unit
val append_iter : 'a t -> (('a -> unit) -> 'x -> unit) -> 'x -> unit
(** Add each element of a collection. An array cannot be appended to itself. *)

val blit : src:'a t -> src_pos:int -> dst:'a t -> dst_pos:int -> len:int -> unit
(** Copies a slice. The destination grows if needed, but may not get a gap. *)

val pop_last_opt : 'a t -> 'a option
val pop_last : 'a t -> 'a
val remove_last : 'a t -> unit
(** Remove the last element. If there is none, they give [None], raise [Not_found], and do
    nothing. *)

val truncate : 'a t -> int -> unit
val clear : 'a t -> unit
(** Keep at most this many elements, or none. *)

(** {1 Iteration} *)

val iter : ('a -> unit) -> 'a t -> unit
val iteri : (int -> 'a -> unit) -> 'a t -> unit
val map : ('a -> 'b) -> 'a t -> 'b t
val mapi : (int -> 'a -> 'b) -> 'a t -> 'b t
val fold_left : ('acc -> 'a -> 'acc) -> 'acc -> 'a t -> 'acc
val fold_right : ('a -> 'acc -> 'acc) -> 'a t -> 'acc -> 'acc
val filter : ('a -> bool) -> 'a t -> 'a t
val filter_map : ('a -> 'b option) -> 'a t -> 'b t
(** As in {!List}. *)

val exists : ('a -> bool) -> 'a t -> bool
val for_all : ('a -> bool) -> 'a t -> bool
val mem : 'a -> 'a t -> bool
val memq : 'a -> 'a t -> bool
val find_opt : ('a -> bool) -> 'a t -> 'a option
val find_index : ('a -> bool) -> 'a t -> int option
val find_map : ('a -> 'b option) -> 'a t -> 'b option
val find_mapi : (int -> 'a -> 'b option) -> 'a t -> 'b option
(** Searches, as in {!List}. *)

val equal : ('a -> 'a -> bool) -> 'a t -> 'a t -> bool
val compare : ('a -> 'a -> int) -> 'a t -> 'a t -> int
(** Comparisons, from those of the elements. A shorter array is the lesser. *)

val of_array : 'a array -> 'a t
val to_array : 'a t -> 'a array
val of_list : 'a list -> 'a t
val to_list : 'a t -> 'a list
val of_seq : 'a Seq.t -> 'a t
(** Conversions. *)

val to_seq : 'a t -> 'a Seq.t
val to_seq_reentrant : 'a t -> 'a Seq.t
val to_seq_rev : 'a t -> 'a Seq.t
val to_seq_rev_reentrant : 'a t -> 'a Seq.t
(** The elements, forwards or backwards. Only the reentrant sequences allow the length to change
    while they are read. *)

(** {1 Capacity} *)

val capacity : 'a t -> int
(** How many elements fit without reallocation. *)

val ensure_capacity : 'a t -> int -> unit
val ensure_extra_capacity : 'a t -> int -> unit
(** Make room for this many elements in all, or this many more. *)

val fit_capacity : 'a t -> unit
val set_capacity : 'a t -> int -> unit
(** Make the capacity the length, or exactly this, truncating if needed. *)

val reset : 'a t -> unit
(** Removes every element and frees the storage. *)
