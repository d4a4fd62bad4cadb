(** Outcomes of computations that can fail. *)

(** The result type of {!Stdlib}. *)
type ('a, 'e) t = ('a, 'e) result = Ok of 'a | Error of 'e

val ok : 'a -> ('a, 'e) result
val error : 'e -> ('a, 'e) result
(** The constructors. *)

val value : ('a, 'e) result -> default:'a -> 'a
(** The [Ok] content, or a default. *)

val get_ok : ('a, 'e) result -> 'a
val get_error : ('a, 'e) result -> 'e
(** The content. @raise Invalid_argument on the other constructor. *)

val bind : ('a, 'e) result -> ('a -> ('b, 'e) result) -> ('b, 'e) result
val join : (('a, 'e) result, 'e) result -> ('a, 'e) result
val map : ('a -> 'b) -> ('a, 'e) result -> ('b, 'e) result
(** Transform an [Ok] content, and pass an error on. *)

val map_error : ('e -> 'f) -> ('a, 'e) result -> ('a, 'f) result
(** Transforms an error. *)

val fold : ok:('a -> 'c) -> error:('e -> 'c) -> ('a, 'e) result -> 'c
(** Applies the function that matches the constructor. *)

val iter : ('a -> unit) -> ('a, 'e) result -> unit
val iter_error : ('e -> unit) -> ('a, 'e) result -> unit
(** Call a function on an [Ok] content, or on an error. *)

val is_ok : ('a, 'e) result -> bool
val is_error : ('a, 'e) result -> bool
(** Which constructor it is. *)

val equal :
  ok:('a -> 'a -> bool) -> error:('e -> 'e -> bool) -> ('a, 'e) result -> ('a, 'e) result ->
  bool
val compare :
  ok:('a -> 'a -> int) -> error:('e -> 'e -> int) -> ('a, 'e) result -> ('a, 'e) result -> int
(** Comparisons, from those of the contents. [Ok] comes before [Error]. *)

val to_option : ('a, 'e) result -> 'a option
val to_list : ('a, 'e) result -> 'a list
val to_seq : ('a, 'e) result -> 'a Seq.t
(** The [Ok] content, if there is one. *)
