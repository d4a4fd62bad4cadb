type stat = {
  minor_words : float;
  promoted_words : float;
  major_words : float;
  minor_collections : int;
  major_collections : int;
  heap_words : int;
  heap_chunks : int;
  live_words : int;
  live_blocks : int;
  free_words : int;
  free_blocks : int;
  largest_free : int;
  fragments : int;
  compactions : int;
  top_heap_words : int;
  stack_size : int;
  forced_major_collections : int;
}

type control = {
  minor_heap_size : int;
  major_heap_increment : int;
  space_overhead : int;
  verbose : int;
  max_overhead : int;
  stack_limit : int;
  allocation_policy : int;
  window_size : int;
  custom_major_ratio : int;
  custom_minor_ratio : int;
  custom_minor_max_size : int;
}

external stat : unit -> stat = "caml_gc_stat"
external quick_stat : unit -> stat = "caml_gc_quick_stat"
external counters : unit -> float * float * float = "caml_gc_counters"
external minor_words : unit -> (float [@unboxed])
  = "caml_gc_minor_words" "caml_gc_minor_words_unboxed"
external get : unit -> control = "caml_gc_get"
external set : control -> unit = "caml_gc_set"
external minor : unit -> unit = "caml_gc_minor"
external major_slice : int -> int = "caml_gc_major_slice"
external major : unit -> unit = "caml_gc_major"
external full_major : unit -> unit = "caml_gc_full_major"
external compact : unit -> unit = "caml_gc_compaction"
external get_minor_free : unit -> int = "caml_get_minor_free"
external finalise : ('a -> unit) -> 'a -> unit = "caml_final_register"
external finalise_last : (unit -> unit) -> 'a -> unit = "caml_final_register_called_without_value"
external finalise_release : unit -> unit = "caml_final_release"
external format_float : string -> float -> string = "caml_format_float"

let eventlog_pause () = ()
let eventlog_resume () = ()

let allocated_bytes () =
  let minor, promoted, major = counters () in
  float_of_int (Sys.word_size / 8) *. (minor +. major -. promoted)

let print_stat channel =
  let s = stat () in
  let row width (label, text) =
    let gap = String.make (max 0 (width - String.length text)) ' ' in
    output_string channel (label ^ gap ^ text ^ "\n")
  in
  let count label n = (label, string_of_int n) and words label x = (label, format_float "%.0f" x) in
  let aligned rows = Array.iter (row (String.length (snd rows.(0)))) rows in
  Array.iter (row 0)
    [|
      count "minor_collections:      " s.minor_collections;
      count "major_collections:      " s.major_collections;
      count "compactions:            " s.compactions;
      count "forced_major_collections: " s.forced_major_collections;
    |];
  output_char channel '\n';
  aligned
    [|
      words "minor_words:    " s.minor_words;
      words "promoted_words: " s.promoted_words;
      words "major_words:    " s.major_words;
    |];
  output_char channel '\n';
  aligned
    [|
      count "top_heap_words: " s.top_heap_words;
      count "heap_words:     " s.heap_words;
      count "live_words:     " s.live_words;
      count "free_words:     " s.free_words;
      count "largest_free:   " s.largest_free;
      count "fragments:      " s.fragments;
    |];
  output_char channel '\n';
  Array.iter (row 0)
    [|
      count "live_blocks: " s.live_blocks;
      count "free_blocks: " s.free_blocks;
      count "heap_chunks: " s.heap_chunks;
    |]

(* An alarm is the finaliser of a token that nothing holds. It finalises the token again each time,
   which keeps the token in the major heap until the end of the next cycle. *)
type alarm = { mutable active : bool }

let create_alarm action =
  let alarm = { active = true } in
  let rec ring token =
    if alarm.active then Fun.protect action ~finally:(fun () -> finalise ring token)
  in
  finalise ring (ref ());
  alarm

let delete_alarm alarm = alarm.active <- false

module Memprof = struct
  type t
  type allocation_source = Normal | Marshal | Custom

  type allocation = private {
    n_samples : int;
    size : int;
    source : allocation_source;
    callstack : Printexc.raw_backtrace;
  }

  type ('minor, 'major) tracker = {
    alloc_minor : allocation -> 'minor option;
    alloc_major : allocation -> 'major option;
    promote : 'minor -> 'major option;
    dealloc_minor : 'minor -> unit;
    dealloc_major : 'major -> unit;
  }

  external begin_profile : float -> int -> ('minor, 'major) tracker -> t = "caml_memprof_start"
  external stop : unit -> unit = "caml_memprof_stop"
  external discard : t -> unit = "caml_memprof_discard"

  let decline _ = None

  let null_tracker =
    {
      alloc_minor = decline;
      alloc_major = decline;
      promote = decline;
      dealloc_minor = ignore;
      dealloc_major = ignore;
    }

  let start ~sampling_rate ?(callstack_size = max_int) tracker =
    begin_profile sampling_rate callstack_size tracker
end
