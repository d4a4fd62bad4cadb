(** The printing half of {!CamlinternalFormat}, which is all that {!Printf} needs. Not for direct
    use. *)

open CamlinternalFormatBasics

(** What a format has to print, last piece first. Nothing is printed until every argument has been
    given, so a partial application has no effect and can be used many times. *)
type ('b, 'c) acc =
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

and ('b, 'c) acc_formatting_gen = Acc_open_tag of ('b, 'c) acc | Acc_open_box of ('b, 'c) acc

val make_printf : (('b, 'c) acc -> 'd) -> ('b, 'c) acc -> ('a, 'b, 'c, 'c, 'c, 'd) fmt -> 'a
(** Takes the arguments of a format, and gives the converted pieces to the continuation. *)

val make_iprintf : ('s -> 'f) -> 's -> ('a, 'b, 'c, 'd, 'e, 'f) fmt -> 'a
(** Takes the arguments of a format, and drops them. *)

val output_acc : out_channel -> (out_channel, unit) acc -> unit
val bufput_acc : Buffer.t -> (Buffer.t, unit) acc -> unit
val strput_acc : Buffer.t -> (unit, string) acc -> unit
(** Print the pieces, in order. *)

val string_of_acc : (unit, string) acc -> string
(** What {!strput_acc} would print. *)

val char_of_iconv : int_conv -> char
val string_of_formatting_lit : formatting_lit -> string
val string_of_fmtty : ('a, 'b, 'c, 'd, 'e, 'f) fmtty -> string
(** Source text. *)

val count_readers : ('a, 'b, 'c, 'd, 'e, 'f) fmtty -> int
(** How many [%r] conversions there are. *)
