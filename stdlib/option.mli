(** Values that may be absent. *)

(** The built-in option type. *)
type 'a t = 'a option = None | Some of 'a

val none : 'a option
val some : 'a -> 'a option
(** The constructors. *)

val value : 'a option -> default:'a -> 'a
(** The content, or a default. *)

val get : 'a option -> 'a
(** The content. @raise Invalid_argument on [None]. *)

val bind : 'a option -> ('a -> 'b option) -> 'b option
val join : 'a option option -> 'a option
val map : ('a -> 'b) -> 'a option -> 'b option
(** Transform the content, if there is one. *)

val fold : none:'a -> some:('b -> 'a) -> 'b option -> 'a
(** [some] of the content, or [none]. *)

val iter : ('a -> unit) -> 'a option -> unit
(** Calls a function on the content, if there is one. *)

val is_none : 'a option -> bool
val is_some : 'a option -> bool
(** Which constructor it is. *)

val equal : ('a -> 'a -> bool) -> 'a option -> 'a option -> bool
val compare : ('a -> 'a -> int) -> 'a option -> 'a option -> int
(** Comparisons, from those of the contents. [None] is the least. *)

val to_result : none:'e -> 'a option -> ('a, 'e) result
val to_list : 'a option -> 'a list
val to_seq : 'a option -> 'a Seq.t
(** Conversions. *)
