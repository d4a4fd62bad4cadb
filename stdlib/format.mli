(** Pretty-printing. Text goes into nested boxes, with hints where a line may break, and the
    formatter chooses the breaks that keep it within the margin. Each function [pp_f] takes a
    formatter, and [f] does the same to this domain's standard one.

    Formats are those of {!Printf}, with these additions: [@\[<kind n>] and [@\]] open and close a
    box, whose kind is [h], [v], [hv], [hov] or [b]; [@ ], [@,] and [@;<spaces offset>] are hints;
    [@\n] forces a break; [@.] and [@?] flush, with and without a newline; [@<n>] gives the next
    item's width; [@\{<name>] and [@\}] open and close a tag; and [@@] is an at sign. *)

(** A destination, with the state of its layout. It must not be used by two threads at once. *)
type formatter

(** {1 Boxes} *)

val pp_open_box : formatter -> int -> unit
val open_box : int -> unit
(** Open a box with this indentation, whose hints break when what follows does not fit, or when that
    would move left. *)

val pp_close_box : formatter -> unit -> unit
val close_box : unit -> unit
(** Close the innermost box. *)

val pp_open_hbox : formatter -> unit -> unit
val open_hbox : unit -> unit
val pp_open_vbox : formatter -> int -> unit
val open_vbox : int -> unit
val pp_open_hvbox : formatter -> int -> unit
val open_hvbox : int -> unit
val pp_open_hovbox : formatter -> int -> unit
val open_hovbox : int -> unit
(** Open a box whose hints break never ([h]), always ([v]), all or none ([hv]), or when what follows
    does not fit ([hov]). *)

(** {1 Text} *)

val pp_print_string : formatter -> string -> unit
val print_string : string -> unit
val pp_print_substring : pos:int -> len:int -> formatter -> string -> unit
val print_substring : pos:int -> len:int -> string -> unit
val pp_print_bytes : formatter -> bytes -> unit
val print_bytes : bytes -> unit
(** Print text, or a slice of it. *)

val pp_print_as : formatter -> int -> string -> unit
val print_as : int -> string -> unit
val pp_print_substring_as : pos:int -> len:int -> formatter -> int -> string -> unit
val print_substring_as : pos:int -> len:int -> int -> string -> unit
(** Print text that takes this many columns. *)

val pp_print_int : formatter -> int -> unit
val print_int : int -> unit
val pp_print_float : formatter -> float -> unit
val print_float : float -> unit
val pp_print_char : formatter -> char -> unit
val print_char : char -> unit
val pp_print_bool : formatter -> bool -> unit
val print_bool : bool -> unit
(** Print a value. *)

val pp_print_nothing : formatter -> unit -> unit
(** Does nothing. *)

(** {1 Breaks} *)

val pp_print_space : formatter -> unit -> unit
val print_space : unit -> unit
val pp_print_cut : formatter -> unit -> unit
val print_cut : unit -> unit
val pp_print_break : formatter -> int -> int -> unit
val print_break : int -> int -> unit
(** Hints. Unbroken, they print one space, none, or the first number; broken, the second number adds
    to the indentation. *)

val pp_print_custom_break :
  formatter -> fits:string * int * string -> breaks:string * int * string -> unit
(** A hint with text before and after its spaces, or its line break. *)

val pp_force_newline : formatter -> unit -> unit
val force_newline : unit -> unit
(** Break the line within the box. *)

val pp_print_if_newline : formatter -> unit -> unit
val print_if_newline : unit -> unit
(** Drop the next item unless the line has just broken. *)

val pp_print_flush : formatter -> unit -> unit
val print_flush : unit -> unit
val pp_print_newline : formatter -> unit -> unit
val print_newline : unit -> unit
(** Close every box and write everything out, with or without a final newline. *)

(** {1 Geometry} *)

val pp_infinity : int
(** A width above every margin. *)

val pp_set_margin : formatter -> int -> unit
val set_margin : int -> unit
val pp_get_margin : formatter -> unit -> int
val get_margin : unit -> int
(** The length of a line, at first 78. Setting it drops pending text. *)

val pp_set_max_indent : formatter -> int -> unit
val set_max_indent : int -> unit
val pp_get_max_indent : formatter -> unit -> int
val get_max_indent : unit -> int
(** The column beyond which no line is indented and no box opens, at first 68. *)

(** Both limits. *)
type geometry = { max_indent : int; margin : int }

val check_geometry : geometry -> bool
(** Whether [1 < max_indent < margin < pp_infinity]. *)

val pp_set_geometry : formatter -> max_indent:int -> margin:int -> unit
val set_geometry : max_indent:int -> margin:int -> unit
val pp_safe_set_geometry : formatter -> max_indent:int -> margin:int -> unit
val safe_set_geometry : max_indent:int -> margin:int -> unit
val pp_update_geometry : formatter -> (geometry -> geometry) -> unit
val update_geometry : (geometry -> geometry) -> unit
val pp_get_geometry : formatter -> unit -> geometry
val get_geometry : unit -> geometry
(** Both limits at once. If {!check_geometry} fails, [set] raises [Invalid_argument] and [safe_set]
    does nothing. *)

val pp_set_max_boxes : formatter -> int -> unit
val set_max_boxes : int -> unit
val pp_get_max_boxes : formatter -> unit -> int
val get_max_boxes : unit -> int
val pp_over_max_boxes : formatter -> unit -> bool
val over_max_boxes : unit -> bool
(** The depth from which boxes print as an ellipsis, and whether it is reached. *)

(** {1 Tabulation} *)

val pp_open_tbox : formatter -> unit -> unit
val open_tbox : unit -> unit
val pp_close_tbox : formatter -> unit -> unit
val close_tbox : unit -> unit
(** Open and close a box that has tab stops. *)

val pp_set_tab : formatter -> unit -> unit
val set_tab : unit -> unit
(** Put a tab stop at the current column. *)

val pp_print_tab : formatter -> unit -> unit
val print_tab : unit -> unit
val pp_print_tbreak : formatter -> int -> int -> unit
val print_tbreak : int -> int -> unit
(** Move to the next tab stop plus the first number, or else to the first stop of a new line plus
    the second. *)

val pp_set_ellipsis_text : formatter -> string -> unit
val set_ellipsis_text : string -> unit
val pp_get_ellipsis_text : formatter -> unit -> string
val get_ellipsis_text : unit -> string
(** What stands for boxes that are too deep, at first a dot. *)

(** {1 Tags} *)

(** Annotations on spans of text. Formats make [String_tag]. *)
type stag = ..
type tag = string
type stag += String_tag of tag

val pp_open_stag : formatter -> stag -> unit
val open_stag : stag -> unit
val pp_close_stag : formatter -> unit -> unit
val close_stag : unit -> unit
(** Open and close a span. *)

val pp_set_tags : formatter -> bool -> unit
val set_tags : bool -> unit
val pp_set_print_tags : formatter -> bool -> unit
val set_print_tags : bool -> unit
val pp_set_mark_tags : formatter -> bool -> unit
val set_mark_tags : bool -> unit
val pp_get_print_tags : formatter -> unit -> bool
val get_print_tags : unit -> bool
val pp_get_mark_tags : formatter -> unit -> bool
val get_mark_tags : unit -> bool
(** Whether the printing and the marking functions of {!formatter_stag_functions} are called; at
    first, neither. [set_tags] sets both. *)

(** {1 Destinations} *)

val pp_set_formatter_out_channel : formatter -> out_channel -> unit
val set_formatter_out_channel : out_channel -> unit
(** Redirect to a channel. *)

val pp_set_formatter_output_functions :
  formatter -> (string -> int -> int -> unit) -> (unit -> unit) -> unit
val set_formatter_output_functions : (string -> int -> int -> unit) -> (unit -> unit) -> unit
val pp_get_formatter_output_functions :
  formatter -> unit -> (string -> int -> int -> unit) * (unit -> unit)
val get_formatter_output_functions : unit -> (string -> int -> int -> unit) * (unit -> unit)
(** The functions that write a slice and flush. *)

(** All the functions through which a formatter writes. *)
type formatter_out_functions = {
  out_string : string -> int -> int -> unit;
  out_flush : unit -> unit;
  out_newline : unit -> unit;
  out_spaces : int -> unit;
  out_indent : int -> unit;
}

val pp_set_formatter_out_functions : formatter -> formatter_out_functions -> unit
val set_formatter_out_functions : formatter_out_functions -> unit
val pp_get_formatter_out_functions : formatter -> unit -> formatter_out_functions
val get_formatter_out_functions : unit -> formatter_out_functions
(** Set and get them. *)

(** What tags do. Marks are written straight out and take no width; the printing functions may print
    to the formatter. *)
type formatter_stag_functions = {
  mark_open_stag : stag -> string;
  mark_close_stag : stag -> string;
  print_open_stag : stag -> unit;
  print_close_stag : stag -> unit;
}

val pp_set_formatter_stag_functions : formatter -> formatter_stag_functions -> unit
val set_formatter_stag_functions : formatter_stag_functions -> unit
val pp_get_formatter_stag_functions : formatter -> unit -> formatter_stag_functions
val get_formatter_stag_functions : unit -> formatter_stag_functions
(** Set and get them. *)

val formatter_of_out_channel : out_channel -> formatter
(** A new formatter on a channel. *)

val synchronized_formatter_of_out_channel : out_channel -> formatter CamlinternalDls.key
(** A formatter for each domain, which holds its text until it is flushed. *)

val std_formatter : formatter
val get_std_formatter : unit -> formatter
val err_formatter : formatter
val get_err_formatter : unit -> formatter
(** The formatters on [stdout] and [stderr]: the first domain's, and the caller's. They are flushed
    at exit. *)

val formatter_of_buffer : Buffer.t -> formatter
(** A new formatter on a buffer. *)

val stdbuf : Buffer.t
val get_stdbuf : unit -> Buffer.t
val str_formatter : formatter
val get_str_formatter : unit -> formatter
(** A buffer and a formatter on it: the first domain's, and the caller's. *)

val flush_str_formatter : unit -> string
(** Flushes that formatter, and takes the buffer's contents. *)

val make_formatter : (string -> int -> int -> unit) -> (unit -> unit) -> formatter
(** A new formatter, from functions that write a slice and flush. *)

val make_synchronized_formatter :
  (string -> int -> int -> unit) -> (unit -> unit) -> formatter CamlinternalDls.key
(** A formatter for each domain, which holds its text until it is flushed. *)

val formatter_of_out_functions : formatter_out_functions -> formatter
(** A new formatter, from all its functions. *)

(** Output recorded as a list of calls. *)
type symbolic_output_item =
  | Output_flush
  | Output_newline
  | Output_string of string
  | Output_spaces of int
  | Output_indent of int

type symbolic_output_buffer

val make_symbolic_output_buffer : unit -> symbolic_output_buffer
val clear_symbolic_output_buffer : symbolic_output_buffer -> unit
val get_symbolic_output_buffer : symbolic_output_buffer -> symbolic_output_item list
val flush_symbolic_output_buffer : symbolic_output_buffer -> symbolic_output_item list
val add_symbolic_output_item : symbolic_output_buffer -> symbolic_output_item -> unit
val formatter_of_symbolic_output_buffer : symbolic_output_buffer -> formatter
(** Make a record, empty it, read it, read and empty it, add to it, and print into it. *)

(** {1 Collections} *)

val pp_print_iter :
  ?pp_sep:(formatter -> unit -> unit) -> (('a -> unit) -> 'b -> unit) ->
  (formatter -> 'a -> unit) -> formatter -> 'b -> unit
val pp_print_list :
  ?pp_sep:(formatter -> unit -> unit) -> (formatter -> 'a -> unit) -> formatter -> 'a list ->
  unit
val pp_print_array :
  ?pp_sep:(formatter -> unit -> unit) -> (formatter -> 'a -> unit) -> formatter -> 'a array ->
  unit
val pp_print_seq :
  ?pp_sep:(formatter -> unit -> unit) -> (formatter -> 'a -> unit) -> formatter -> 'a Seq.t ->
  unit
(** Print each element, with [pp_sep] (by default a cut) between them. *)

val pp_print_text : formatter -> string -> unit
(** Prints text whose spaces are hints and whose newlines are forced breaks. *)

val pp_print_option :
  ?none:(formatter -> unit -> unit) -> (formatter -> 'a -> unit) -> formatter -> 'a option ->
  unit
val pp_print_result :
  ok:(formatter -> 'a -> unit) -> error:(formatter -> 'e -> unit) -> formatter ->
  ('a, 'e) result -> unit
val pp_print_either :
  left:(formatter -> 'a -> unit) -> right:(formatter -> 'b -> unit) -> formatter ->
  ('a, 'b) Either.t -> unit
(** Print the content with the matching printer. *)

(** {1 Formats} *)

val fprintf : formatter -> ('a, formatter, unit) format -> 'a
val printf : ('a, formatter, unit) format -> 'a
val eprintf : ('a, formatter, unit) format -> 'a
(** Print to a formatter, the standard one, and the one for errors. *)

val sprintf : ('a, unit, string) format -> 'a
val asprintf : ('a, formatter, unit, string) format4 -> 'a
(** Give the text as a string. Only the second accepts ordinary [%a] printers. *)

val dprintf : ('a, formatter, unit, formatter -> unit) format4 -> 'a
(** Gives a function that prints when it has a formatter. *)

val ifprintf : formatter -> ('a, formatter, unit) format -> 'a
(** Takes the arguments and prints nothing. *)

val kfprintf : (formatter -> 'a) -> formatter -> ('b, formatter, unit, 'a) format4 -> 'b
val kdprintf : ((formatter -> unit) -> 'a) -> ('b, formatter, unit, 'a) format4 -> 'b
val ikfprintf : (formatter -> 'a) -> formatter -> ('b, formatter, unit, 'a) format4 -> 'b
val ksprintf : (string -> 'a) -> ('b, unit, string, 'a) format4 -> 'b
val kasprintf : (string -> 'a) -> ('b, formatter, unit, 'a) format4 -> 'b
(** The same, but they end by calling their first argument. *)
