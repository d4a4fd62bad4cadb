(** The run-time support of lexers that ocamllex generates. *)

(** A point in a file: its line, and the offsets of that line and of the point from the file's
    start. *)
type position = {
  pos_fname : string;
  pos_lnum : int;
  pos_bol : int;
  pos_cnum : int;
}

val dummy_pos : position
(** No point. *)

(** A lexer's input. The engine keeps [pos_cnum] in the positions up to date; actions keep the
    rest. *)
type lexbuf = {
  refill_buff : lexbuf -> unit;
  mutable lex_buffer : bytes;
  mutable lex_buffer_len : int;
  mutable lex_abs_pos : int;
  mutable lex_start_pos : int;
  mutable lex_curr_pos : int;
  mutable lex_last_pos : int;
  mutable lex_last_action : int;
  mutable lex_eof_reached : bool;
  mutable lex_mem : int array;
  mutable lex_start_p : position;
  mutable lex_curr_p : position;
}

val from_channel : ?with_positions:bool -> in_channel -> lexbuf
val from_string : ?with_positions:bool -> string -> lexbuf
val from_function : ?with_positions:bool -> (bytes -> int -> int) -> lexbuf
(** A new input, which keeps positions by default. The function fills a buffer with at most so many
    bytes, and counts them; 0 means the end. *)

val set_position : lexbuf -> position -> unit
val set_filename : lexbuf -> string -> unit
(** Set the current position, but for its file name; and set that name. *)

val with_positions : lexbuf -> bool
(** Whether the input keeps positions. *)

(** {1 In actions} *)

val lexeme : lexbuf -> string
val lexeme_char : lexbuf -> int -> char
(** The text that matched, and one of its characters. *)

val lexeme_start : lexbuf -> int
val lexeme_end : lexbuf -> int
val lexeme_start_p : lexbuf -> position
val lexeme_end_p : lexbuf -> position
(** Where it starts and ends, as offsets and as positions. *)

val new_line : lexbuf -> unit
(** Notes that a line starts at the current position. *)

val flush_input : lexbuf -> unit
(** Drops what is buffered, and counts offsets from 0 again. *)

(** {1 For generated code} *)

val sub_lexeme : lexbuf -> int -> int -> string
val sub_lexeme_opt : lexbuf -> int -> int -> string option
val sub_lexeme_char : lexbuf -> int -> char
val sub_lexeme_char_opt : lexbuf -> int -> char option
(** The text or character at indices of the buffer. A negative index gives [None]. *)

(** An automaton, as arrays of 16-bit little-endian integers. *)
type lex_tables = {
  lex_base : string;
  lex_backtrk : string;
  lex_default : string;
  lex_trans : string;
  lex_check : string;
  lex_base_code : string;
  lex_backtrk_code : string;
  lex_default_code : string;
  lex_trans_code : string;
  lex_check_code : string;
  lex_code : string;
}

val engine : lex_tables -> int -> lexbuf -> int
val new_engine : lex_tables -> int -> lexbuf -> int
(** Run it from a state, and give an action's number, or a negative state to resume from after a
    refill. The second also records submatches. *)
