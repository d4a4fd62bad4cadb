open MemtraceEvents
open MemtraceFormat

exception Pid_changed

type file = {
  fd : Unix.file_descr;
  info : Info.t;
  getpid : unit -> int64;
  pid : int64;
  mutable version : int;
  mutable info_size : int;
  mutable has_events : bool;
  run_owners : (int, Domain_id.t) Hashtbl.t;  (** the domain of each run of ids *)
  mutable writers : t list;
}

(* An event is built in [event], and then moves to [packet] whole. *)
and t = {
  file : file;
  domain : Domain_id.t;
  codec : state;
  defined : unit Location_code.Tbl.t;
  event : Buffer.t;
  packet : Buffer.t;
  mutable time_begin : int64;
  mutable latest : int64;
  mutable id_begin : int;
  mutable next_id : int;
  mutable reserved_until : int;
}

(* These keep every event within a packet. *)
let max_depth = 3000
let max_text = 4000
let max_location_size = 30000

(* Domains take ids in runs, since those of a packet are consecutive. *)
let ids_in_run = 10000

(* Fields *)

let add_word out n = Buffer.add_int64_le out (Int64.of_int n)

let add_varying out n =
  if n >= 0 && n < 253 then Buffer.add_uint8 out n
  else if n >= 0 && n <= 0xFFFF then begin
    Buffer.add_uint8 out 253;
    Buffer.add_uint16_le out n
  end
  else if Int32.to_int (Int32.of_int n) = n then begin
    Buffer.add_uint8 out 254;
    Buffer.add_int32_le out (Int32.of_int n)
  end
  else begin
    Buffer.add_uint8 out 255;
    add_word out n
  end

let storable text =
  let length = Option.value (String.index_opt text '\000') ~default:(String.length text) in
  String.sub text 0 (min length max_text)

let add_text out text =
  Buffer.add_string out (storable text);
  Buffer.add_char out '\000'

let add_kind out kind time =
  let low = Int64.to_int time land ((1 lsl time_bits) - 1) in
  Buffer.add_int32_le out Int32.(logor (shift_left (of_int kind) time_bits) (of_int low))

(* Packets *)

let write_packet file (domain : Domain_id.t) (time_begin, time_end) (id_begin, id_end) events =
  if file.getpid () <> file.pid then raise Pid_changed;
  let size = header_size ~version:file.version + Buffer.length events in
  let out = Buffer.create size in
  List.iter (Buffer.add_int32_le out) [ magic; Int32.of_int (8 * size) ];
  List.iter (Buffer.add_int64_le out) [ time_begin; time_end ];
  Buffer.add_int32_le out 0l;
  Buffer.add_uint16_le out file.version;
  Buffer.add_int64_le out file.info.pid;
  if file.version >= 3 then Buffer.add_uint16_le out (domain :> int);
  List.iter (Buffer.add_uint16_le out) [ 0xFFFF; 0 ] (* no cache check *);
  List.iter (add_word out) [ 0; id_begin; id_end ];
  Buffer.add_buffer out events;
  Unix.write file.fd (Buffer.to_bytes out) 0 size

let write_info ({ info; _ } as file) =
  let out = Buffer.create 256 and start = Timestamp.to_int64 info.start_time in
  add_kind out kind_info start;
  Buffer.add_int64_le out (Int64.bits_of_float info.sample_rate);
  Buffer.add_uint8 out info.word_size;
  List.iter (add_text out) [ info.executable_name; info.host_name; info.ocaml_runtime_params ];
  Buffer.add_int64_le out info.pid;
  add_text out (Option.value info.context ~default:"");
  file.info_size <- write_packet file info.initial_domain (start, start) (0, 0) out

let flush w =
  if Buffer.length w.packet > 0 then begin
    ignore (write_packet w.file w.domain (w.time_begin, w.latest) (w.id_begin, w.next_id) w.packet);
    w.file.has_events <- true;
    Buffer.clear w.packet
  end

let put w time kind add_body =
  let time = Int64.max w.latest (Timestamp.to_int64 time) in
  Buffer.clear w.event;
  add_kind w.event kind time;
  add_body w.event;
  let size = header_size ~version:3 + Buffer.length w.packet + Buffer.length w.event in
  if size > max_packet || Int64.(shift_right (sub time w.time_begin) time_bits) > 0L then flush w;
  if Buffer.length w.packet = 0 then begin
    w.time_begin <- time;
    w.id_begin <- w.next_id
  end;
  w.latest <- time;
  Buffer.add_buffer w.packet w.event

(* Writers *)

let add_writer file domain =
  let start = Timestamp.to_int64 file.info.start_time in
  let w =
    {
      file;
      domain;
      codec = fresh_state ();
      defined = Location_code.Tbl.create 64;
      event = Buffer.create 256;
      packet = Buffer.create max_packet;
      time_begin = start;
      latest = start;
      id_begin = 0;
      next_id = 0;
      reserved_until = 0;
    }
  in
  file.writers <- w :: file.writers;
  w

