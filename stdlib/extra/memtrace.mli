(** Traces of sampled allocations, with the interface of the memtrace library. [cria report] and the
    memtrace tools read them.

    {[ let () = Memtrace.trace_if_requested ~context:"my program" () ]} *)

val trace_if_requested :
  ?if_started:[ `Fail | `Ignore ] -> ?context:string -> ?sampling_rate:float -> unit -> unit
[@@cria.needs "memtrace"]
(** Traces until exit into the file that [MEMTRACE] names, if any. [MEMTRACE_RATE] wins over
    [sampling_rate]. A bad variable or file gets a warning, and the program runs untraced.

    @raise Invalid_argument unless [sampling_rate] is above 0 and at most 1.
    @raise Failure if a trace is running already and [if_started] is [`Fail]. *)

type tracer

val start_tracing : context:string option -> sampling_rate:float -> filename:string -> tracer
(** Starts a trace, which stops at exit at the latest.

    @raise Failure if one is running already.
    @raise Invalid_argument on a bad rate, or a file that cannot be written. *)

val stop_tracing : tracer -> unit
(** Ends a trace, unless it has ended. *)

val currently_tracing : unit -> bool

val default_sampling_rate : float
(** [1e-6] samples per word. *)

(** Memory that the program manages itself. *)
module External : sig
  type token [@@immediate]

  val alloc : bytes:int -> token option
  (** Reports an allocation, and gives a token if it was sampled. *)

  val free : token -> unit
  (** Reports that a sampled allocation was freed. *)
end

(** Reading and writing trace files. *)
module Trace : sig
  include module type of struct
    include MemtraceEvents
  end

  module Reader = MemtraceReader
  module Writer = MemtraceWriter
end

(** Samples into a writer of the caller's. It takes the program's one {!Gc.Memprof} profile. *)
module Memprof_tracer : sig
  type t

  val start : ?report_exn:(exn -> unit) -> sampling_rate:float -> Trace.Writer.t -> t
  (** If the writer fails, [report_exn] is called once and no more is recorded. *)

  val stop : t -> unit
  (** Stops sampling and closes the writer, unless that is done. *)

  val active_tracer : unit -> t option
  val current_domain : unit -> Trace.Domain_id.t

  type ext_token = External.token

  val ext_alloc : bytes:int -> ext_token option
  val ext_free : ext_token -> unit
  (** The same as {!External}. *)
end

(** The distances between samples. *)
module Geometric_sampler : sig
  type t

  val make : ?rand:Random.State.t -> sampling_rate:float -> unit -> t
  val copy : ?rand:Random.State.t -> t -> t

  val draw : t -> int
  (** At least 1, and [1 / sampling_rate] on average. *)
end
