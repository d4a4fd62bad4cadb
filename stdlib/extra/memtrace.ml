module Trace = struct
  include MemtraceEvents
  module Reader = MemtraceReader
  module Writer = MemtraceWriter
end

let default_sampling_rate = 1e-6

module Geometric_sampler = struct
  type t = { rand : Random.State.t; scale : float }

  let make ?(rand = Random.State.make [| 0x6d656d |]) ~sampling_rate () =
    { rand; scale = 1. /. log1p (-.sampling_rate) }

  let copy ?rand sampler =
    { sampler with rand = Option.value rand ~default:(Random.State.copy sampler.rand) }

  let draw { rand; scale } =
    let misses = log (Random.State.float rand 1.) *. scale in
    if misses >= 0. && misses < float_of_int max_int then 1 + int_of_float misses else max_int
end

(* The runtime's tracer, which never touches the OCaml heap *)

external runtime_trace_if_requested : float -> string -> unit = "cria_trace_if_requested"
external runtime_start : string -> float -> string -> unit = "cria_trace_start"
external runtime_stop : unit -> unit = "cria_trace_stop"
external runtime_is_tracing : unit -> bool = "cria_trace_running"
external runtime_alloc : int -> int = "cria_trace_external_alloc"
external runtime_free : int -> unit = "cria_trace_external_free"

(* The tracer for a caller's writer *)

module Memprof_tracer = struct
  open Trace

  (* [pending] holds the writes that wait for the one in progress, which a sample or a thread switch
     may interrupt. Tokens are negative, and so differ from the runtime's. *)
  type t = {
    writer : Writer.t;
    report : exn -> unit;
    sampler : Geometric_sampler.t;
    pending : (unit -> unit) list Atomic.t;
    is_writing : bool Atomic.t;
    externals : (int, Obj_id.t option ref) Hashtbl.t;
    mutable profile : Gc.Memprof.t option;
    mutable words_to_sample : int;
    mutable failed : bool;
  }

  type ext_token = int

  let active = ref None
  let last_token = Atomic.make (-1)
  let active_tracer () = !active
  let current_domain () = Domain_id.Expert.of_int (Domain.self () :> int)

  let attempt tracer write =
    if not tracer.failed then
      try write ()
      with exn ->
        tracer.failed <- true;
        if exn <> Writer.Pid_changed then tracer.report exn

  let rec drain tracer =
    if Atomic.get tracer.pending != [] && not (Atomic.exchange tracer.is_writing true) then begin
      List.iter (attempt tracer) (List.rev (Atomic.exchange tracer.pending []));
      Atomic.set tracer.is_writing false;
      drain tracer
    end

  let rec submit tracer write =
    let earlier = Atomic.get tracer.pending in
    if Atomic.compare_and_set tracer.pending earlier (write :: earlier) then drain tracer
    else submit tracer write

  (* The block's id is known only once its allocation is written. *)
  let record_alloc tracer ~length ~nsamples ~source ~callstack =
    let id = ref None and now = Timestamp.now () in
    submit tracer (fun () ->
        let put = Writer.put_alloc_with_raw_backtrace in
        id := Some (put tracer.writer now ~length ~nsamples ~source ~callstack));
    id

  let record put tracer id =
    let now = Timestamp.now () in
    submit tracer (fun () -> Option.iter (put tracer.writer now) !id)

  let tracker tracer : _ Gc.Memprof.tracker =
    let born source ({ size; n_samples; callstack; _ } : Gc.Memprof.allocation) =
      Some (record_alloc tracer ~length:size ~nsamples:n_samples ~source ~callstack)
    in
    let promote id =
      record Writer.put_promote tracer id;
      Some id
    in
    let died = record Writer.put_collect tracer in
    let alloc_minor = born Minor and alloc_major = born Major in
    { alloc_minor; alloc_major; promote; dealloc_minor = died; dealloc_major = died }

  let print_failure exn = prerr_endline ("Memtrace failure: " ^ Printexc.to_string exn)

  let start ?(report_exn = print_failure) ~sampling_rate writer =
    let sampler = Geometric_sampler.make ~sampling_rate () in
    let tracer =
      {
        writer;
        sampler;
        report = report_exn;
        pending = Atomic.make [];
        is_writing = Atomic.make false;
        externals = Hashtbl.create 16;
        profile = None;
        words_to_sample = Geometric_sampler.draw sampler;
        failed = false;
      }
    in
    tracer.profile <- Some (Gc.Memprof.start ~sampling_rate (tracker tracer));
    active := Some tracer;
    tracer

  let stop tracer =
    match tracer.profile with
    | None -> ()
    | Some profile ->
        Gc.Memprof.stop ();
        Gc.Memprof.discard profile;
        tracer.profile <- None;
        active := None;
        submit tracer (fun () -> Writer.close tracer.writer)

  let rec count_samples tracer words count =
    let distance = tracer.words_to_sample in
    if words < distance then begin
      tracer.words_to_sample <- distance - words;
      count
    end
    else begin
      tracer.words_to_sample <- Geometric_sampler.draw tracer.sampler;
      count_samples tracer (words - distance) (count + 1)
    end

  let sample_external tracer bytes =
    let word = Sys.word_size / 8 in
    let length = (max bytes 0 + word - 1) / word in
    match count_samples tracer length 0 with
    | 0 -> None
    | nsamples ->
        let callstack = Printexc.get_callstack max_int in
        let id = record_alloc tracer ~length ~nsamples ~source:External ~callstack in
        let token = Atomic.fetch_and_add last_token (-1) in
        submit tracer (fun () -> Hashtbl.add tracer.externals token id);
        Some token

  let free_external token tracer =
    submit tracer (fun () ->
        Option.iter (record Writer.put_collect tracer) (Hashtbl.find_opt tracer.externals token);
        Hashtbl.remove tracer.externals token)

  let[@inline] ext_alloc ~bytes =
    match !active with
    | Some tracer -> sample_external tracer bytes
    | None -> ( match runtime_alloc bytes with -1 -> None | token -> Some token)

  let ext_free token =
    if token > 0 then runtime_free token else Option.iter (free_external token) !active
end

module External = struct
  type token = int

  let alloc = Memprof_tracer.ext_alloc
  let free = Memprof_tracer.ext_free
end

type tracer = { mutable running : bool }

let currently_tracing () = runtime_is_tracing () || Option.is_some !Memprof_tracer.active

let start_tracing ~context ~sampling_rate ~filename =
  runtime_start filename sampling_rate (Option.value context ~default:"");
  { running = true }

let stop_tracing tracer =
  if tracer.running then runtime_stop ();
  tracer.running <- false

let trace_if_requested ?(if_started = `Ignore) ?(context = "")
    ?(sampling_rate = default_sampling_rate) () =
  if not (sampling_rate > 0. && sampling_rate <= 1.) then
    invalid_arg "Memtrace.trace_if_requested: the rate must be above 0 and up to 1";
  if not (currently_tracing ()) then runtime_trace_if_requested sampling_rate context
  else if if_started = `Fail then failwith "Memtrace.trace_if_requested: a trace is already running"
