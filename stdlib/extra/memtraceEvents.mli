(** What a trace holds. Programs reach these modules as part of {!Memtrace.Trace}. *)

(** Instants. *)
module Timestamp : sig
  type t

  val now : unit -> t

  val of_int64 : int64 -> t
  val to_int64 : t -> int64
  (** Microseconds since 1970. *)

  val of_float : float -> t
  val to_float : t -> float
  (** Seconds since 1970. *)
end

(** Times since the start of a trace. *)
module Timedelta : sig
  type t

  val of_int64 : int64 -> t
  val to_int64 : t -> int64
  (** Microseconds. *)

  val offset : Timestamp.t -> t -> Timestamp.t
  (** The instant that comes this long after another. *)
end

(** Frames of call stacks. *)
module Location : sig
  type t = { filename : string; line : int; start_char : int; end_char : int; defname : string }

  val to_string : t -> string
  (** [defname@filename:line:start-end]. *)

  val unknown : t
  (** What stands for a frame of which nothing is known. *)
end

(** Numbers that sampled blocks have within a trace. *)
module Obj_id : sig
  type t = private int

  module Tbl : Hashtbl.SeededS with type key = t

  module Expert : sig
    val of_int : int -> t
  end
end

(** Entries of call stacks. Each stands for a list of frames: several, where calls were inlined. *)
module Location_code : sig
  type t = private int

  module Tbl : Hashtbl.SeededS with type key = t

  module Expert : sig
    val of_int : int -> t
  end
end

(** Numbers of domains. *)
module Domain_id : sig
  type t = private int

  val main_domain : t

  module Expert : sig
    val of_int : int -> t
  end
end

(** Where a block was born: in either heap, or outside both. *)
module Allocation_source : sig
  type t = Minor | Major | External
end

module Event : sig
  type t =
    | Alloc of {
        obj_id : Obj_id.t;
        length : int;  (** in words, without the header *)
        domain : Domain_id.t;
        nsamples : int;
        source : Allocation_source.t;
        backtrace_buffer : Location_code.t array;  (** outermost first; later events reuse it *)
        backtrace_length : int;  (** how much of the buffer counts *)
        common_prefix : int;  (** how much the domain's previous stack shares; may be too high *)
      }
    | Promote of Obj_id.t * Domain_id.t
    | Collect of Obj_id.t * Domain_id.t

  val domain : t -> Domain_id.t

  val to_string : (Location_code.t -> Location.t list) -> t -> string
  (** One line for people, given the frames of each code. *)
end

(** What a trace says of the whole run. *)
module Info : sig
  type t = {
    sample_rate : float;  (** samples per word *)
    word_size : int;  (** in bits *)
    executable_name : string;
    host_name : string;
    ocaml_runtime_params : string;
    pid : Int64.t;
    initial_domain : Domain_id.t;
    start_time : Timestamp.t;
    context : string option;  (** the user's own text *)
  }
end
