(** Byte buffers that grow as they are appended to. An index or slice outside the contents raises
    [Invalid_argument]. *)

(** A buffer. It must not be used by two threads at once. *)
type t

val create : int -> t
(** An empty buffer with room for about this many bytes. *)

val contents : t -> string
val to_bytes : t -> bytes
(** A copy of the contents. *)

val sub : t -> int -> int -> string
(** A copy of the slice that has this position and length. *)

val blit : t -> int -> bytes -> int -> int -> unit
(** [blit buffer pos target target_pos len] copies a slice out. *)

val nth : t -> int -> char
(** The byte at an index. *)

val length : t -> int
(** The number of bytes held. *)

val clear : t -> unit
val reset : t -> unit
(** Empty the buffer. [reset] also shrinks it to its first size. *)

val output_buffer : out_channel -> t -> unit
(** Writes the contents to a channel. *)

val truncate : t -> int -> unit
(** Keeps only the first bytes. *)

(** {1 Appending} *)

val add_char : t -> char -> unit
(** Appends a byte. *)

val add_utf_8_uchar : t -> Uchar.t -> unit
val add_utf_16le_uchar : t -> Uchar.t -> unit
val add_utf_16be_uchar : t -> Uchar.t -> unit
(** Append a character in this encoding. *)

val add_string : t -> string -> unit
val add_bytes : t -> bytes -> unit
(** Append the whole argument. *)

val add_substring : t -> string -> int -> int -> unit
val add_subbytes : t -> bytes -> int -> int -> unit
(** Append the slice that has this position and length. *)

val add_substitute : t -> (string -> string) -> string -> unit
(** Appends a text in which each [$name], [$(name)] or [${name}] is replaced by the function's
    result for the name. A backslash keeps a dollar sign as it is. *)

val add_buffer : t -> t -> unit
(** Appends the contents of the second buffer to the first. *)

val add_channel : t -> in_channel -> int -> unit
(** Appends this many bytes of a channel. @raise End_of_file if there are fewer, after appending
    those. *)

val to_seq : t -> char Seq.t
val to_seqi : t -> (int * char) Seq.t
val add_seq : t -> char Seq.t -> unit
val of_seq : char Seq.t -> t
(** Conversions with sequences of bytes. *)

val add_uint8 : t -> int -> unit
val add_int8 : t -> int -> unit
val add_uint16_ne : t -> int -> unit
val add_uint16_be : t -> int -> unit
val add_uint16_le : t -> int -> unit
val add_int16_ne : t -> int -> unit
val add_int16_be : t -> int -> unit
val add_int16_le : t -> int -> unit
val add_int32_ne : t -> int32 -> unit
val add_int32_be : t -> int32 -> unit
val add_int32_le : t -> int32 -> unit
val add_int64_ne : t -> int64 -> unit
val add_int64_be : t -> int64 -> unit
val add_int64_le : t -> int64 -> unit
(** Append the low bits of an integer, in native ([ne]), big-endian ([be]) or little-endian ([le])
    order. *)
