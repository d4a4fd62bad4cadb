type t = bytes

external length : bytes -> int = "%bytes_length"
external get : bytes -> int -> char = "%bytes_safe_get"
external set : bytes -> int -> char -> unit = "%bytes_safe_set"
external create : int -> bytes = "caml_create_bytes"
external unsafe_get : bytes -> int -> char = "%bytes_unsafe_get"
external unsafe_set : bytes -> int -> char -> unit = "%bytes_unsafe_set"
external unsafe_blit : bytes -> int -> bytes -> int -> int -> unit = "caml_blit_bytes" [@@noalloc]
external unsafe_blit_string : string -> int -> bytes -> int -> int -> unit
  = "caml_blit_string" [@@noalloc]
external unsafe_fill : bytes -> int -> int -> char -> unit = "caml_fill_bytes" [@@noalloc]
external unsafe_to_string : bytes -> string = "%bytes_to_string"
external unsafe_of_string : string -> bytes = "%bytes_of_string"
external equal : bytes -> bytes -> bool = "caml_bytes_equal" [@@noalloc]

let is_slice b pos len = pos >= 0 && len >= 0 && pos <= length b - len
let compare (a : t) b = compare a b
let empty = create 0

let make len c =
  let b = create len in
  unsafe_fill b 0 len c;
  b

let init len f =
  let b = create len in
  for i = 0 to len - 1 do
    unsafe_set b i (f i)
  done;
  b

let unsafe_sub b pos len =
  let piece = create len in
  unsafe_blit b pos piece 0 len;
  piece

let copy b = unsafe_sub b 0 (length b)
let of_string text = copy (unsafe_of_string text)
let to_string b = unsafe_to_string (copy b)

let sub b pos len =
  if is_slice b pos len then unsafe_sub b pos len else invalid_arg "String.sub / Bytes.sub"

let sub_string b pos len = unsafe_to_string (sub b pos len)

let extend b left right =
  let add x y =
    let sum = x + y in
    if (x lxor sum) land (y lxor sum) < 0 then invalid_arg "Bytes.extend" else sum
  in
  let wider = create (add (add (length b) left) right) in
  let from = max 0 (-left) and into = max 0 left in
  let kept = min (length b - from) (length wider - into) in
  if kept > 0 then unsafe_blit b from wider into kept;
  wider

let fill b pos len c =
  if is_slice b pos len then unsafe_fill b pos len c else invalid_arg "String.fill / Bytes.fill"

let blit source from target into len =
  if is_slice source from len && is_slice target into len then
    unsafe_blit source from target into len
  else invalid_arg "Bytes.blit"

let blit_string source from target into len =
  if is_slice (unsafe_of_string source) from len && is_slice target into len then
    unsafe_blit_string source from target into len
  else invalid_arg "String.blit / Bytes.blit_string"

let rec joined_length gap total = function
  | [] -> total
  | piece :: rest ->
      let total = total + gap + length piece in
      if total < 0 then invalid_arg "Bytes.concat" else joined_length gap total rest

let rec join_into target pos separator piece rest =
  unsafe_blit piece 0 target pos (length piece);
  match rest with
  | [] -> target
  | next :: rest ->
      let pos = pos + length piece in
      if length separator > 0 then unsafe_blit separator 0 target pos (length separator);
      join_into target (pos + length separator) separator next rest

let concat separator = function
  | [] -> empty
  | first :: rest ->
      let total = joined_length (length separator) (length first) rest in
      join_into (create total) 0 separator first rest

let cat front back = unsafe_of_string (unsafe_to_string front ^ unsafe_to_string back)

(* Iteration *)

let iteri f b =
  for i = 0 to length b - 1 do
    f i (unsafe_get b i)
  done

let iter f b = iteri (fun _ c -> f c) b
let mapi f b = init (length b) (fun i -> f i (unsafe_get b i))
let map f b = init (length b) (fun i -> f (unsafe_get b i))

