(** Mutable last-in, first-out stacks. *)

(** A stack. It must not be used by two threads at once. *)
type !'a t

(** There is no element to take or see. *)
exception Empty

val create : unit -> 'a t
(** An empty stack. *)

val push : 'a -> 'a t -> unit
(** Puts an element on top. *)

val pop : 'a t -> 'a
val pop_opt : 'a t -> 'a option
val drop : 'a t -> unit
(** Remove the top element; {!Empty} or [None] if there is none. *)

val top : 'a t -> 'a
val top_opt : 'a t -> 'a option
(** The top element; {!Empty} or [None] if there is none. *)

val clear : 'a t -> unit
(** Removes every element. *)

val copy : 'a t -> 'a t
(** A stack with the same elements, in constant time. *)

val is_empty : 'a t -> bool
val length : 'a t -> int
(** Whether there is no element, and how many there are, in constant time. *)

val iter : ('a -> unit) -> 'a t -> unit
val fold : ('acc -> 'a -> 'acc) -> 'acc -> 'a t -> 'acc
val to_seq : 'a t -> 'a Seq.t
(** Visit the elements from the top. *)

val add_seq : 'a t -> 'a Seq.t -> unit
val of_seq : 'a Seq.t -> 'a t
(** Push each element of a sequence in turn. *)
