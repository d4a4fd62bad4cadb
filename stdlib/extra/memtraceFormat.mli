(** What the reader and the writer of {!Memtrace.Trace} share. Not for direct use. *)

val magic : int32
val max_packet : int

val header_size : version:int -> int
(** The size of a packet's header, in bytes. *)

val time_bits : int
(** How many low bits of its time an event holds, below its kind. *)

val kind_info : int
val kind_location : int
val kind_alloc : int
val kind_promote : int
val kind_collect : int

val kind_short_alloc : int
val max_short_length : int
(** One sample in a short minor block has the kind [kind_short_alloc + length]. *)

val cache_slots : int
(** The size of the cache of location codes. *)

(** Lists of recent names, in which using one moves it to the front. *)
module Recent : sig
  type 'a t

  val capacity : int
  (** Also the index that announces a new name. *)

  val create : unit -> 'a t

  val index : ('a -> bool) -> 'a t -> int
  (** The position of the first entry that passes a test, or {!capacity}. *)

  val use : 'a t -> int -> 'a
  (** Moves an entry to the front. @raise Invalid_argument if there is none at this index. *)

  val insert : 'a t -> ('a option -> 'a) -> 'a
  (** Puts a new entry at the front. The function that makes it is given the one that drops out. *)
end

(** The state of one domain's codec, which is the same on both sides after each event. *)
type state = {
  files : (string * string Recent.t) Recent.t;  (** each with its functions *)
  codes : int array;
  successors : int array;  (** for each slot, the one that last followed it *)
  mutable stack : MemtraceEvents.Location_code.t array;  (** the latest, outermost first *)
  mutable depth : int;
}

val fresh_state : unit -> state

val add_file : state -> string -> string * string Recent.t
(** Enters a new file, which inherits the functions of the one that it displaces. *)