let fold_left f initial b =
  let state = ref initial in
  for i = 0 to length b - 1 do
    state := f !state (unsafe_get b i)
  done;
  !state

let fold_right f b initial =
  let state = ref initial in
  for i = length b - 1 downto 0 do
    state := f (unsafe_get b i) !state
  done;
  !state

(* Searching. The scans give the index of a byte that passes [test], or -1. *)

let rec scan_up test b i =
  if i >= length b then -1 else if test (unsafe_get b i) then i else scan_up test b (i + 1)

let rec scan_down test b i = if i < 0 || test (unsafe_get b i) then i else scan_down test b (i - 1)
let exists test b = scan_up test b 0 >= 0
let for_all test b = scan_up (fun c -> not (test c)) b 0 < 0
let next b i (wanted : char) = scan_up (fun c -> c = wanted) b i
let previous b i (wanted : char) = scan_down (fun c -> c = wanted) b i
let next_from b i c caller = if i < 0 || i > length b then invalid_arg caller else next b i c

let previous_from b i c caller =
  if i < -1 || i >= length b then invalid_arg caller else previous b i c

let or_raise i = if i < 0 then raise Not_found else i
let or_none i = if i < 0 then None else Some i
let index b c = or_raise (next b 0 c)
let index_opt b c = or_none (next b 0 c)
let rindex b c = or_raise (previous b (length b - 1) c)
let rindex_opt b c = or_none (previous b (length b - 1) c)
let index_from b i c = or_raise (next_from b i c "String.index_from / Bytes.index_from")
let index_from_opt b i c = or_none (next_from b i c "String.index_from_opt / Bytes.index_from_opt")
let rindex_from b i c = or_raise (previous_from b i c "String.rindex_from / Bytes.rindex_from")

let rindex_from_opt b i c =
  or_none (previous_from b i c "String.rindex_from_opt / Bytes.rindex_from_opt")

let contains b c = next b 0 c >= 0
let contains_from b i c = next_from b i c "String.contains_from / Bytes.contains_from" >= 0

let rcontains_from b i c =
  if i < 0 || i >= length b then invalid_arg "String.rcontains_from / Bytes.rcontains_from";
  previous b i c >= 0

let rec matches_at part b offset i =
  i = length part
  || (unsafe_get part i = unsafe_get b (offset + i) && matches_at part b offset (i + 1))

let starts_with ~prefix b = length prefix <= length b && matches_at prefix b 0 0

let ends_with ~suffix b =
  length suffix <= length b && matches_at suffix b (length b - length suffix) 0

let rec pieces_before separator b stop later =
  let cut = previous b (stop - 1) separator in
  let pieces = unsafe_sub b (cut + 1) (stop - cut - 1) :: later in
  if cut < 0 then pieces else pieces_before separator b cut pieces

let split_on_char separator b = pieces_before separator b (length b) []

(* Transforming *)

let trim b =
  let is_kept = function '\t' | '\n' | '\012' | '\r' | ' ' -> false | _ -> true in
  match scan_up is_kept b 0 with
  | -1 -> empty
  | first -> unsafe_sub b first (scan_down is_kept b (length b - 1) + 1 - first)

let[@inline] escaped_width c =
  if c >= ' ' && c <= '~' then if c = '"' || c = '\\' then 2 else 1
  else match c with '\b' | '\t' | '\n' | '\r' -> 2 | _ -> 4

let unsafe_escape b =
  let total = ref 0 in
  for i = 0 to length b - 1 do
    total := !total + escaped_width (unsafe_get b i)
  done;
  if !total = length b then b
  else begin
    let target = create !total and pos = ref 0 in
    for i = 0 to length b - 1 do
      let c = unsafe_get b i in
      let width = escaped_width c in
      if width = 1 then set target !pos c
      else blit_string (if c = '"' then "\\\"" else Char.escaped c) 0 target !pos width;
      pos := !pos + width
    done;
    target
  end

