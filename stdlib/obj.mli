(** The representation of values. Nothing here is type-safe: misuse corrupts memory. *)

(** Any value. *)
type t

(** A word that the collector does not interpret. *)
type raw_data = nativeint

external repr : 'a -> t = "%identity"
external obj : t -> 'a = "%identity"
external magic : 'a -> 'b = "%identity"
(** Change a value's type and nothing else. *)

val is_block : t -> bool
external is_int : t -> bool = "%obj_is_int"
(** Whether a value is a pointer to a block, or an immediate. *)

external tag : t -> int = "caml_obj_tag" [@@noalloc]
(** A block's tag, or {!int_tag}. *)

external size : t -> int = "%obj_size"
(** A block's size in words, without its header. *)

external reachable_words : t -> int = "caml_obj_reachable_words"
(** The size in words, with headers, of all the blocks that a value reaches. *)

external field : t -> int -> t = "%obj_field"
external set_field : t -> int -> t -> unit = "%obj_set_field"
(** Read and write a field of a block. *)

val double_field : t -> int -> float
val set_double_field : t -> int -> float -> unit
(** Read and write an element of a flat float block. *)

external raw_field : t -> int -> raw_data = "caml_obj_raw_field"
external set_raw_field : t -> int -> raw_data -> unit = "caml_obj_set_raw_field"
(** Read and write a word of a block, unknown to the collector. *)

external new_block : int -> int -> t = "caml_obj_block"
(** [new_block tag size] allocates a block. *)

external dup : t -> t = "caml_obj_dup"
(** A shallow copy. *)

external add_offset : t -> Int32.t -> t = "caml_obj_add_offset"
(** Adds a number of bytes to a pointer. *)

external with_tag : int -> t -> t = "caml_obj_with_tag"
(** A shallow copy with another tag. *)

val first_non_constant_constructor_tag : int
val last_non_constant_constructor_tag : int
(** The range of the tags of constructors with arguments. *)

val forcing_tag : int
val cont_tag : int
val lazy_tag : int
val closure_tag : int
val object_tag : int
val infix_tag : int
val forward_tag : int
(** Tags of special blocks that hold values. *)

val no_scan_tag : int
val abstract_tag : int
val string_tag : int
val double_tag : int
val double_array_tag : int
val custom_tag : int
(** Tags of blocks that hold raw data: those from [no_scan_tag] up. *)

val int_tag : int
val out_of_heap_tag : int
val unaligned_tag : int
(** What {!tag} gives for values that are not blocks of the heap. *)

(** The constructors of exceptions and extensible types. *)
module Extension_constructor : sig
  (** A constructor, without arguments. *)
  type t = extension_constructor

  val of_val : 'a -> t
  (** The constructor of a value. @raise Invalid_argument if its type is not extensible. *)

  val name : t -> string
  val id : t -> int
  (** A constructor's qualified name, and its unique number. *)
end

(** Untyped ephemerons with any number of keys. A bad index raises [Invalid_argument]. *)
module Ephemeron : sig
  (** Any value. *)
  type obj_t = t

  (** Weak keys, and data that stays alive only while all the keys do. *)
  type t

  val create : int -> t
  val length : t -> int
  (** Make an ephemeron with this many unset keys, and count them. *)

  val get_key : t -> int -> obj_t option
  val get_key_copy : t -> int -> obj_t option
  (** A key, or a shallow copy of it, if it is set and alive. *)

  val set_key : t -> int -> obj_t -> unit
  val unset_key : t -> int -> unit
  val check_key : t -> int -> bool
  (** Set a key, clear it, and tell whether it is set. *)

  val blit_key : t -> int -> t -> int -> int -> unit
  (** [blit_key source from target into count] copies keys. *)

  val get_data : t -> obj_t option
  val get_data_copy : t -> obj_t option
  (** The data, or a shallow copy of it, if it is set and alive. *)

  val set_data : t -> obj_t -> unit
  val unset_data : t -> unit
  val check_data : t -> bool
  (** Set the data, clear it, and tell whether it is set. *)

  val blit_data : t -> t -> unit
  (** Copies the data of the first ephemeron to the second. *)

  val max_ephe_length : int
  (** The most keys that an ephemeron can have. *)
end
