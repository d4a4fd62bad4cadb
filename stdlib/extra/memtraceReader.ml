open MemtraceEvents
open MemtraceFormat

(* One packet at a time is in [bytes], up to [stop]. [offset] is where it starts in the trace. *)
type input = {
  fd : Unix.file_descr;
  bytes : bytes;
  mutable pos : int;
  mutable stop : int;
  mutable offset : int64;
}

type header = {
  version : int;
  time_begin : int64;
  time_end : int64;
  writer : int64;
  domain : Domain_id.t;
  check_slot : int;
  check_successor : int;
  check_code : int;
  id_begin : int;
  id_end : int;
}

type t = {
  input : input;
  info : Info.t;
  version : int;
  info_size : int;
  locations : Location.t list Location_code.Tbl.t;
}

type domain = { codec : state; mutable latest : int64; mutable next_id : int }

let damaged input problem =
  failwith (Printf.sprintf "Memtrace: %s, in the packet at byte %Ld" problem input.offset)

let warn input problem = Printf.eprintf "Memtrace: %s, at byte %Ld\n%!" problem input.offset

(* Fields *)

let[@inline] take input size =
  let pos = input.pos in
  if pos + size > input.stop then damaged input "an event runs past the end";
  input.pos <- pos + size;
  pos

let u8 input = Bytes.get_uint8 input.bytes (take input 1)
let u16 input = Bytes.get_uint16_le input.bytes (take input 2)
let[@inline] i32 input = Bytes.get_int32_le input.bytes (take input 4)
let[@inline] i64 input = Bytes.get_int64_le input.bytes (take input 8)
let word input = Int64.to_int (i64 input)

let varying input =
  match u8 input with
  | 253 -> u16 input
  | 254 -> Int32.to_int (i32 input)
  | 255 -> word input
  | n -> n

let text input =
  let start = input.pos in
  while u8 input <> 0 do () done;
  Bytes.sub_string input.bytes start (input.pos - 1 - start)

(* Packets *)

(* Reads until the packet has [size] bytes, and tells whether it got them. *)
let rec fill input size =
  input.stop >= size
  ||
  match Unix.read input.fd input.bytes input.stop (size - input.stop) with
  | 0 -> false
  | count ->
      input.stop <- input.stop + count;
      fill input size
  | exception Unix.Unix_error (EINTR, _, _) -> fill input size

let parse_header input =
  let time_begin = i64 input in
  let time_end = i64 input in
  ignore (take input 4);
  let version = u16 input in
  if version < 1 || version > 3 then damaged input "an unknown version";
  let writer = i64 input in
  let domain = Domain_id.Expert.of_int (if version >= 3 then u16 input else 0) in
  let check_slot = u16 input in
  let check_successor = u16 input in
  let check_code = word input in
  let id_begin = word input in
  let id_end = word input in
  if time_begin > time_end || id_begin > id_end then damaged input "a header out of order";
  {
    version; time_begin; time_end; writer; domain; check_slot; check_successor; check_code;
    id_begin; id_end;
  }

(* [None] at the end of the file; [stop] is then the size of the partial packet. *)
let read_packet input =
  input.offset <- Int64.add input.offset (Int64.of_int input.stop);
  input.pos <- 0;
  input.stop <- 0;
  if not (fill input 8) then None
  else begin
    if i32 input <> magic then damaged input "a wrong magic number";
    let size = Int32.to_int (Int32.shift_right_logical (i32 input) 3) in
    if size < header_size ~version:1 || size > max_packet then damaged input "an impossible size";
    if fill input size then Some (parse_header input) else None
  end

