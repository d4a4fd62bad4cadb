(** Cells whose operations no other thread or domain can interrupt. *)

(** An atomic cell. *)
type !'a t

val make : 'a -> 'a t
val make_contended : 'a -> 'a t
(** A new cell. Domains take turns, so the second needs no padding and is the same. *)

val get : 'a t -> 'a
val set : 'a t -> 'a -> unit
(** Read and write. *)

val exchange : 'a t -> 'a -> 'a
(** Writes, and gives the old content. *)

val compare_and_set : 'a t -> 'a -> 'a -> bool
(** [compare_and_set cell seen v] writes [v] if the content is physically [seen], and tells whether
    it did. *)

val fetch_and_add : int t -> int -> int
(** Adds, and gives the old content. *)

val incr : int t -> unit
val decr : int t -> unit
(** Add one, and take one away. *)
