(** Mutable first-in, first-out queues. *)

(** A queue. It must not be used by two threads at once. *)
type !'a t

(** There is no element to take or see. *)
exception Empty

val create : unit -> 'a t
(** An empty queue. *)

val add : 'a -> 'a t -> unit
val push : 'a -> 'a t -> unit
(** Add an element at the back. *)

val take : 'a t -> 'a
val take_opt : 'a t -> 'a option
val pop : 'a t -> 'a
(** Remove the front element and give it; {!Empty} or [None] if there is none. *)

val peek : 'a t -> 'a
val peek_opt : 'a t -> 'a option
val top : 'a t -> 'a
(** The front element; {!Empty} or [None] if there is none. *)

val drop : 'a t -> unit
(** Removes the front element. @raise Empty if there is none. *)

val clear : 'a t -> unit
(** Removes every element. *)

val copy : 'a t -> 'a t
(** A queue with the same elements. *)

val is_empty : 'a t -> bool
val length : 'a t -> int
(** Whether there is no element, and how many there are, in constant time. *)

val iter : ('a -> unit) -> 'a t -> unit
val fold : ('acc -> 'a -> 'acc) -> 'acc -> 'a t -> 'acc
(** Visit the elements from the front. *)

val transfer : 'a t -> 'a t -> unit
(** Moves all of the first queue to the back of the second, in constant time. *)

val to_seq : 'a t -> 'a Seq.t
val add_seq : 'a t -> 'a Seq.t -> unit
val of_seq : 'a Seq.t -> 'a t
(** Conversions with sequences, front first. *)
