(** The garbage collector: statistics, settings, finalisers and allocation sampling. Sizes are in
    words and include headers. *)

(** Counters since the program began, and the state of the major heap. *)
type stat = {
  minor_words : float;  (** allocated in the minor heap *)
  promoted_words : float;  (** moved from there to the major heap *)
  major_words : float;  (** allocated in the major heap, promoted words too *)
  minor_collections : int;
  major_collections : int;
  heap_words : int;  (** the major heap's size *)
  heap_chunks : int;
  live_words : int;  (** in use, with garbage that is not found yet *)
  live_blocks : int;
  free_words : int;
  free_blocks : int;
  largest_free : int;
  fragments : int;
  compactions : int;
  top_heap_words : int;  (** the greatest [heap_words] so far *)
  stack_size : int;
  forced_major_collections : int;  (** those that the program asked for *)
}

(** The settings. Those without a comment are kept only for compatibility. *)
type control = {
  minor_heap_size : int;  (** the minor heap's size *)
  major_heap_increment : int;
  space_overhead : int;  (** garbage tolerated, as a percentage of live data *)
  verbose : int;  (** bits that turn on messages *)
  max_overhead : int;
  stack_limit : int;  (** the greatest size of a stack *)
  allocation_policy : int;
  window_size : int;
  custom_major_ratio : int;  (** outside memory tolerated, as a percentage of the major heap *)
  custom_minor_ratio : int;  (** the same for the minor heap *)
  custom_minor_max_size : int;
}

external stat : unit -> stat = "caml_gc_stat"
external quick_stat : unit -> stat = "caml_gc_quick_stat"
(** The statistics: exact, after a full collection, or at once without counting blocks. *)

external counters : unit -> float * float * float = "caml_gc_counters"
external minor_words : unit -> (float [@unboxed])
  = "caml_gc_minor_words" "caml_gc_minor_words_unboxed"
(** The minor, promoted and major words so far, and the first alone. *)

external get : unit -> control = "caml_gc_get"
external set : control -> unit = "caml_gc_set"
(** Read and change the settings. *)

external minor : unit -> unit = "caml_gc_minor"
(** Empties the minor heap. *)

external major_slice : int -> int = "caml_gc_major_slice"
(** Does about this many words of major work, or with 0 the usual amount. *)

external major : unit -> unit = "caml_gc_major"
external full_major : unit -> unit = "caml_gc_full_major"
external compact : unit -> unit = "caml_gc_compaction"
(** Finish the current major cycle; free all that is unreachable; and also compact the heap. *)

val print_stat : out_channel -> unit
(** Prints {!val-stat} for people. *)

val allocated_bytes : unit -> float
(** The bytes allocated since the program began. *)

external get_minor_free : unit -> int = "caml_get_minor_free"
(** The free words in the minor heap. *)

(** {1 Finalisers} *)

val finalise : ('a -> unit) -> 'a -> unit
(** Calls the function on a value once that is unreachable, which may make it reachable again. The
    function must not hold the value. @raise Invalid_argument unless the value is an ordinary heap
    block. *)

val finalise_last : (unit -> unit) -> 'a -> unit
(** The same, but later, when the value is gone for good. *)

val finalise_release : unit -> unit
(** Lets the next finaliser start before the running one returns. *)

(** A function that runs at the end of each major cycle. *)
type alarm

val create_alarm : (unit -> unit) -> alarm
val delete_alarm : alarm -> unit
(** Start and stop an alarm. *)

val eventlog_pause : unit -> unit
val eventlog_resume : unit -> unit
(** @deprecated They do nothing. *)

(** {1 Sampling} *)

(** Samples allocated words at random, and follows the blocks that hold them through callbacks. *)
module Memprof : sig
  (** A profile. *)
  type t

  (** What allocated a block: ordinary code, unmarshalling, or a custom block's outside memory. *)
  type allocation_source = Normal | Marshal | Custom

  (** A sampled block. *)
  type allocation = private {
    n_samples : int;  (** how many of its words were sampled *)
    size : int;  (** without the header *)
    source : allocation_source;
    callstack : Printexc.raw_backtrace;
  }

  (** The callbacks. What one returns is given to the next for that block, and [None] stops
      following it. Allocations inside a callback are not sampled. *)
  type ('minor, 'major) tracker = {
    alloc_minor : allocation -> 'minor option;
    alloc_major : allocation -> 'major option;
    promote : 'minor -> 'major option;
    dealloc_minor : 'minor -> unit;
    dealloc_major : 'major -> unit;
  }

  val null_tracker : ('minor, 'major) tracker
  (** Callbacks that follow nothing. *)

  val start : sampling_rate:float -> ?callstack_size:int -> ('minor, 'major) tracker -> t
  (** Starts a profile that samples each word with probability [sampling_rate], and keeps at most
      [callstack_size] entries of each call stack. @raise Failure if one is sampling already. *)

  val stop : unit -> unit
  (** Stops sampling. Blocks sampled earlier still get their callbacks. @raise Failure if no profile
      is sampling. *)

  val discard : t -> unit
  (** Ends all callbacks of a stopped profile. @raise Failure if it is still sampling. *)
end