let parse_info input (header : header) : Info.t =
  if Int32.shift_right_logical (i32 input) time_bits <> Int32.of_int kind_info then
    damaged input "no trace info";
  let sample_rate = Int64.float_of_bits (i64 input) in
  let word_size = u8 input in
  let executable_name = text input in
  let host_name = text input in
  let ocaml_runtime_params = text input in
  let pid = i64 input in
  let context =
    match if header.version >= 2 then text input else "" with "" -> None | given -> Some given
  in
  let start_time = Timestamp.of_int64 header.time_begin and initial_domain = header.domain in
  {
    sample_rate; word_size; executable_name; host_name; ocaml_runtime_params; pid; context;
    start_time; initial_domain;
  }

let create fd =
  let input = { fd; bytes = Bytes.create max_packet; pos = 0; stop = 0; offset = 0L } in
  match read_packet input with
  | None -> damaged input "the file ends before the trace info does"
  | Some header ->
      let info = parse_info input header and locations = Location_code.Tbl.create 64 in
      { input; info; version = header.version; info_size = input.stop; locations }

let open_ ~filename =
  let fd = Unix.openfile filename [ O_RDONLY; O_CLOEXEC ] 0 in
  try create fd
  with exn ->
    Unix.close fd;
    raise exn

let info reader = reader.info
let size_bytes reader = (Unix.LargeFile.fstat reader.input.fd).st_size
let close reader = Unix.close reader.input.fd

(* Locations *)

let parse_frame input codec : Location.t =
  let low = u16 input in
  let middle = u16 input in
  let high = u16 input in
  let entry table index fresh =
    if index = Recent.capacity then fresh (text input)
    else try Recent.use table index with Invalid_argument problem -> damaged input problem
  in
  let filename, functions = entry codec.files ((high lsr 6) land 31) (add_file codec) in
  let defname =
    entry functions (high lsr 11) (fun name -> Recent.insert functions (fun _ -> name))
  in
  let line = low lor ((middle land 15) lsl 16) and start_char = (middle lsr 4) land 255 in
  { filename; defname; line; start_char; end_char = (middle lsr 12) lor ((high land 63) lsl 4) }

