(** Exceptions as text, backtraces and call stacks. *)

(** The type of exceptions. *)
type t = exn = ..

val to_string : exn -> string
val to_string_default : exn -> string
(** An exception as text, with or without the registered printers. *)

val print : ('a -> 'b) -> 'a -> 'b
(** Applies a function. An exception is printed on [stderr] and raised again. *)

val catch : ('a -> 'b) -> 'a -> 'b
(** As {!print}, but then exits with status 2. @deprecated The runtime does this for the whole
    program. *)

val print_backtrace : out_channel -> unit
val get_backtrace : unit -> string
(** The backtrace of this thread's latest exception, as text. *)

val record_backtrace : bool -> unit
val backtrace_status : unit -> bool
(** Set, and tell, whether backtraces are recorded. [OCAMLRUNPARAM=b] turns them on from the
    start. *)

val register_printer : (exn -> string option) -> unit
(** Adds a printer, which is tried before the earlier ones. It declines with [None] or by
    raising. *)

val use_printers : exn -> string option
(** The text from the first printer that does not decline. *)

(** {1 Raw backtraces} *)

(** A call stack, innermost first, and one of its return addresses. They mean nothing to another
    process. *)
type raw_backtrace
type raw_backtrace_entry = private int

val raw_backtrace_entries : raw_backtrace -> raw_backtrace_entry array
(** The return addresses. *)

val get_raw_backtrace : unit -> raw_backtrace
(** The backtrace of this thread's latest exception. *)

val print_raw_backtrace : out_channel -> raw_backtrace -> unit
val raw_backtrace_to_string : raw_backtrace -> string
(** A backtrace as text, a line for each frame. *)

external raise_with_backtrace : exn -> raw_backtrace -> 'a = "%raise_with_backtrace"
(** Raises an exception again, continuing the given backtrace. *)

external get_callstack : int -> raw_backtrace = "caml_get_current_callstack"
(** The current call stack, cut to this many entries. *)

val default_uncaught_exception_handler : exn -> raw_backtrace -> unit
(** Prints the exception and its backtrace on [stderr]. *)

val set_uncaught_exception_handler : (exn -> raw_backtrace -> unit) -> unit
(** Sets what runs, after the [at_exit] functions, when an exception ends the program. *)

(** {1 Frames} *)

(** One frame in the source. An entry has several if calls were inlined. *)
type backtrace_slot

val backtrace_slots : raw_backtrace -> backtrace_slot array option
val backtrace_slots_of_raw_entry : raw_backtrace_entry -> backtrace_slot array option
(** The frames, innermost first, or [None] if none has a known position. *)

(** A span of source. [start_char] and [end_char] count from the start of line [line_number], and
    [end_col] from that of [end_line]. *)
type location = {
  filename : string;
  line_number : int;
  start_char : int;
  end_char : int;
  end_line : int;
  end_col : int;
}

(** What is known of a frame. *)
module Slot : sig
  (** A frame. *)
  type t = backtrace_slot

  val is_raise : t -> bool
  val is_inline : t -> bool
  (** Whether the frame is a [raise], and whether its function was inlined in the next. *)

  val location : t -> location option
  val name : t -> string option
  (** Its span, and the name of its function. *)

  val format : int -> t -> string option
  (** Its line in a backtrace where it has this position, or [None] if it is not shown. *)
end

(** A frame that is not decoded yet. *)
type raw_backtrace_slot

val raw_backtrace_length : raw_backtrace -> int
(** The number of entries. *)

val get_raw_backtrace_slot : raw_backtrace -> int -> raw_backtrace_slot
(** The innermost frame of the entry at an index. *)

val convert_raw_backtrace_slot : raw_backtrace_slot -> backtrace_slot
(** Decodes a frame. *)

val get_raw_backtrace_next_slot : raw_backtrace_slot -> raw_backtrace_slot option
(** The frame that this one was inlined in, if any. *)

(** {1 Constructors} *)

val exn_slot_id : exn -> int
val exn_slot_name : exn -> string
(** The unique number, and the name, of an exception's constructor. *)

val string_of_extension_constructor : Obj.t -> string
(** A value of any extensible type, in the style of {!to_string_default}. *)
