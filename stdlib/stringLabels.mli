(** {!String}, with labelled arguments. *)

(** The built-in string type. *)
type t = string

val make : int -> char -> string
val init : int -> f:(int -> char) -> string
(** A string that is all one character, or is [f 0] to [f (n - 1)]. *)

val empty : string
(** [""]. *)

external length : string -> int = "%string_length"
(** The number of bytes. *)

external get : string -> int -> char = "%string_safe_get"
(** What [s.[i]] stands for. *)

val of_bytes : bytes -> string
val to_bytes : string -> bytes
(** Copies. *)

val blit : src:string -> src_pos:int -> dst:bytes -> dst_pos:int -> len:int -> unit
(** The same as {!Bytes.blit_string}. *)

val concat : sep:string -> string list -> string
(** Joins a list, with a separator between its elements. *)

val cat : string -> string -> string
(** One string followed by another. *)

val equal : t -> t -> bool
val compare : t -> t -> int
(** Lexicographic comparisons. *)

val starts_with : prefix:string -> string -> bool
val ends_with : suffix:string -> string -> bool
(** Whether a string has this prefix, or this suffix. *)

val contains_from : string -> int -> char -> bool
val rcontains_from : string -> int -> char -> bool
val contains : string -> char -> bool
(** Whether a character occurs: from an index onwards, from an index backwards, or anywhere. *)

val sub : string -> pos:int -> len:int -> string
(** The slice, as a string. *)

val split_on_char : sep:char -> string -> string list
(** The pieces between the separators, empty ones too. There is always at least one. *)

(** {1 Transforming} *)

val map : f:(char -> char) -> string -> string
val mapi : f:(int -> char -> char) -> string -> string
(** The string of the function's results. *)

val fold_left : f:('acc -> char -> 'acc) -> init:'acc -> string -> 'acc
val fold_right : f:(char -> 'acc -> 'acc) -> string -> init:'acc -> 'acc
(** Thread an accumulator through the bytes, from the first or from the last. *)

val for_all : f:(char -> bool) -> string -> bool
val exists : f:(char -> bool) -> string -> bool
(** Whether every byte, or some byte, passes a test. *)

val trim : string -> string
(** Removes the spaces, tabs, line ends and form feeds at either end. *)

val escaped : string -> string
(** The string as written between double quotes in OCaml source; itself if nothing needs
    escaping. *)

val uppercase_ascii : string -> string
val lowercase_ascii : string -> string
val capitalize_ascii : string -> string
val uncapitalize_ascii : string -> string
(** Change the case of every ASCII letter, or of the first byte. *)

val iter : f:(char -> unit) -> string -> unit
val iteri : f:(int -> char -> unit) -> string -> unit
(** Call a function on each byte in order, the second with its index. *)

(** {1 Searching} *)

val index_from : string -> int -> char -> int
val index_from_opt : string -> int -> char -> int option
val rindex_from : string -> int -> char -> int
val rindex_from_opt : string -> int -> char -> int option
(** Where a character next occurs from an index onwards, or with [r] backwards; [Not_found] or
    [None] if nowhere. *)

val index : string -> char -> int
val index_opt : string -> char -> int option
val rindex : string -> char -> int
val rindex_opt : string -> char -> int option
(** The same over the whole string. *)

(** {1 Decoding} *)

val to_seq : t -> char Seq.t
val to_seqi : t -> (int * char) Seq.t
val of_seq : char Seq.t -> t
(** Conversions with sequences of bytes. *)

val get_utf_8_uchar : t -> int -> Uchar.utf_decode
val is_valid_utf_8 : t -> bool
val get_utf_16be_uchar : t -> int -> Uchar.utf_decode
val is_valid_utf_16be : t -> bool
val get_utf_16le_uchar : t -> int -> Uchar.utf_decode
val is_valid_utf_16le : t -> bool
(** In each encoding, [get] decodes the character at an index, and [is_valid] checks the whole
    string. *)

val get_uint8 : string -> int -> int
val get_int8 : string -> int -> int
val get_uint16_ne : string -> int -> int
val get_uint16_be : string -> int -> int
val get_uint16_le : string -> int -> int
val get_int16_ne : string -> int -> int
val get_int16_be : string -> int -> int
val get_int16_le : string -> int -> int
val get_int32_ne : string -> int -> int32
(** Read an integer at a byte index, in native ([ne]), big-endian ([be]) or little-endian ([le])
    order. *)

val hash : t -> int
val seeded_hash : int -> t -> int
(** The same as {!Hashtbl.hash} and {!Hashtbl.seeded_hash}. *)

val get_int32_be : string -> int -> int32
val get_int32_le : string -> int -> int32
val get_int64_ne : string -> int -> int64
val get_int64_be : string -> int -> int64
val get_int64_le : string -> int -> int64
(** Read an integer at a byte index, in native ([ne]), big-endian ([be]) or little-endian ([le])
    order. *)

(** {1 Unchecked access} *)

external unsafe_get : string -> int -> char = "%string_unsafe_get"
external unsafe_blit : src:string -> src_pos:int -> dst:bytes -> dst_pos:int -> len:int -> unit
  = "caml_blit_string" [@@noalloc]
(** The same without bounds checks. *)
