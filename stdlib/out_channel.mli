(** Output channels, which are buffered. *)

(** As in {!Stdlib}. *)
type t = out_channel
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

val stdout : t
val stderr : t
(** The standard channels. *)

val open_bin : string -> t
val open_text : string -> t
val open_gen : open_flag list -> int -> string -> t
(** Open a file, which the first two create or empty. The last takes flags and permissions. *)

val with_open_bin : string -> (t -> 'a) -> 'a
val with_open_text : string -> (t -> 'a) -> 'a
val with_open_gen : open_flag list -> int -> string -> (t -> 'a) -> 'a
(** Open a file, call the function, and close the file even if that raises. *)

val close : t -> unit
val close_noerr : t -> unit
(** Flush and close; the second hides errors. *)

val output_char : t -> char -> unit
val output_byte : t -> int -> unit
val output_string : t -> string -> unit
val output_bytes : t -> bytes -> unit
(** Write the whole argument. *)

val output : t -> bytes -> int -> int -> unit
val output_substring : t -> string -> int -> int -> unit
val output_bigarray :
  t -> ('a, Bigarray.int8_unsigned_elt, Bigarray.c_layout) Bigarray.Array1.t -> int -> int ->
  unit
(** Write the slice that has this position and length. *)

val flush : t -> unit
val flush_all : unit -> unit
(** Write out what one channel, or every open one, has buffered. *)

val seek : t -> int64 -> unit
val pos : t -> int64
val length : t -> int64
(** Set the position of the next write, give it, and give the file's size. *)

val set_binary_mode : t -> bool -> unit
val is_binary_mode : t -> bool
(** Binary and text mode are the same on Unix. *)

val set_buffered : t -> bool -> unit
val is_buffered : t -> bool
(** An unbuffered channel is flushed after every write. *)

val isatty : t -> bool
(** Whether the channel is a terminal. *)
