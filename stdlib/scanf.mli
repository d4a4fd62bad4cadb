(** Formatted input.

    In a format, a space skips any blanks, a newline matches LF or CRLF, and other characters match
    themselves. Conversions are those of {!Printf}, and a width limits how much they read. [%s]
    reads up to a blank, or up to and without [c] when [@c] follows; [%\[a-z\]] reads the characters
    of a set, and [%\[^a-z\]] the others; [%0c] looks at a character and leaves it; [%r] calls a
    reader; [%l], [%n] and [%N] count lines, characters and tokens; [%!] requires the end; and the
    flag [_] drops a value. *)

(** Sources of characters. *)
module Scanning : sig
  (** A source, with one character of look-ahead. *)
  type in_channel
  type scanbuf = in_channel

  val stdin : in_channel
  (** The standard input. *)

  (** A path. *)
  type file_name = string

  val open_in : file_name -> in_channel
  val open_in_bin : file_name -> in_channel
  (** Open a file, which is closed when its end is reached. *)

  val close_in : in_channel -> unit
  (** Closes a source's channel, if it has one. *)

  val from_file : file_name -> in_channel
  val from_file_bin : string -> in_channel
  (** Open a file, which is closed when its end is reached. *)

  val from_string : string -> in_channel
  val from_function : (unit -> char) -> in_channel
  val from_channel : Stdlib.in_channel -> in_channel
  (** Other sources. The function raises [End_of_file] at the end. A channel is read ahead in
      blocks. *)

  val end_of_input : in_channel -> bool
  val beginning_of_input : in_channel -> bool
  (** Whether nothing is left, and whether nothing was consumed. *)

  val name_of_input : in_channel -> string
  (** The file's name, or a description of the source. *)
end

(** Takes a format, its readers, and a function to apply to the values read. *)
type ('a, 'b, 'c, 'd) scanner = ('a, Scanning.in_channel, 'b, 'c, 'a -> 'd, 'd) format6 -> 'c
type ('a, 'b, 'c, 'd) scanner_opt =
  ('a, Scanning.in_channel, 'b, 'c, 'a -> 'd option, 'd) format6 -> 'c

(** The input does not match the format. *)
exception Scan_failure of string

val bscanf : Scanning.in_channel -> ('a, 'b, 'c, 'd) scanner
val bscanf_opt : Scanning.in_channel -> ('a, 'b, 'c, 'd) scanner_opt
val sscanf : string -> ('a, 'b, 'c, 'd) scanner
val sscanf_opt : string -> ('a, 'b, 'c, 'd) scanner_opt
val scanf : ('a, 'b, 'c, 'd) scanner
val scanf_opt : ('a, 'b, 'c, 'd) scanner_opt
(** Scan a source, a string, or the standard input. A mismatch or a bad number raises
    {!Scan_failure}, and too little input [End_of_file]; the [_opt] functions give [None] for
    both. *)

val kscanf : Scanning.in_channel -> (Scanning.in_channel -> exn -> 'd) -> ('a, 'b, 'c, 'd) scanner
val ksscanf : string -> (Scanning.in_channel -> exn -> 'd) -> ('a, 'b, 'c, 'd) scanner
(** The same, but a failure calls the given function. *)

val bscanf_format :
  Scanning.in_channel -> ('a, 'b, 'c, 'd, 'e, 'f) format6 ->
  (('a, 'b, 'c, 'd, 'e, 'f) format6 -> 'g) -> 'g
val sscanf_format :
  string -> ('a, 'b, 'c, 'd, 'e, 'f) format6 -> (('a, 'b, 'c, 'd, 'e, 'f) format6 -> 'g) -> 'g
(** Read a string literal that holds a format with the type of the given one. *)

val format_from_string :
  string -> ('a, 'b, 'c, 'd, 'e, 'f) format6 -> ('a, 'b, 'c, 'd, 'e, 'f) format6
(** Parses a format with the type of the given one. @raise Scan_failure if it has another. *)

val unescaped : string -> string
(** The inverse of {!String.escaped}. @raise Scan_failure on a bad escape or a bare double quote. *)
