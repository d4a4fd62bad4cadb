(** The run-time support of parsers that ocamlyacc generates. *)

val symbol_start : unit -> int
val symbol_end : unit -> int
(** In an action, the offsets at which the rule's text starts and ends. *)

val rhs_start : int -> int
val rhs_end : int -> int
(** The same for one symbol of the rule, counted from 1. *)

val symbol_start_pos : unit -> Lexing.position
val symbol_end_pos : unit -> Lexing.position
val rhs_start_pos : int -> Lexing.position
val rhs_end_pos : int -> Lexing.position
(** The same as positions. *)

val clear_parser : unit -> unit
(** Lets go of the values that the last parse left behind. *)

(** The input is not in the grammar. An action may raise it to start error recovery. *)
exception Parse_error

val set_trace : bool -> bool
(** Sets whether parsers log their steps on [stderr], and gives the old setting. *)

(** {1 For generated code} *)

(** A running parser, and an automaton in the compressed form of Berkeley Yacc. *)
type parser_env
type parse_tables = {
  actions : (parser_env -> Obj.t) array;
  transl_const : int array;
  transl_block : int array;
  lhs : string;
  len : string;
  defred : string;
  dgoto : string;
  sindex : string;
  rindex : string;
  gindex : string;
  tablesize : int;
  table : string;
  check : string;
  error_function : string -> unit;
  names_const : string;
  names_block : string;
}

(** Ends a parse with this value. *)
exception YYexit of Obj.t

val yyparse : parse_tables -> int -> (Lexing.lexbuf -> 'a) -> Lexing.lexbuf -> 'b
(** Parses from an entry point. *)

val peek_val : parser_env -> int -> 'a
(** The value of a symbol of the rule, counted from 0 at its end. *)

val is_current_lookahead : 'a -> bool
(** Whether the last parse failed at a token with this constructor. *)

val parse_error : string -> unit
(** The default reaction to an error, which does nothing. *)
