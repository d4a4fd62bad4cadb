(** Writes traces. Programs reach this as {!Memtrace.Trace.Writer}.

    A trace has version 2, which every memtrace tool reads, unless it has domains other than the
    main one. Of a stack deeper than 3000 codes, the innermost are kept. *)

open MemtraceEvents

(** The events of one domain, on their way to a file. *)
type t

(** [getpid] gives another answer than at first, so this is a forked child. Nothing was written. *)
exception Pid_changed

val create : Unix.file_descr -> ?getpid:(unit -> int64) -> Info.t -> t
(** Writes the trace info, and gives the writer of the initial domain. *)

val put_alloc :
  t -> Timestamp.t -> length:int -> nsamples:int -> source:Allocation_source.t ->
  callstack:Location_code.t array -> decode_callstack_entry:(Location_code.t -> Location.t list) ->
  Obj_id.t
(** Records an allocation. [callstack] runs innermost first, and [decode_callstack_entry] gives the
    frames of each new code, outermost first. A time that goes back counts as the latest so far. *)

val put_alloc_with_raw_backtrace :
  t -> Timestamp.t -> length:int -> nsamples:int -> source:Allocation_source.t ->
  callstack:Printexc.raw_backtrace -> Obj_id.t

val put_alloc_with_suffix_of_raw_backtrace :
  t -> Timestamp.t -> length:int -> nsamples:int -> source:Allocation_source.t ->
  callstack:Printexc.raw_backtrace -> drop_slots:int -> Obj_id.t
(** The same with a stack of this program, whole or without its innermost entries. *)

val put_promote : t -> Timestamp.t -> Obj_id.t -> unit
val put_collect : t -> Timestamp.t -> Obj_id.t -> unit
(** Record that a block moved to the major heap, and that it died. *)

val put_event :
  t -> decode_callstack_entry:(Location_code.t -> Location.t list) -> Timestamp.t -> Event.t -> unit
(** Records an event as a reader gives it.

    @raise Invalid_argument if time goes back, or if an allocation's id is not the next. *)

val flush : t -> unit
(** Writes what this writer has buffered. *)

val close : t -> unit
(** Flushes the writers of every domain, and closes the descriptor. *)

val domain : t -> Domain_id.t

val for_domain : t -> domain:Domain_id.t -> t
(** The writer of another domain, on the same file. The first one changes the file's version.

    @raise Invalid_argument if that is too late: events are written already, or it is a pipe. *)

(** Takes the events of every domain, and always writes version 3. *)
module Multiplexed_domains : sig
  type t

  val create : Unix.file_descr -> ?getpid:(unit -> int64) -> Info.t -> t

  val put_event :
    t -> decode_callstack_entry:(Location_code.t -> Location.t list) -> Timestamp.t -> Event.t ->
    unit

  val next_alloc_id : t -> domain:Domain_id.t -> Obj_id.t
  (** The id that the domain's next allocation must have. *)

  val flush : t -> unit
end
