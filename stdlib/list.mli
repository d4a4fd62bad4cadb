(** Immutable singly linked lists. Functions visit the elements from the first, unless they say
    otherwise. *)

(** The built-in list type. *)
type 'a t = 'a list = [] | (::) of 'a * 'a list

val length : 'a list -> int
(** The number of elements. *)

val compare_lengths : 'a list -> 'b list -> int
val compare_length_with : 'a list -> int -> int
(** Compare a list's length with another's, or with a number, walking no further than needed. *)

val is_empty : 'a list -> bool
(** Whether the list has no element. *)

val cons : 'a -> 'a list -> 'a list
(** Adds an element at the front. *)

val hd : 'a list -> 'a
val tl : 'a list -> 'a list
(** The first element, and the list without it. @raise Failure on the empty list. *)

val nth : 'a list -> int -> 'a
val nth_opt : 'a list -> int -> 'a option
(** The element at an index from 0; [Failure] or [None] past the end. @raise Invalid_argument if the
    index is negative. *)

val rev : 'a list -> 'a list
(** The elements in reverse order. *)

val init : int -> (int -> 'a) -> 'a list
(** The list of [f 0] to [f (len - 1)]. @raise Invalid_argument if [len] is negative. *)

val append : 'a list -> 'a list -> 'a list
(** One list followed by another. *)

val rev_append : 'a list -> 'a list -> 'a list
(** The reverse of one list followed by another. *)

val concat : 'a list list -> 'a list
val flatten : 'a list list -> 'a list
(** The lists, one after the other. *)

(** {1 Comparison} *)

val equal : ('a -> 'a -> bool) -> 'a list -> 'a list -> bool
(** Whether two lists have equal elements, by the given test. *)

val compare : ('a -> 'a -> int) -> 'a list -> 'a list -> int
(** Lexicographic order, from an order on the elements. *)

(** {1 Iteration} *)

val iter : ('a -> unit) -> 'a list -> unit
val iteri : (int -> 'a -> unit) -> 'a list -> unit
(** Call a function on each element, the second with its index. *)

val map : ('a -> 'b) -> 'a list -> 'b list
val mapi : (int -> 'a -> 'b) -> 'a list -> 'b list
(** The results of a function on each element, the second with its index. *)

val rev_map : ('a -> 'b) -> 'a list -> 'b list
(** The reverse of {!map}'s result. *)

val filter_map : ('a -> 'b option) -> 'a list -> 'b list
(** The contents of the results that are not [None]. *)

val concat_map : ('a -> 'b list) -> 'a list -> 'b list
(** The lists that a function gives, one after the other. *)

val fold_left_map : ('acc -> 'a -> 'acc * 'b) -> 'acc -> 'a list -> 'acc * 'b list
(** {!map}, threading an accumulator through the calls. *)

val fold_left : ('acc -> 'a -> 'acc) -> 'acc -> 'a list -> 'acc
(** [f (... (f init x1) ...) xn]. *)

val fold_right : ('a -> 'acc -> 'acc) -> 'a list -> 'acc -> 'acc
(** [f x1 (... (f xn init) ...)]. *)

val iter2 : ('a -> 'b -> unit) -> 'a list -> 'b list -> unit
val map2 : ('a -> 'b -> 'c) -> 'a list -> 'b list -> 'c list
val rev_map2 : ('a -> 'b -> 'c) -> 'a list -> 'b list -> 'c list
val fold_left2 : ('acc -> 'a -> 'b -> 'acc) -> 'acc -> 'a list -> 'b list -> 'acc
val fold_right2 : ('a -> 'b -> 'acc -> 'acc) -> 'a list -> 'b list -> 'acc -> 'acc
(** The same on two lists in step. @raise Invalid_argument if their lengths differ. *)

(** {1 Searching} *)

val for_all : ('a -> bool) -> 'a list -> bool
val exists : ('a -> bool) -> 'a list -> bool
(** Whether every element, or some element, passes a test. *)

val for_all2 : ('a -> 'b -> bool) -> 'a list -> 'b list -> bool
val exists2 : ('a -> 'b -> bool) -> 'a list -> 'b list -> bool
(** The same on two lists in step. @raise Invalid_argument if one ends first before the answer is
    known. *)

val mem : 'a -> 'a list -> bool
val memq : 'a -> 'a list -> bool
(** Whether a value is an element, by structural or by physical equality. *)

val find : ('a -> bool) -> 'a list -> 'a
val find_opt : ('a -> bool) -> 'a list -> 'a option
val find_index : ('a -> bool) -> 'a list -> int option
(** The first element that passes a test, or its index; [Not_found] or [None] if none does. *)

val find_map : ('a -> 'b option) -> 'a list -> 'b option
val find_mapi : (int -> 'a -> 'b option) -> 'a list -> 'b option
(** The first result that is not [None]. *)

val filter : ('a -> bool) -> 'a list -> 'a list
val find_all : ('a -> bool) -> 'a list -> 'a list
val filteri : (int -> 'a -> bool) -> 'a list -> 'a list
(** The elements that pass a test, in order. *)

val take : int -> 'a list -> 'a list
val drop : int -> 'a list -> 'a list
(** The first [n] elements, or all if there are fewer; and the others. @raise Invalid_argument if
    [n] is negative. *)

val take_while : ('a -> bool) -> 'a list -> 'a list
val drop_while : ('a -> bool) -> 'a list -> 'a list
(** The longest prefix whose elements pass a test, and what follows it. *)

val partition : ('a -> bool) -> 'a list -> 'a list * 'a list
val partition_map : ('a -> ('b, 'c) Either.t) -> 'a list -> 'b list * 'c list
(** Split a list in two, keeping the order: accepted or [Left] elements first. *)

(** {1 Lists of pairs} *)

val assoc : 'a -> ('a * 'b) list -> 'b
val assoc_opt : 'a -> ('a * 'b) list -> 'b option
val assq : 'a -> ('a * 'b) list -> 'b
val assq_opt : 'a -> ('a * 'b) list -> 'b option
(** The value in a key's first pair; [Not_found] or [None] if it has none. Names with a [q] use
    physical equality. *)

val mem_assoc : 'a -> ('a * 'b) list -> bool
val mem_assq : 'a -> ('a * 'b) list -> bool
(** Whether a key has a pair. *)

val remove_assoc : 'a -> ('a * 'b) list -> ('a * 'b) list
val remove_assq : 'a -> ('a * 'b) list -> ('a * 'b) list
(** The list without a key's first pair. *)

val split : ('a * 'b) list -> 'a list * 'b list
val combine : 'a list -> 'b list -> ('a * 'b) list
(** Between a list of pairs and two lists. @raise Invalid_argument if their lengths differ. *)

(** {1 Sorting} *)

val sort : ('a -> 'a -> int) -> 'a list -> 'a list
val stable_sort : ('a -> 'a -> int) -> 'a list -> 'a list
val fast_sort : ('a -> 'a -> int) -> 'a list -> 'a list
(** Merge sort into increasing order. Equal elements keep their order. *)

val sort_uniq : ('a -> 'a -> int) -> 'a list -> 'a list
(** Sorts, and keeps one of equal elements: the same one as OCaml, which is mostly the first. *)

val merge : ('a -> 'a -> int) -> 'a list -> 'a list -> 'a list
(** Merges two sorted lists. Among equal elements, those of the first list come first. *)

(** {1 Sequences} *)

val to_seq : 'a list -> 'a Seq.t
val of_seq : 'a Seq.t -> 'a list
(** Between a list and the sequence of its elements. *)