let start ~version fd getpid (info : Info.t) =
  let getpid = Option.value getpid ~default:(fun () -> info.pid) in
  let file =
    {
      fd; info; getpid; version; pid = getpid (); info_size = 0; has_events = false;
      run_owners = Hashtbl.create 8; writers = [];
    }
  in
  write_info file;
  add_writer file info.initial_domain

let create fd ?getpid (info : Info.t) =
  start ~version:(if info.initial_domain = Domain_id.main_domain then 2 else 3) fd getpid info

let allow_domains file =
  let too_late () =
    invalid_arg "Memtrace.Trace.Writer.for_domain: the trace has begun without domains"
  in
  if file.has_events then too_late ();
  (try ignore (Unix.lseek file.fd (-file.info_size) SEEK_CUR)
   with Unix.Unix_error (ESPIPE, _, _) -> too_late ());
  file.version <- 3;
  write_info file

let domain w = w.domain

let for_domain { file; _ } ~domain =
  match List.find_opt (fun w -> w.domain = domain) file.writers with
  | Some w -> w
  | None ->
      if file.version < 3 then allow_domains file;
      add_writer file domain

let flush_all { file; _ } = List.iter flush (List.rev file.writers)
let close w = Fun.protect (fun () -> flush_all w) ~finally:(fun () -> Unix.close w.file.fd)

let next_id ({ file; _ } as w) =
  if w.next_id = w.reserved_until then begin
    let run = Hashtbl.length file.run_owners in
    if run * ids_in_run <> w.next_id then flush w;
    Hashtbl.add file.run_owners run w.domain;
    w.next_id <- run * ids_in_run;
    w.reserved_until <- w.next_id + ids_in_run
  end;
  Obj_id.Expert.of_int w.next_id

(* Locations *)

let add_frame codec out (frame : Location.t) =
  let field bits n = if n lsr bits = 0 then n else (1 lsl bits) - 1 in
  let line =
    field 20 frame.line and first = field 8 frame.start_char and last = field 10 frame.end_char
  in
  let file_index = Recent.index (fun (name, _) -> name = frame.filename) codec.files in
  let is_new index = index = Recent.capacity in
  let _, functions =
    if is_new file_index then add_file codec frame.filename else Recent.use codec.files file_index
  in
  let function_index = Recent.index (String.equal frame.defname) functions in
  ignore
    (if is_new function_index then Recent.insert functions (fun _ -> frame.defname)
     else Recent.use functions function_index);
  Buffer.add_uint16_le out line;
  Buffer.add_uint16_le out ((line lsr 16) lor (first lsl 4) lor (last lsl 12));
  Buffer.add_uint16_le out ((last lsr 4) lor (file_index lsl 6) lor (function_index lsl 11));
  if is_new file_index then add_text out frame.filename;
  if is_new function_index then add_text out frame.defname

let rec innermost_that_fit frames =
  let size total ({ filename; defname; _ } : Location.t) =
    total + 8 + min max_text (String.length filename) + min max_text (String.length defname)
  in
  if List.length frames <= 255 && List.fold_left size 0 frames <= max_location_size then frames
  else innermost_that_fit (List.tl frames)

let define w time decode (code : Location_code.t) =
  if not (Location_code.Tbl.mem w.defined code) then begin
    let frames = innermost_that_fit (decode code) in
    put w time kind_location (fun out ->
        add_word out (code :> int);
        Buffer.add_uint8 out (List.length frames);
        List.iter (add_frame w.codec out) frames);
    Location_code.Tbl.add w.defined code ()
  end

(* Stacks *)

let shared_prefix codec stack =
  let limit = min codec.depth (Array.length stack) in
  let rec from i = if i < limit && codec.stack.(i) = stack.(i) then from (i + 1) else i in
  from 0

(* Codes the stack from index [first] on, and counts the codewords. *)
let add_codewords codec out (stack : Location_code.t array) first =
  let holds slot i = i < Array.length stack && codec.codes.(slot) = (stack.(i) :> int) in
  let rec predict at i run =
    let next = codec.successors.(at) in
    if run < 255 && holds next (i + run + 1) then predict next i (run + 1) else (at, run)
  in
  let rec from at i count =
    if i = Array.length stack then count
    else begin
      let slot = Hashtbl.hash stack.(i) mod cache_slots in
      let cached = holds slot i in
      codec.successors.(at) <- slot;
      codec.codes.(slot) <- (stack.(i) :> int);
      let at, run = if cached then predict slot i 0 else (slot, 0) in
      Buffer.add_uint16_le out ((slot lsl 2) lor if cached then min run 2 else 3);
      if not cached then add_word out codec.codes.(slot)
      else if run >= 2 then Buffer.add_uint8 out run;
      from at (i + run + 1) (count + 1)
    end
  in
  from 0 first 0

