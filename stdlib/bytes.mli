(** Mutable sequences of bytes, indexed from 0. A slice is a position and a length. An index, slice
    or length that is out of range raises [Invalid_argument]. *)

external length : bytes -> int = "%bytes_length"
(** The number of bytes. *)

external get : bytes -> int -> char = "%bytes_safe_get"
external set : bytes -> int -> char -> unit = "%bytes_safe_set"
(** Read and write one byte. *)

external create : int -> bytes = "caml_create_bytes"
(** Bytes with arbitrary contents. *)

val make : int -> char -> bytes
val init : int -> (int -> char) -> bytes
(** Bytes that are all one character, or are [f 0] to [f (n - 1)]. *)

val empty : bytes
(** No bytes. *)

val copy : bytes -> bytes
val of_string : string -> bytes
val to_string : bytes -> string
(** Copies. *)

val sub : bytes -> int -> int -> bytes
val sub_string : bytes -> int -> int -> string
(** A copy of a slice. *)

val extend : bytes -> int -> int -> bytes
(** A copy with this many arbitrary bytes added on the left and on the right. A negative count
    removes bytes. *)

val fill : bytes -> int -> int -> char -> unit
(** Stores a character throughout a slice. *)

val blit : bytes -> int -> bytes -> int -> int -> unit
val blit_string : string -> int -> bytes -> int -> int -> unit
(** [blit src src_pos dst dst_pos len] copies a slice. The two may overlap. *)

val concat : bytes -> bytes list -> bytes
(** Joins a list, with a separator between its elements. *)

val cat : bytes -> bytes -> bytes
(** One sequence followed by another. *)

val iter : (char -> unit) -> bytes -> unit
val iteri : (int -> char -> unit) -> bytes -> unit
(** Call a function on each byte in order, the second with its index. *)

val map : (char -> char) -> bytes -> bytes
val mapi : (int -> char -> char) -> bytes -> bytes
(** New bytes made of the function's results. *)

val fold_left : ('acc -> char -> 'acc) -> 'acc -> bytes -> 'acc
val fold_right : (char -> 'acc -> 'acc) -> bytes -> 'acc -> 'acc
(** Thread an accumulator through the bytes, from the first or from the last. *)

val for_all : (char -> bool) -> bytes -> bool
val exists : (char -> bool) -> bytes -> bool
(** Whether every byte, or some byte, passes a test. *)

val trim : bytes -> bytes
(** A copy without the spaces, tabs, line ends and form feeds at either end. *)

val escaped : bytes -> bytes
(** A copy as written between double quotes in OCaml source. *)

val index : bytes -> char -> int
val index_opt : bytes -> char -> int option
val rindex : bytes -> char -> int
val rindex_opt : bytes -> char -> int option
(** Where a character first occurs, or with [r] last; [Not_found] or [None] if nowhere. *)

val index_from : bytes -> int -> char -> int
val index_from_opt : bytes -> int -> char -> int option
val rindex_from : bytes -> int -> char -> int
val rindex_from_opt : bytes -> int -> char -> int option
(** The same, searching from an index onwards, or with [r] backwards. *)

val contains : bytes -> char -> bool
val contains_from : bytes -> int -> char -> bool
val rcontains_from : bytes -> int -> char -> bool
(** Whether the matching search finds the character. *)

val uppercase_ascii : bytes -> bytes
val lowercase_ascii : bytes -> bytes
val capitalize_ascii : bytes -> bytes
val uncapitalize_ascii : bytes -> bytes
(** Copies with the case of every ASCII letter, or of the first byte, changed. *)

(** The built-in type. *)
type t = bytes

val compare : t -> t -> int
val equal : t -> t -> bool
(** Lexicographic comparisons. *)

val starts_with : prefix:bytes -> bytes -> bool
val ends_with : suffix:bytes -> bytes -> bool
(** Whether the bytes have this prefix, or this suffix. *)

val unsafe_to_string : bytes -> string
val unsafe_of_string : string -> bytes
(** Conversions that do not copy. Nothing may change the bytes while the string is in use. *)

val split_on_char : char -> bytes -> bytes list
(** The pieces between the separators, empty ones too. There is always at least one. *)

val to_seq : t -> char Seq.t
val to_seqi : t -> (int * char) Seq.t
val of_seq : char Seq.t -> t
(** Conversions with sequences. Each byte is read when it is demanded. *)

(** {1 Unicode} *)

val get_utf_8_uchar : t -> int -> Uchar.utf_decode
val set_utf_8_uchar : t -> int -> Uchar.t -> int
val is_valid_utf_8 : t -> bool
val get_utf_16be_uchar : t -> int -> Uchar.utf_decode
val set_utf_16be_uchar : t -> int -> Uchar.t -> int
val is_valid_utf_16be : t -> bool
val get_utf_16le_uchar : t -> int -> Uchar.utf_decode
val set_utf_16le_uchar : t -> int -> Uchar.t -> int
val is_valid_utf_16le : t -> bool
(** In each encoding, [get] decodes the character at an index, [is_valid] checks all the bytes, and
    [set] encodes a character and gives its length, or 0 if there is no room. *)

(** {1 Binary integers} *)

val get_uint8 : bytes -> int -> int
val get_int8 : bytes -> int -> int
val get_uint16_ne : bytes -> int -> int
val get_uint16_be : bytes -> int -> int
val get_uint16_le : bytes -> int -> int
val get_int16_ne : bytes -> int -> int
val get_int16_be : bytes -> int -> int
val get_int16_le : bytes -> int -> int
val get_int32_ne : bytes -> int -> int32
val get_int32_be : bytes -> int -> int32
val get_int32_le : bytes -> int -> int32
val get_int64_ne : bytes -> int -> int64
val get_int64_be : bytes -> int -> int64
val get_int64_le : bytes -> int -> int64
(** Read an integer at a byte index, in native ([ne]), big-endian ([be]) or little-endian ([le])
    order. *)

val set_uint8 : bytes -> int -> int -> unit
val set_int8 : bytes -> int -> int -> unit
val set_uint16_ne : bytes -> int -> int -> unit
val set_uint16_be : bytes -> int -> int -> unit
val set_uint16_le : bytes -> int -> int -> unit
val set_int16_ne : bytes -> int -> int -> unit
val set_int16_be : bytes -> int -> int -> unit
val set_int16_le : bytes -> int -> int -> unit
val set_int32_ne : bytes -> int -> int32 -> unit
val set_int32_be : bytes -> int -> int32 -> unit
val set_int32_le : bytes -> int -> int32 -> unit
val set_int64_ne : bytes -> int -> int64 -> unit
val set_int64_be : bytes -> int -> int64 -> unit
val set_int64_le : bytes -> int -> int64 -> unit
(** Write the low bits of an integer in the same way. *)

(** {1 Unchecked access} *)

external unsafe_get : bytes -> int -> char = "%bytes_unsafe_get"
external unsafe_set : bytes -> int -> char -> unit = "%bytes_unsafe_set"
external unsafe_blit : bytes -> int -> bytes -> int -> int -> unit = "caml_blit_bytes" [@@noalloc]
external unsafe_blit_string : string -> int -> bytes -> int -> int -> unit
  = "caml_blit_string" [@@noalloc]
external unsafe_fill : bytes -> int -> int -> char -> unit = "caml_fill_bytes" [@@noalloc]
(** The same without bounds checks. *)

val unsafe_escape : bytes -> bytes
(** {!escaped}, but gives the argument itself if nothing needs escaping. *)
