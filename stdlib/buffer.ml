(* [capacity] is the length of [buffer]. A data race may part the two, so no unchecked access relies
   on it, or reads a field twice. *)
type t = {
  mutable buffer : bytes;
  mutable capacity : int;
  mutable position : int;
  initial_buffer : bytes;
}

let create size =
  let capacity = min (max size 1) Sys.max_string_length in
  let buffer = Bytes.create capacity in
  { buffer; capacity; position = 0; initial_buffer = buffer }

let length b = b.position
let is_slice pos len total = pos >= 0 && len >= 0 && pos <= total - len
let to_bytes b = Bytes.sub b.buffer 0 b.position
let contents b = Bytes.unsafe_to_string (to_bytes b)

let sub b pos len =
  if is_slice pos len b.position then Bytes.sub_string b.buffer pos len
  else invalid_arg "Buffer.sub"

let blit b from target into len =
  if is_slice from len b.position && is_slice into len (Bytes.length target) then
    Bytes.unsafe_blit b.buffer from target into len
  else invalid_arg "Buffer.blit"

let nth b i = if i >= 0 && i < b.position then Bytes.get b.buffer i else invalid_arg "Buffer.nth"
let clear b = b.position <- 0

let reset b =
  b.position <- 0;
  b.capacity <- Bytes.length b.initial_buffer;
  b.buffer <- b.initial_buffer

let truncate b len =
  if len >= 0 && len <= b.position then b.position <- len else invalid_arg "Buffer.truncate"

let output_buffer channel b = output channel b.buffer 0 b.position
let rec doubled size needed = if size >= needed then size else doubled (2 * size) needed

let grow b needed =
  if needed > Sys.max_string_length then failwith "Buffer.add: cannot grow buffer";
  let larger = Bytes.create (min (doubled b.capacity needed) Sys.max_string_length) in
  Bytes.blit b.buffer 0 larger 0 b.position;
  b.buffer <- larger;
  b.capacity <- Bytes.length larger;
  larger

(* The buffer's bytes, which are now at least [needed] long. *)
let[@inline never] make_room b needed =
  let buffer = b.buffer in
  if needed <= Bytes.length buffer then buffer else grow b needed

(* The bytes before the last word. Only the header is read, which is quicker than [Bytes.length]. *)
let[@inline] whole_words buffer = (Array.length (Obj.magic buffer : int array) - 1) * (Sys.word_size / 8)

(* Makes the contents end at [stop], and gives the bytes for the caller to fill. *)
let[@inline] extend b stop =
  let buffer = b.buffer in
  let buffer = if stop <= whole_words buffer then buffer else make_room b stop in
  b.position <- stop;
  buffer

let[@inline] add_char b c =
  let pos = b.position in
  Bytes.unsafe_set (extend b (pos + 1)) pos c

let add_slice b text from len =
  let pos = b.position in
  Bytes.unsafe_blit_string text from (extend b (pos + len)) pos len

let add_string b text = add_slice b text 0 (String.length text)
let add_bytes b data = add_string b (Bytes.unsafe_to_string data)

let add_substring b text from len =
  if is_slice from len (String.length text) then add_slice b text from len
  else invalid_arg "Buffer.add_substring"

let add_subbytes b data from len =
  if is_slice from len (Bytes.length data) then add_slice b (Bytes.unsafe_to_string data) from len
  else invalid_arg "Buffer.add_subbytes"

let add_buffer b other = add_subbytes b other.buffer 0 other.position

let[@inline] add_encoded write width b x =
  let pos = b.position in
  ignore (write (extend b (pos + width)) pos x)

let add_utf_8_uchar b u = add_encoded Bytes.set_utf_8_uchar (Uchar.utf_8_byte_length u) b u
let add_utf_16be_uchar b u = add_encoded Bytes.set_utf_16be_uchar (Uchar.utf_16_byte_length u) b u
let add_utf_16le_uchar b u = add_encoded Bytes.set_utf_16le_uchar (Uchar.utf_16_byte_length u) b u
let add_int8 b n = add_encoded Bytes.set_int8 1 b n
let add_int16_ne b n = add_encoded Bytes.set_int16_ne 2 b n
let add_int16_be b n = add_encoded Bytes.set_int16_be 2 b n
let add_int16_le b n = add_encoded Bytes.set_int16_le 2 b n
let add_int32_ne b n = add_encoded Bytes.set_int32_ne 4 b n
let add_int32_be b n = add_encoded Bytes.set_int32_be 4 b n
let add_int32_le b n = add_encoded Bytes.set_int32_le 4 b n
let add_int64_ne b n = add_encoded Bytes.set_int64_ne 8 b n
let add_int64_be b n = add_encoded Bytes.set_int64_be 8 b n
let add_int64_le b n = add_encoded Bytes.set_int64_le 8 b n
let add_uint8 = add_int8
let add_uint16_ne = add_int16_ne
let add_uint16_be = add_int16_be
let add_uint16_le = add_int16_le

let rec read_into b channel missing =
  if missing > 0 then
    match input channel b.buffer b.position missing with
    | 0 -> raise End_of_file
    | count ->
        b.position <- b.position + count;
        read_into b channel (missing - count)

let add_channel b channel len =
  if len < 0 || len > Sys.max_string_length then invalid_arg "Buffer.add_channel";
  ignore (make_room b (b.position + len));
  read_into b channel len

(* The variable that starts at [start], just after a dollar sign, and the index after it. *)
let variable_at text start =
  let limit = String.length text in
  let rec bracketed opening closing depth i =
    if i = limit then None
    else if text.[i] = opening then bracketed opening closing (depth + 1) (i + 1)
    else if text.[i] <> closing then bracketed opening closing depth (i + 1)
    else if depth > 0 then bracketed opening closing (depth - 1) (i + 1)
    else Some (String.sub text (start + 1) (i - start - 1), i + 1)
  in
  let rec bare i =
    match if i < limit then text.[i] else ' ' with
    | '0' .. '9' | 'A' .. 'Z' | '_' | 'a' .. 'z' -> bare (i + 1)
    | _ -> if i = start then None else Some (String.sub text start (i - start), i)
  in
  match if start < limit then text.[start] else ' ' with
  | '(' -> bracketed '(' ')' 0 (start + 1)
  | '{' -> bracketed '{' '}' 0 (start + 1)
  | _ -> bare start

let add_substitute b lookup text =
  let limit = String.length text in
  let rec copy c next =
    add_char b c;
    scan next
  and scan i =
    if i < limit then
      match text.[i] with
      | '\\' when i + 1 < limit && text.[i + 1] = '$' -> copy '$' (i + 2)
      | '$' -> (
          match variable_at text (i + 1) with
          | None -> copy '$' (i + 1)
          | Some (name, next) ->
              add_string b (lookup name);
              scan next)
      | c -> copy c (i + 1)
  in
  scan 0

let rec seq_from read b i () =
  if i < b.position then Seq.Cons (read i (Bytes.get b.buffer i), seq_from read b (i + 1))
  else Seq.Nil

let to_seq b = seq_from (fun _ c -> c) b 0
let to_seqi b = seq_from (fun i c -> (i, c)) b 0
let add_seq b seq = Seq.iter (fun c -> add_char b c) seq

let of_seq seq =
  let b = create 32 in
  add_seq b seq;
  b
