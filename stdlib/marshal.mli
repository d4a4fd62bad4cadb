(** Values as bytes, in OCaml's format. Reading is not type-safe: the reader must expect the type
    that was written. *)

(** How to write. *)
type extern_flags =
  | No_sharing  (** repeat shared parts; does not end on a cycle *)
  | Closures  (** allow functions, which only the same executable can read *)
  | Compat_32  (** fail on what a 32-bit target could not read *)

val to_channel : out_channel -> 'a -> extern_flags list -> unit
external to_bytes : 'a -> extern_flags list -> bytes = "caml_output_value_to_bytes"
external to_string : 'a -> extern_flags list -> string = "caml_output_value_to_string"
(** Write a value. @raise Invalid_argument on an abstract value, or a function without
    [Closures]. *)

val to_buffer : bytes -> int -> int -> 'a -> extern_flags list -> int
(** [to_buffer buffer pos len v flags] writes into a slice, and counts the bytes. @raise Failure if
    they do not fit. *)

val from_channel : in_channel -> 'a
val from_bytes : bytes -> int -> 'a
val from_string : string -> int -> 'a
(** Read one value, from a channel or at a position. @raise Failure on damaged data. *)

val header_size : int
(** How many bytes {!data_size} needs to see. *)

val data_size : bytes -> int -> int
val total_size : bytes -> int -> int
(** The size of the value at a position, without and with {!header_size}. *)
