(** Reads traces of versions 1 to 3. Programs reach this as {!Memtrace.Trace.Reader}.

    Damage raises [Failure], with the offset of its packet. A last packet that is cut short, and the
    packets of another process, are left out with a warning on [stderr]. *)

open MemtraceEvents

type t

val open_ : filename:string -> t
val create : Unix.file_descr -> t
(** Start reading a file, or a descriptor from its current position. *)

val info : t -> Info.t

val iter : t -> ?parse_backtraces:bool -> (Timedelta.t -> Event.t -> unit) -> unit
(** Visits every event in the order of the file. If [parse_backtraces] is false, stacks
    are empty. Each call starts again, which a pipe does not allow. *)

val lookup_location_code : t -> Location_code.t -> Location.t list
(** A code's frames, outermost first. @raise Invalid_argument if {!iter} has not met it yet. *)

val size_bytes : t -> int64
(** The size of the file. *)

val close : t -> unit
(** Closes the descriptor. *)