let escaped b = unsafe_escape (copy b)
let uppercase_ascii b = map Char.uppercase_ascii b
let lowercase_ascii b = map Char.lowercase_ascii b
let map_first f b = if length b = 0 then b else mapi (fun i c -> if i = 0 then f c else c) b
let capitalize_ascii b = map_first Char.uppercase_ascii b
let uncapitalize_ascii b = map_first Char.lowercase_ascii b

(* Sequences *)

let rec seq_from read b i () =
  if i < length b then Seq.Cons (read i (unsafe_get b i), seq_from read b (i + 1)) else Seq.Nil

let to_seq b = seq_from (fun _ c -> c) b 0
let to_seqi b = seq_from (fun i c -> (i, c)) b 0

let rec collect store used seq =
  match seq () with
  | Seq.Nil -> unsafe_sub store 0 used
  | Seq.Cons (c, rest) ->
      if used = Sys.max_string_length then failwith "Bytes.of_seq: cannot grow bytes";
      let store =
        if used < length store then store
        else extend store 0 (min used (Sys.max_string_length - used))
      in
      unsafe_set store used c;
      collect store (used + 1) rest

let of_seq seq = collect (create 256) 0 seq

(* Binary integers *)

external get_uint8 : bytes -> int -> int = "%bytes_safe_get"
external get_uint16_ne : bytes -> int -> int = "%caml_bytes_get16"
external get_int32_ne : bytes -> int -> int32 = "%caml_bytes_get32"
external get_int64_ne : bytes -> int -> int64 = "%caml_bytes_get64"
external set_int8 : bytes -> int -> int -> unit = "%bytes_safe_set"
external set_int16_ne : bytes -> int -> int -> unit = "%caml_bytes_set16"
external set_int32_ne : bytes -> int -> int32 -> unit = "%caml_bytes_set32"
external set_int64_ne : bytes -> int -> int64 -> unit = "%caml_bytes_set64"
external reverse16 : int -> int = "%bswap16"
external reverse32 : int32 -> int32 = "%bswap_int32"
external reverse64 : int64 -> int64 = "%bswap_int64"

(* Each converts between the native order and the one that it names. *)
let big16 n = if Sys.big_endian then n else reverse16 n
let big32 n = if Sys.big_endian then n else reverse32 n
let big64 n = if Sys.big_endian then n else reverse64 n
let little16 n = if Sys.big_endian then reverse16 n else n
let little32 n = if Sys.big_endian then reverse32 n else n
let little64 n = if Sys.big_endian then reverse64 n else n
let signed16 n = (n lxor 0x8000) - 0x8000
let get_int8 b i = (get_uint8 b i lxor 0x80) - 0x80
let get_uint16_be b i = big16 (get_uint16_ne b i)
let get_uint16_le b i = little16 (get_uint16_ne b i)
let get_int16_ne b i = signed16 (get_uint16_ne b i)
let get_int16_be b i = signed16 (get_uint16_be b i)
let get_int16_le b i = signed16 (get_uint16_le b i)
let get_int32_be b i = big32 (get_int32_ne b i)
let get_int32_le b i = little32 (get_int32_ne b i)
let get_int64_be b i = big64 (get_int64_ne b i)
let get_int64_le b i = little64 (get_int64_ne b i)
let set_int16_be b i n = set_int16_ne b i (big16 n)
let set_int16_le b i n = set_int16_ne b i (little16 n)
let set_int32_be b i n = set_int32_ne b i (big32 n)
let set_int32_le b i n = set_int32_ne b i (little32 n)
let set_int64_be b i n = set_int64_ne b i (big64 n)
let set_int64_le b i n = set_int64_ne b i (little64 n)
let set_uint8 = set_int8
let set_uint16_ne = set_int16_ne
let set_uint16_be = set_int16_be
let set_uint16_le = set_int16_le

(* Unicode. An ill-formed sequence consumes its longest prefix that could begin a good one. *)

let check_index b i = if i < 0 || i >= length b then invalid_arg "index out of bounds"
let decoded width code = Uchar.utf_decode width (Uchar.unsafe_of_int code)

