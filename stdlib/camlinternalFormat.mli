(** Operations on format strings: printing, parsing, and checking types at run time. Not for direct
    use. *)

open CamlinternalFormatBasics

val is_in_char_set : char_set -> char -> bool
val rev_char_set : char_set -> char_set
(** Membership in a set of characters, and its complement. *)

(** A set of characters being built. *)
type mutable_char_set = bytes

val create_char_set : unit -> mutable_char_set
val add_in_char_set : mutable_char_set -> char -> unit
val freeze_char_set : mutable_char_set -> char_set
(** Build a set of characters. *)

(** A format that takes at least one argument. *)
type ('a, 'b, 'c, 'd, 'e, 'f) param_format_ebb =
  | Param_format_EBB :
      ('x -> 'a, 'b, 'c, 'd, 'e, 'f) fmt -> ('a, 'b, 'c, 'd, 'e, 'f) param_format_ebb

val param_format_of_ignored_format :
  ('a, 'b, 'c, 'd, 'y, 'x) ignored -> ('x, 'b, 'c, 'y, 'e, 'f) fmt ->
  ('a, 'b, 'c, 'd, 'e, 'f) param_format_ebb
(** An ignored conversion as an ordinary one, before the given format. *)

(** See {!CamlinternalPrint.acc}. *)
type ('b, 'c) acc_formatting_gen = ('b, 'c) CamlinternalPrint.acc_formatting_gen =
  | Acc_open_tag of ('b, 'c) acc | Acc_open_box of ('b, 'c) acc

and ('b, 'c) acc = ('b, 'c) CamlinternalPrint.acc =
  | Acc_formatting_lit of ('b, 'c) acc * formatting_lit
  | Acc_formatting_gen of ('b, 'c) acc * ('b, 'c) acc_formatting_gen
  | Acc_string_literal of ('b, 'c) acc * string
  | Acc_char_literal of ('b, 'c) acc * char
  | Acc_data_string of ('b, 'c) acc * string
  | Acc_data_char of ('b, 'c) acc * char
  | Acc_delay of ('b, 'c) acc * ('b -> 'c)
  | Acc_flush of ('b, 'c) acc
  | Acc_invalid_arg of ('b, 'c) acc * string
  | End_of_acc

(** The arguments of a function. *)
type ('a, 'b) heter_list =
  | Cons : 'c * ('a, 'b) heter_list -> ('c -> 'a, 'b) heter_list
  | Nil : ('b, 'b) heter_list

(** A format whose arguments are unknown. *)
type ('b, 'c, 'e, 'f) fmt_ebb = Fmt_EBB : ('a, 'b, 'c, 'd, 'e, 'f) fmt -> ('b, 'c, 'e, 'f) fmt_ebb

val make_printf : (('b, 'c) acc -> 'd) -> ('b, 'c) acc -> ('a, 'b, 'c, 'c, 'c, 'd) fmt -> 'a
val make_iprintf : ('s -> 'f) -> 's -> ('a, 'b, 'c, 'd, 'e, 'f) fmt -> 'a
val output_acc : out_channel -> (out_channel, unit) acc -> unit
val bufput_acc : Buffer.t -> (Buffer.t, unit) acc -> unit
val strput_acc : Buffer.t -> (unit, string) acc -> unit
(** See {!CamlinternalPrint}. *)

val type_format :
  ('x, 'b, 'c, 't, 'u, 'v) fmt -> ('a, 'b, 'c, 'd, 'e, 'f) fmtty -> ('a, 'b, 'c, 'd, 'e, 'f) fmt
(** A format at the given type. It raises an exception if the arguments differ. *)

val fmt_ebb_of_string : ?legacy_behavior:bool -> string -> ('b, 'c, 'e, 'f) fmt_ebb
(** Parses a format. If [legacy_behavior] is false, flags that mean nothing are
    errors. @raise Failure on bad syntax. *)

val format_of_string_fmtty :
  string -> ('a, 'b, 'c, 'd, 'e, 'f) fmtty -> ('a, 'b, 'c, 'd, 'e, 'f) format6
val format_of_string_format :
  string -> ('a, 'b, 'c, 'd, 'e, 'f) format6 -> ('a, 'b, 'c, 'd, 'e, 'f) format6
(** Parse a format that must have this type, or the type of this format. @raise Failure if it does
    not. *)

val char_of_iconv : int_conv -> char
val string_of_formatting_lit : formatting_lit -> string
val string_of_fmtty : ('a, 'b, 'c, 'd, 'e, 'f) fmtty -> string
val string_of_fmt : ('a, 'b, 'c, 'd, 'e, 'f) fmt -> string
(** Source text. *)

val open_box_of_string : string -> int * block_type
(** The indentation and kind that a box description such as ["hov 2"] gives. @raise Failure on bad
    syntax. *)

val symm :
  ('a1, 'b1, 'c1, 'd1, 'e1, 'f1, 'a2, 'b2, 'c2, 'd2, 'e2, 'f2) fmtty_rel ->
  ('a2, 'b2, 'c2, 'd2, 'e2, 'f2, 'a1, 'b1, 'c1, 'd1, 'e1, 'f1) fmtty_rel
val trans :
  ('a1, 'b1, 'c1, 'd1, 'e1, 'f1, 'a2, 'b2, 'c2, 'd2, 'e2, 'f2) fmtty_rel ->
  ('a2, 'b2, 'c2, 'd2, 'e2, 'f2, 'a3, 'b3, 'c3, 'd3, 'e3, 'f3) fmtty_rel ->
  ('a1, 'b1, 'c1, 'd1, 'e1, 'f1, 'a3, 'b3, 'c3, 'd3, 'e3, 'f3) fmtty_rel
val recast :
  ('a1, 'b1, 'c1, 'd1, 'e1, 'f1) fmt ->
  ('a1, 'b1, 'c1, 'd1, 'e1, 'f1, 'a2, 'b2, 'c2, 'd2, 'e2, 'f2) fmtty_rel ->
  ('a2, 'b2, 'c2, 'd2, 'e2, 'f2) fmt
(** Swap the readings of a relation, compose two, and move a format along one. *)
