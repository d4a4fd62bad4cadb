(** Allocation sampling through ephemerons.

    Each word allocated, headers included, is sampled with a fixed probability. For each block that
    has a sampled word, a callback may return an ephemeron, and the block becomes its key. The
    ephemerons that still have their key are then a fair sample of the live heap.

    {[
      let tracked = ref []

      let callback info =
        let ephemeron = Ephemeron.K1.create () in
        Ephemeron.K1.set_data ephemeron info;
        tracked := ephemeron :: !tracked;
        Some ephemeron

      let () = Memprof.start { sampling_rate = 1e-4; callstack_size = 20; callback }
    ]}

    This can run beside a {!Gc.Memprof} profile, dumps and a trace. *)

type alloc_kind =
  | Minor  (** In the minor heap. *)
  | Major  (** A large block, whose callback runs at once. *)
  | Major_postponed  (** A large block, whose callback had to wait for a safe point. *)
  | Serialized  (** Made by unmarshalling. *)

type sample_info = {
  n_samples : int;  (** How many of the block's words were drawn: at least 1. *)
  kind : alloc_kind;
  tag : int;
  size : int;  (** In words, without the header. *)
  callstack : Printexc.raw_backtrace;  (** Where it was allocated, innermost frame first. *)
}

type 'a callback = sample_info -> (Obj.t, 'a) Ephemeron.K1.t option
(** Returns an ephemeron that has no key, or [None] to ignore the block. What a callback allocates
    is not sampled. An exception that it raises comes out of the code that was running. If the block
    dies before a postponed callback runs, the key stays empty. *)

type 'a ctrl = {
  sampling_rate : float;  (** Samples a word, from 0 to 1. *)
  callstack_size : int;  (** The most frames to record. *)
  callback : 'a callback;
}

val start : 'a ctrl -> unit
(** Starts sampling, in place of any earlier call.

    @raise Invalid_argument if the rate is not between 0 and 1, or the size is negative. *)

val stop : unit -> unit
(** Runs the callbacks that are waiting, and stops. Does nothing if sampling is off. *)