(* [code] holds the bits of the first [seen] bytes; the next must be from [low] to [high]. *)
let rec continue_utf_8 b start seen width code low high =
  if seen = width then decoded width code
  else
    let byte = if start + seen < length b then get_uint8 b (start + seen) else 0 in
    if byte < low || byte > high then Uchar.utf_decode_invalid seen
    else continue_utf_8 b start (seen + 1) width ((code lsl 6) lor (byte land 0x3F)) 0x80 0xBF

let get_utf_8_uchar b i =
  let lead = get_uint8 b i in
  if lead < 0x80 then decoded 1 lead
  else if lead < 0xC2 || lead > 0xF4 then Uchar.utf_decode_invalid 1
  else
    let width = if lead < 0xE0 then 2 else if lead < 0xF0 then 3 else 4 in
    (* These bounds exclude overlong forms, surrogates, and what lies beyond U+10FFFF. *)
    let low = match lead with 0xE0 -> 0xA0 | 0xF0 -> 0x90 | _ -> 0x80 in
    let high = match lead with 0xED -> 0x9F | 0xF4 -> 0x8F | _ -> 0xBF in
    continue_utf_8 b i 1 width (lead land (0x7F lsr width)) low high

let set_utf_8_uchar b i u =
  let code = Uchar.to_int u and width = Uchar.utf_8_byte_length u in
  if width > 1 && i + width > length b then 0
  else begin
    let marker = if width = 1 then 0 else 0xF00 lsr width in
    set_uint8 b i (marker lor (code lsr (6 * (width - 1))));
    for k = 1 to width - 1 do
      set_uint8 b (i + k) (0x80 lor ((code lsr (6 * (width - 1 - k))) land 0x3F))
    done;
    width
  end

let get_utf_16 read b i =
  check_index b i;
  let room = length b - i in
  if room < 2 then Uchar.utf_decode_invalid 1
  else
    let first = read b i in
    if first land 0xF800 <> 0xD800 then decoded 2 first
    else if first >= 0xDC00 then Uchar.utf_decode_invalid 2
    else if room < 4 then Uchar.utf_decode_invalid room
    else
      let second = read b (i + 2) in
      if second land 0xFC00 <> 0xDC00 then Uchar.utf_decode_invalid 2
      else decoded 4 (0x10000 + ((first - 0xD800) lsl 10) + (second - 0xDC00))

let set_utf_16 write b i u =
  check_index b i;
  let code = Uchar.to_int u and width = Uchar.utf_16_byte_length u in
  if i + width > length b then 0
  else begin
    if width = 2 then write b i code
    else begin
      write b i (0xD800 + ((code - 0x10000) lsr 10));
      write b (i + 2) (0xDC00 + (code land 0x3FF))
    end;
    width
  end

let rec is_valid_from decode b i =
  i >= length b
  ||
  let outcome = decode b i in
  Uchar.utf_decode_is_valid outcome && is_valid_from decode b (i + Uchar.utf_decode_length outcome)

let get_utf_16be_uchar b i = get_utf_16 get_uint16_be b i
let get_utf_16le_uchar b i = get_utf_16 get_uint16_le b i
let set_utf_16be_uchar b i u = set_utf_16 set_uint16_be b i u
let set_utf_16le_uchar b i u = set_utf_16 set_uint16_le b i u

let rec is_valid_utf_8_from b i =
  if i >= length b then true
  else if unsafe_get b i < '\x80' then is_valid_utf_8_from b (i + 1)
  else
    let outcome = get_utf_8_uchar b i in
    Uchar.utf_decode_is_valid outcome && is_valid_utf_8_from b (i + Uchar.utf_decode_length outcome)

let is_valid_utf_8 b = is_valid_utf_8_from b 0
let is_valid_utf_16be b = is_valid_from get_utf_16be_uchar b 0
let is_valid_utf_16le b = is_valid_from get_utf_16le_uchar b 0