(* [nth] gives the codes of the stack, the innermost at 0. *)
let put_stacked w time ~length ~nsamples ~(source : Allocation_source.t) ~depth nth decode =
  let depth = min depth max_depth and id = next_id w in
  let stack = Array.init depth (fun i -> nth (depth - 1 - i)) in
  let common = shared_prefix w.codec stack and codewords = Buffer.create 64 in
  Array.iteri (fun i code -> if i >= common then define w time decode code) stack;
  let count = add_codewords w.codec codewords stack common in
  let short =
    source = Minor && nsamples = 1 && length >= 1 && length <= max_short_length && count < 256
  in
  w.codec.stack <- stack;
  w.codec.depth <- depth;
  put w time (if short then kind_short_alloc + length else kind_alloc) (fun out ->
      if not short then begin
        List.iter (add_varying out) [ length; nsamples ];
        Buffer.add_uint8 out (match source with Minor -> 0 | Major -> 1 | External -> 2)
      end;
      add_varying out common;
      (if short then Buffer.add_uint8 else Buffer.add_uint16_le) out count;
      Buffer.add_buffer out codewords);
  w.next_id <- w.next_id + 1;
  id

(* Events *)

let put_alloc w time ~length ~nsamples ~source ~callstack ~decode_callstack_entry =
  let depth = Array.length callstack in
  put_stacked w time ~length ~nsamples ~source ~depth (Array.get callstack) decode_callstack_entry

let frame_of_slot slot : Location.t =
  let defname = Option.value (Printexc.Slot.name slot) ~default:Location.unknown.defname in
  match Printexc.Slot.location slot with
  | None -> { Location.unknown with defname }
  | Some { filename; line_number; start_char; end_char; _ } ->
      { filename; line = line_number; start_char; end_char; defname }

(* Tools need a frame in every stack, so an empty one gets the code 0, which no entry has. *)
let put_alloc_with_suffix_of_raw_backtrace w time ~length ~nsamples ~source ~callstack ~drop_slots =
  let entries = Printexc.raw_backtrace_entries callstack in
  let depth = Array.length entries - drop_slots in
  let nth i =
    Location_code.Expert.of_int (if depth > 0 then (entries.(i + drop_slots) :> int) else 0)
  in
  let decode (code : Location_code.t) =
    let has_code (entry : Printexc.raw_backtrace_entry) = (entry :> int) = (code :> int) in
    match Array.find_opt has_code entries with
    | None -> [ Location.unknown ]
    | Some entry ->
        let slots = Option.value (Printexc.backtrace_slots_of_raw_entry entry) ~default:[||] in
        List.rev_map frame_of_slot (Array.to_list slots)
  in
  put_stacked w time ~length ~nsamples ~source ~depth:(max depth 1) nth decode

let put_alloc_with_raw_backtrace w time ~length ~nsamples ~source ~callstack =
  put_alloc_with_suffix_of_raw_backtrace w time ~length ~nsamples ~source ~callstack ~drop_slots:0

(* Another domain's events for the block must reach the file first. *)
let put_reference kind w time (id : Obj_id.t) =
  (match Hashtbl.find_opt w.file.run_owners ((id :> int) / ids_in_run) with
  | Some domain when domain <> w.domain -> flush (for_domain w ~domain)
  | _ -> ());
  put w time kind (fun out -> add_varying out (w.next_id - 1 - (id :> int)))

let put_promote = put_reference kind_promote
let put_collect = put_reference kind_collect

let put_event w ~decode_callstack_entry time (event : Event.t) =
  let refuse problem = invalid_arg ("Memtrace.Trace.Writer.put_event: " ^ problem) in
  if Timestamp.to_int64 time < w.latest then refuse "time goes back";
  match event with
  | Promote (id, _) -> put_promote w time id
  | Collect (id, _) -> put_collect w time id
  | Alloc { obj_id; length; nsamples; source; backtrace_buffer; backtrace_length = depth; _ } ->
      if obj_id <> next_id w then refuse "an allocation does not have the next id";
      let nth i = backtrace_buffer.(depth - 1 - i) in
      ignore (put_stacked w time ~length ~nsamples ~source ~depth nth decode_callstack_entry)

module Multiplexed_domains = struct
  type nonrec t = t

  let create fd ?getpid info = start ~version:3 fd getpid info
  let next_alloc_id w ~domain = next_id (for_domain w ~domain)
  let flush = flush_all

  let put_event w ~decode_callstack_entry time event =
    put_event (for_domain w ~domain:(Event.domain event)) ~decode_callstack_entry time event
end
