(** Parses format strings at run time, for {!CamlinternalFormat}. Not for direct use. *)

open CamlinternalFormatBasics

(** The one type at which formats are handled before they are checked. *)
type loose = (unit, unit, unit, unit, unit, unit) fmt

val parse : legacy:bool -> string -> loose
(** Without [legacy], flags that mean nothing are errors. @raise Failure on bad syntax. *)

val types_of : loose -> (unit, unit, unit, unit, unit, unit) fmtty
(** The arguments that a format takes. *)

val add_char : bytes -> char -> unit
val complement : char_set -> char_set
(** Operations on bitmaps of characters. *)

val float_letters : (char * float_kind_conv) list
(** The letter of each float conversion. *)
