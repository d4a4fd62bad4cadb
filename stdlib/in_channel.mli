(** Input channels. The end of a file gives [None] instead of an exception. *)

(** As in {!Stdlib}. *)
type t = in_channel
type open_flag = Stdlib.open_flag =
  | Open_rdonly
  | Open_wronly
  | Open_append
  | Open_creat
  | Open_trunc
  | Open_excl
  | Open_binary
  | Open_text
  | Open_nonblock

val stdin : t
(** The standard input. *)

val open_bin : string -> t
val open_text : string -> t
val open_gen : open_flag list -> int -> string -> t
(** Open a file. The last takes flags, and permissions for a file that it creates. *)

val with_open_bin : string -> (t -> 'a) -> 'a
val with_open_text : string -> (t -> 'a) -> 'a
val with_open_gen : open_flag list -> int -> string -> (t -> 'a) -> 'a
(** Open a file, call the function, and close the file even if that raises. *)

val close : t -> unit
val close_noerr : t -> unit
(** Close; the second hides errors. *)

val input_char : t -> char option
val input_byte : t -> int option
val input_line : t -> string option
val really_input_string : t -> int -> string option
(** Read a character, a byte, a line without its newline, or exactly this many bytes. *)

val input_all : t -> string
val input_lines : t -> string list
(** Read all that is left, whole or by lines. *)

val input : t -> bytes -> int -> int -> int
val input_bigarray :
  t -> ('a, Bigarray.int8_unsigned_elt, Bigarray.c_layout) Bigarray.Array1.t -> int -> int ->
  int
(** Read into the slice that has this position and length, and count the bytes; 0 means the end. *)

val really_input : t -> bytes -> int -> int -> unit option
val really_input_bigarray :
  t -> ('a, Bigarray.int8_unsigned_elt, Bigarray.c_layout) Bigarray.Array1.t -> int -> int ->
  unit option
(** Fill the slice. *)

val fold_lines : ('acc -> string -> 'acc) -> 'acc -> t -> 'acc
(** Threads an accumulator through the lines that are left. *)

val seek : t -> int64 -> unit
val pos : t -> int64
val length : t -> int64
(** Set the position of the next read, give it, and give the file's size. *)

val set_binary_mode : t -> bool -> unit
val is_binary_mode : t -> bool
(** Binary and text mode are the same on Unix. *)

val isatty : t -> bool
(** Whether the channel is a terminal. *)
