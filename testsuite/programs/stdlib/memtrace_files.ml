(* Traces written and read through Memtrace. *)
open Memtrace.Trace

let file = Filename.temp_file "trace" ".ctf"
let start_time = Timestamp.of_int64 1_700_000_000_000_000L

let at seconds =
  Timestamp.of_int64 (Int64.add (Timestamp.to_int64 start_time) (Int64.mul seconds 1_000_000L))

let info : Info.t =
  {
    sample_rate = 0.01; word_size = 64; executable_name = "a"; host_name = "h";
    ocaml_runtime_params = ""; pid = 77L; initial_domain = Domain_id.main_domain; start_time;
    context = Some "test";
  }

let open_writer () = Writer.create (Unix.openfile file [ O_WRONLY; O_TRUNC ] 0) info

let frames_of (code : Location_code.t) : Location.t list =
  let n = (code :> int) in
  let filename = Printf.sprintf "f%d.ml" (n mod 40) and defname = Printf.sprintf "F.g%d" n in
  if n = 0 then [] else [ { filename; line = n; start_char = 1; end_char = 999; defname } ]

let put writer time ~length stack =
  Writer.put_alloc writer time ~length ~nsamples:1 ~source:Minor ~decode_callstack_entry:frames_of
    ~callstack:(Array.of_list (List.map Location_code.Expert.of_int stack))

let read visit =
  let reader = Reader.open_ ~filename:file in
  Fun.protect ~finally:(fun () -> Reader.close reader) (fun () -> Reader.iter reader (visit reader))

let show reader time event =
  Printf.printf "%Ld %s\n" (Timedelta.to_int64 time) (Event.to_string (Reader.lookup_location_code reader) event)

let two_domains () =
  let first = open_writer () in
  let second = Writer.for_domain first ~domain:(Domain_id.Expert.of_int 1) in
  let id = put first (at 1L) ~length:2 [ 2; 2; 1 ] in
  ignore (put second (at 2L) ~length:500 [ 0; 1 ]);
  Writer.put_promote first (at 50L) id;
  Writer.put_collect second (at 100L) id;
  Writer.close first;
  read show

let random_stacks () =
  let writer = open_writer () and written = Queue.create () and wrong = ref 0 in
  for i = 1 to 3000 do
    let stack =
      List.init (Random.int 300) (fun depth -> if Random.int 9 = 0 then Random.int 900 else depth mod 3)
    in
    Queue.add (List.rev stack) written;
    ignore (put writer (at (Int64.of_int i)) ~length:(i mod 20) stack)
  done;
  Writer.close writer;
  read (fun reader _ -> function
    | Alloc { backtrace_buffer; backtrace_length; _ } ->
        let codes = List.init backtrace_length (Array.get backtrace_buffer) in
        let is_defined code = Reader.lookup_location_code reader code = frames_of code in
        if (codes :> int list) <> Queue.take written || not (List.for_all is_defined codes) then
          incr wrong
    | _ -> incr wrong);
  Printf.printf "wrong %d, missing %d\n" !wrong (Queue.length written)

let own_run name start =
  let stop = start () and outside = ref 0 and freed = ref 0 and heap = ref 0 in
  let is_tracing = Memtrace.currently_tracing () in
  Option.iter Memtrace.External.free (Memtrace.External.alloc ~bytes:1_000_000);
  ignore (Sys.opaque_identity (List.init 10_000 Fun.id));
  stop ();
  let external_id = ref None in
  read (fun _ _ -> function
    | Alloc { source = External; obj_id; _ } -> incr outside; external_id := Some obj_id
    | Alloc _ -> incr heap
    | Collect (id, _) when Some id = !external_id -> incr freed
    | _ -> ());
  Printf.printf "%s: tracing %b then %b, outside %d, freed %d, heap %b\n" name is_tracing
    (Memtrace.currently_tracing ()) !outside !freed (!heap > 100)

let () =
  two_domains ();
  random_stacks ();
  own_run "runtime" (fun () ->
      let tracer = Memtrace.start_tracing ~context:None ~sampling_rate:0.01 ~filename:file in
      fun () -> Memtrace.stop_tracing tracer);
  own_run "writer" (fun () ->
      let writer =
        Writer.create (Unix.openfile file [ O_WRONLY; O_TRUNC ] 0) { info with start_time = Timestamp.now () }
      in
      let tracer = Memtrace.Memprof_tracer.start ~sampling_rate:0.01 writer in
      fun () -> Memtrace.Memprof_tracer.stop tracer);
  Out_channel.with_open_bin file (fun channel -> output_string channel "not a trace at all");
  (try read show with Failure problem -> print_endline problem);
  Sys.remove file
