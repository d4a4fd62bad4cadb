(** Sequences whose elements are computed on demand, again at each traversal. Functions that return
    a sequence demand nothing until it is read. *)

(** Calling a sequence demands its first node. *)
type 'a t = unit -> 'a node
and 'a node = Nil | Cons of 'a * 'a t

(** {1 Consuming} *)

val is_empty : 'a t -> bool
(** Whether there is no first element. *)

val uncons : 'a t -> ('a * 'a t) option
(** The first element and the others. *)

val length : 'a t -> int
(** The number of elements. *)

val iter : ('a -> unit) -> 'a t -> unit
(** Calls a function on each element in order; [iteri] also passes its index. *)

val fold_left : ('acc -> 'a -> 'acc) -> 'acc -> 'a t -> 'acc
(** Threads an accumulator through the elements; [fold_lefti] also passes their indices. *)

val iteri : (int -> 'a -> unit) -> 'a t -> unit
(** Calls a function on each element in order; [iteri] also passes its index. *)

val fold_lefti : ('acc -> int -> 'a -> 'acc) -> 'acc -> 'a t -> 'acc
(** Threads an accumulator through the elements; [fold_lefti] also passes their indices. *)

val for_all : ('a -> bool) -> 'a t -> bool
val exists : ('a -> bool) -> 'a t -> bool
(** Whether every element, or some element, passes a test. *)

val find : ('a -> bool) -> 'a t -> 'a option
val find_index : ('a -> bool) -> 'a t -> int option
(** The first element that passes a test, or its index. *)

val find_map : ('a -> 'b option) -> 'a t -> 'b option
val find_mapi : (int -> 'a -> 'b option) -> 'a t -> 'b option
(** The first result that is not [None]. *)

val iter2 : ('a -> 'b -> unit) -> 'a t -> 'b t -> unit
val fold_left2 : ('acc -> 'a -> 'b -> 'acc) -> 'acc -> 'a t -> 'b t -> 'acc
val for_all2 : ('a -> 'b -> bool) -> 'a t -> 'b t -> bool
val exists2 : ('a -> 'b -> bool) -> 'a t -> 'b t -> bool
(** The same on two sequences in step, until either ends. *)

val equal : ('a -> 'b -> bool) -> 'a t -> 'b t -> bool
(** Whether two sequences have one length and equal elements. *)

val compare : ('a -> 'b -> int) -> 'a t -> 'b t -> int
(** Lexicographic order, from an order on the elements. *)

(** {1 Constructing} *)

val empty : 'a t
val return : 'a -> 'a t
val cons : 'a -> 'a t -> 'a t
(** No element, one element, and one element before others. *)

val init : int -> (int -> 'a) -> 'a t
(** [f 0] to [f (n - 1)]. @raise Invalid_argument if [n] is negative. *)

val unfold : ('b -> ('a * 'b) option) -> 'b -> 'a t
(** The elements that a step function gives from a state, until it gives [None]. *)

val repeat : 'a -> 'a t
val forever : (unit -> 'a) -> 'a t
(** One value, or the results of a call, without end. *)

val cycle : 'a t -> 'a t
(** A sequence repeated without end; empty if it is empty. *)

val iterate : ('a -> 'a) -> 'a -> 'a t
(** [x], [f x], [f (f x)], and so on. *)

(** {1 Transforming} *)

val map : ('a -> 'b) -> 'a t -> 'b t
val mapi : (int -> 'a -> 'b) -> 'a t -> 'b t
(** The results of a function on each element, the second with its index. *)

val filter : ('a -> bool) -> 'a t -> 'a t
val filter_map : ('a -> 'b option) -> 'a t -> 'b t
(** The elements that pass a test, and the results that are not [None]. *)

val scan : ('b -> 'a -> 'b) -> 'b -> 'a t -> 'b t
(** Every accumulator of a {!fold_left}, the initial one first. *)

val take : int -> 'a t -> 'a t
val drop : int -> 'a t -> 'a t
(** The first [n] elements, or all if there are fewer; and the others. @raise Invalid_argument if
    [n] is negative. *)

val take_while : ('a -> bool) -> 'a t -> 'a t
val drop_while : ('a -> bool) -> 'a t -> 'a t
(** The longest prefix whose elements pass a test, and what follows it. *)

val group : ('a -> 'a -> bool) -> 'a t -> 'a t t
(** The runs of adjacent elements that equal the first of their run. *)

val memoize : 'a t -> 'a t
(** The same elements, each computed at most once. *)

(** A node of a sequence from {!once} was demanded again. *)
exception Forced_twice

val once : 'a t -> 'a t
(** The same elements, each of which may be demanded only once. *)

val transpose : 'a t t -> 'a t t
(** The columns of a sequence of rows, which may be ragged or infinite. *)

(** {1 Combining} *)

val append : 'a t -> 'a t -> 'a t
val concat : 'a t t -> 'a t
(** Sequences one after the other. *)

val flat_map : ('a -> 'b t) -> 'a t -> 'b t
val concat_map : ('a -> 'b t) -> 'a t -> 'b t
(** The sequences that a function gives, one after the other. *)

val zip : 'a t -> 'b t -> ('a * 'b) t
val map2 : ('a -> 'b -> 'c) -> 'a t -> 'b t -> 'c t
(** Combine two sequences in step, until either ends. *)

val interleave : 'a t -> 'a t -> 'a t
(** Takes from each in turn, then the rest of the longer one. *)

val sorted_merge : ('a -> 'a -> int) -> 'a t -> 'a t -> 'a t
(** Merges two sorted sequences. Among equal elements, those of the first come first. *)

val product : 'a t -> 'b t -> ('a * 'b) t
val map_product : ('a -> 'b -> 'c) -> 'a t -> 'b t -> 'c t
(** Every combination of two elements, by diagonals, so that both sequences may be infinite. *)

val unzip : ('a * 'b) t -> 'a t * 'b t
val split : ('a * 'b) t -> 'a t * 'b t
(** The first components and the second components. Each result traverses the argument. *)

val partition_map : ('a -> ('b, 'c) Either.t) -> 'a t -> 'b t * 'c t
val partition : ('a -> bool) -> 'a t -> 'a t * 'a t
(** The accepted or [Left] elements, and the others. Each result traverses the argument. *)

(** {1 Dispensers and ranges} *)

val of_dispenser : (unit -> 'a option) -> 'a t
val to_dispenser : 'a t -> unit -> 'a option
(** Between a sequence and a function that gives the next element at each call. *)

val ints : int -> int t
(** The integers from this one up. *)
