(** Unicode scalar values: U+0000 to U+D7FF and U+E000 to U+10FFFF. *)

(** A scalar value. *)
type t [@@immediate]

val min : t
val max : t
val bom : t
val rep : t
(** U+0000, U+10FFFF, the byte order mark U+FEFF and the replacement character U+FFFD. *)

val succ : t -> t
val pred : t -> t
(** The next and the previous scalar value. @raise Invalid_argument if there is none. *)

val is_valid : int -> bool
(** Whether an integer is a scalar value. *)

val of_int : int -> t
val unsafe_of_int : int -> t
val to_int : t -> int
(** Conversions with integers. [of_int] raises [Invalid_argument] unless {!is_valid} holds. *)

val is_char : t -> bool
(** Whether the value is in Latin-1. *)

val of_char : char -> t
val to_char : t -> char
val unsafe_to_char : t -> char
(** Conversions with Latin-1. [to_char] raises [Invalid_argument] unless {!is_char} holds. *)

val equal : t -> t -> bool
val compare : t -> t -> int
(** Comparisons by number. *)

val seeded_hash : int -> t -> int
val hash : t -> int
(** The same as {!Hashtbl.seeded_hash} and {!Hashtbl.hash}. *)

(** {1 Encodings} *)

(** The outcome of decoding one character, which takes no allocation. *)
type utf_decode [@@immediate]

val utf_decode_is_valid : utf_decode -> bool
(** Whether the input was well formed. *)

val utf_decode_uchar : utf_decode -> t
(** The decoded character, or {!rep}. *)

val utf_decode_length : utf_decode -> int
(** How many bytes were consumed, from 1 to 4. *)

val utf_decode : int -> t -> utf_decode
val utf_decode_invalid : int -> utf_decode
(** A valid outcome, and an invalid one, that consumed this many bytes. *)

val utf_8_byte_length : t -> int
val utf_16_byte_length : t -> int
(** How many bytes the character takes in this encoding. *)
