(** {!Array}, with labelled arguments. *)

(** The built-in array type. Floats are stored flat. *)
type 'a t = 'a array

external length : 'a array -> int = "%array_length"
(** The number of elements. *)

external get : 'a array -> int -> 'a = "%array_safe_get"
external set : 'a array -> int -> 'a -> unit = "%array_safe_set"
(** What [a.(i)] and [a.(i) <- x] stand for. *)

external make : int -> 'a -> 'a array = "caml_array_make"
(** An array whose elements are all the same value. *)

external create_float : int -> float array = "caml_array_create_float"
(** A float array with arbitrary contents. *)

val init : int -> f:(int -> 'a) -> 'a array
(** The array of [f 0] to [f (n - 1)]. *)

val make_matrix : dimx:int -> dimy:int -> 'a -> 'a array array
val init_matrix : dimx:int -> dimy:int -> f:(int -> int -> 'a) -> 'a array array
(** An array of [dimx] distinct rows, each of [dimy] elements. *)

val append : 'a array -> 'a array -> 'a array
val concat : 'a array list -> 'a array
(** A new array with the elements of the arguments, in order. *)

val sub : 'a array -> pos:int -> len:int -> 'a array
(** A copy of the slice that has this position and length. *)

val copy : 'a array -> 'a array
(** A shallow copy. *)

val fill : 'a array -> pos:int -> len:int -> 'a -> unit
(** Stores a value throughout the slice that has this position and length. *)

val blit : src:'a array -> src_pos:int -> dst:'a array -> dst_pos:int -> len:int -> unit
(** [blit src src_pos dst dst_pos len] copies a slice. The two may overlap. *)

val to_list : 'a array -> 'a list
val of_list : 'a list -> 'a array
(** Between an array and the list of its elements. *)

(** {1 Iteration} *)

val iter : f:('a -> unit) -> 'a array -> unit
val iteri : f:(int -> 'a -> unit) -> 'a array -> unit
(** Call a function on each element in order, the second with its index. *)

val map : f:('a -> 'b) -> 'a array -> 'b array
(** A new array of the function's results. *)

val map_inplace : f:('a -> 'a) -> 'a array -> unit
(** Replaces each element by the function's result. *)

val mapi : f:(int -> 'a -> 'b) -> 'a array -> 'b array
(** A new array of the function's results. *)

val mapi_inplace : f:(int -> 'a -> 'a) -> 'a array -> unit
(** Replaces each element by the function's result. *)

val fold_left : f:('acc -> 'a -> 'acc) -> init:'acc -> 'a array -> 'acc
(** [f (... (f init a.(0)) ...) a.(n - 1)]. *)

val fold_left_map : f:('acc -> 'a -> 'acc * 'b) -> init:'acc -> 'a array -> 'acc * 'b array
(** {!map}, threading an accumulator through the calls. *)

val fold_right : f:('a -> 'acc -> 'acc) -> 'a array -> init:'acc -> 'acc
(** [f a.(0) (... (f a.(n - 1) init) ...)]. *)

val iter2 : f:('a -> 'b -> unit) -> 'a array -> 'b array -> unit
val map2 : f:('a -> 'b -> 'c) -> 'a array -> 'b array -> 'c array
(** The same on two arrays in step, which must have one length. *)

(** {1 Searching} *)

val for_all : f:('a -> bool) -> 'a array -> bool
val exists : f:('a -> bool) -> 'a array -> bool
(** Whether every element, or some element, passes a test. *)

val for_all2 : f:('a -> 'b -> bool) -> 'a array -> 'b array -> bool
val exists2 : f:('a -> 'b -> bool) -> 'a array -> 'b array -> bool
(** The same on two arrays in step, which must have one length. *)

val mem : 'a -> set:'a array -> bool
val memq : 'a -> set:'a array -> bool
(** Whether a value is an element, by structural or by physical equality. *)

val find_opt : f:('a -> bool) -> 'a array -> 'a option
val find_index : f:('a -> bool) -> 'a array -> int option
(** The first element that passes a test, or its index. *)

val find_map : f:('a -> 'b option) -> 'a array -> 'b option
val find_mapi : f:(int -> 'a -> 'b option) -> 'a array -> 'b option
(** The first result that is not [None]. *)

val split : ('a * 'b) array -> 'a array * 'b array
val combine : 'a array -> 'b array -> ('a * 'b) array
(** Between an array of pairs and two arrays of one length. *)

(** {1 Sorting} *)

val sort : cmp:('a -> 'a -> int) -> 'a array -> unit
(** Heap sort into increasing order, in constant space. Equal elements may change places. *)

val stable_sort : cmp:('a -> 'a -> int) -> 'a array -> unit
val fast_sort : cmp:('a -> 'a -> int) -> 'a array -> unit
(** Merge sort, with a temporary array of half the length. Equal elements keep their order. *)

val shuffle : rand:(int -> int) -> 'a array -> unit
(** Permutes at random. [rand n] must give a uniform number from 0 to [n - 1]. *)

(** {1 Sequences} *)

val to_seq : 'a array -> 'a Seq.t
val to_seqi : 'a array -> (int * 'a) Seq.t
(** The elements, the second with their indices. Each is read when it is demanded. *)

val of_seq : 'a Seq.t -> 'a array
(** The elements of a sequence. *)

(** {1 Unchecked access} *)

external unsafe_get : 'a array -> int -> 'a = "%array_unsafe_get"
external unsafe_set : 'a array -> int -> 'a -> unit = "%array_unsafe_set"
(** {!get} and {!set} without the bounds check. *)

(** The primitives of {!Float.Array}. *)
module Floatarray : sig
  external create : int -> floatarray = "caml_floatarray_create"
  (** An array with arbitrary contents. *)

  external length : floatarray -> int = "%floatarray_length"
  (** The number of elements. *)

  external get : floatarray -> int -> float = "%floatarray_safe_get"
  external set : floatarray -> int -> float -> unit = "%floatarray_safe_set"
  (** What [a.(i)] and [a.(i) <- x] stand for. *)

  external unsafe_get : floatarray -> int -> float = "%floatarray_unsafe_get"
  external unsafe_set : floatarray -> int -> float -> unit = "%floatarray_unsafe_set"
  (** {!get} and {!set} without the bounds check. *)
end