let define_location { input; locations; _ } codec =
  let code = Location_code.Expert.of_int (word input) in
  match List.init (u8 input) (fun _ -> parse_frame input codec) with
  | [ { filename = "<cria>"; _ } ] -> () (* carries a record for Cria's own reports *)
  | frames -> (
      match Location_code.Tbl.find_opt locations code with
      | None -> Location_code.Tbl.add locations code frames
      | Some known -> if known <> frames then damaged input "a location defined in two ways")

let lookup_location_code reader code =
  try Location_code.Tbl.find reader.locations code
  with Not_found -> invalid_arg (Printf.sprintf "invalid location code %08x" (code :> int))

(* Stacks *)

let push codec slot =
  let code = Location_code.Expert.of_int codec.codes.(slot) in
  if codec.depth = Array.length codec.stack then
    codec.stack <- Array.append codec.stack (Array.make (codec.depth + 64) code);
  codec.stack.(codec.depth) <- code;
  codec.depth <- codec.depth + 1

(* A writer that cut the previous stack short may claim more in common than is known. The new frames
   then have no place, and only update the cache. *)
let parse_stack input codec ~common ~count =
  let usable = common <= codec.depth and at = ref 0 in
  if usable then codec.depth <- common;
  for _ = 1 to count do
    let codeword = u16 input in
    let slot = codeword lsr 2 and tag = codeword land 3 in
    codec.successors.(!at) <- slot;
    at := slot;
    if tag = 3 then codec.codes.(slot) <- word input;
    if usable then push codec slot;
    for _ = 1 to if tag = 2 then u8 input else tag mod 3 do
      at := codec.successors.(!at);
      if usable then push codec !at
    done
  done

let skip_stack input ~count =
  for _ = 1 to count do
    ignore (take input (match u16 input land 3 with 2 -> 1 | 3 -> 8 | _ -> 0))
  done

(* Events *)

let parse_alloc input ~stacks state domain kind : Event.t =
  let short = kind <> kind_alloc in
  let length = if short then kind - kind_short_alloc else varying input in
  let nsamples = if short then 1 else varying input in
  let source : Allocation_source.t =
    match if short then 0 else u8 input with
    | 0 -> Minor
    | 1 -> Major
    | 2 -> External
    | _ -> damaged input "an unknown source"
  in
  let common_prefix = varying input in
  let count = if short then u8 input else u16 input in
  if common_prefix < 0 then damaged input "a negative prefix";
  if stacks then parse_stack input state.codec ~common:common_prefix ~count
  else skip_stack input ~count;
  let obj_id = Obj_id.Expert.of_int state.next_id in
  let { stack = backtrace_buffer; depth = backtrace_length; _ } = state.codec in
  state.next_id <- state.next_id + 1;
  Alloc
    { obj_id; length; domain; nsamples; source; backtrace_buffer; backtrace_length; common_prefix }

let parse_events ({ input; _ } as reader) ~stacks state (header : header) visit =
  let start = Timestamp.to_int64 reader.info.start_time in
  let target () = Obj_id.Expert.of_int (state.next_id - 1 - varying input) in
  state.next_id <- header.id_begin;
  while input.pos < input.stop do
    let tagged = Int64.of_int32 (i32 input) in
    let kind = Int64.(to_int (shift_right tagged time_bits)) land 127 in
    let elapsed = Int64.(logand (sub tagged header.time_begin) (pred (shift_left 1L time_bits))) in
    let time = Int64.add header.time_begin elapsed in
    if time > header.time_end || time < state.latest then damaged input "an event out of order";
    state.latest <- time;
    let since_start = Timedelta.of_int64 (Int64.sub time start) in
    if kind = kind_alloc || (kind > kind_short_alloc && kind <= kind_short_alloc + max_short_length)
    then visit since_start (parse_alloc input ~stacks state header.domain kind)
    else if kind = kind_promote then visit since_start (Event.Promote (target (), header.domain))
    else if kind = kind_collect then visit since_start (Event.Collect (target (), header.domain))
    else if kind = kind_location then define_location reader state.codec
    else damaged input "an unknown kind of event"
  done;
  if state.next_id <> header.id_end then damaged input "a wrong count of allocations"

let check_cache input codec { check_slot = slot; check_successor; check_code; _ } =
  let agrees () = codec.successors.(slot) = check_successor && codec.codes.(slot) = check_code in
  if slot <> 0xFFFF && not (slot < cache_slots && agrees ()) then
    damaged input "a failed cache check"

(* Old writers let forked children write to their parent's file. *)
let is_foreign reader state (header : header) =
  header.writer <> reader.info.pid
  || (header.version < 3 && (header.id_begin <> state.next_id || header.time_begin < state.latest))

let rewind ({ input; _ } as reader) =
  let read = Int64.(sub (add input.offset (of_int input.stop)) (of_int reader.info_size)) in
  if read > 0L then ignore (Unix.LargeFile.lseek input.fd (Int64.neg read) SEEK_CUR);
  input.offset <- 0L;
  input.stop <- reader.info_size

let iter ({ input; _ } as reader) ?(parse_backtraces = true) visit =
  let domains = Hashtbl.create 8 and latest = Timestamp.to_int64 reader.info.start_time in
  let state_of domain =
    if not (Hashtbl.mem domains domain) then
      Hashtbl.add domains domain { codec = fresh_state (); latest; next_id = 0 };
    Hashtbl.find domains domain
  in
  let rec next_packet () =
    match read_packet input with
    | None -> if input.stop > 0 then warn input "dropping a packet that is cut short"
    | Some header ->
        let state = state_of header.domain in
        if header.version <> reader.version then damaged input "a change of version";
        if is_foreign reader state header then warn input "skipping a packet of another process"
        else begin
          if parse_backtraces then check_cache input state.codec header;
          parse_events reader ~stacks:parse_backtraces state header visit
        end;
        next_packet ()
  in
  rewind reader;
  next_packet ()
