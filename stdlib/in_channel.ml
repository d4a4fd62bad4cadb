type t = in_channel

type open_flag = Stdlib.open_flag =
  | Open_rdonly
  | Open_wronly
  | Open_append
  | Open_creat
  | Open_trunc
  | Open_excl
  | Open_binary
  | Open_text
  | Open_nonblock

type 'a byte_array = ('a, Bigarray.int8_unsigned_elt, Bigarray.c_layout) Bigarray.Array1.t

external read_bigarray : t -> 'a byte_array -> int -> int -> int = "caml_ml_input_bigarray"
external is_binary_mode : t -> bool = "caml_ml_is_binary_mode"
external isatty : t -> bool = "caml_sys_isatty"

let stdin = stdin
let open_bin = open_in_bin
let open_text = open_in
let open_gen = open_in_gen
let close = close_in
let close_noerr = close_in_noerr
let seek = LargeFile.seek_in
let pos = LargeFile.pos_in
let length = LargeFile.in_channel_length
let set_binary_mode = set_binary_mode_in
let using channel f = Fun.protect (fun () -> f channel) ~finally:(fun () -> close_noerr channel)
let with_open_bin path f = using (open_bin path) f
let with_open_text path f = using (open_text path) f
let with_open_gen flags permissions path f = using (open_gen flags permissions path) f
let[@inline] unless_ended read x = match read x with v -> Some v | exception End_of_file -> None
let input = input
let input_char channel = unless_ended input_char channel
let input_byte channel = unless_ended input_byte channel
let input_line channel = unless_ended input_line channel
let really_input channel buffer pos len = unless_ended (really_input channel buffer pos) len
let really_input_string channel len = unless_ended (really_input_string channel) len

let check_slice array pos len caller =
  if pos < 0 || len < 0 || pos > Bigarray.Array1.dim array - len then invalid_arg caller

let input_bigarray channel array pos len =
  check_slice array pos len "input_bigarray";
  read_bigarray channel array pos len

let rec really_input_bigarray channel array pos len =
  check_slice array pos len "really_input_bigarray";
  if len = 0 then Some ()
  else
    match read_bigarray channel array pos len with
    | 0 -> None
    | count -> really_input_bigarray channel array (pos + count) (len - count)

let rec fold_lines f state channel =
  match input_line channel with None -> state | Some line -> fold_lines f (f state line) channel

let input_lines channel = List.rev (fold_lines (fun earlier line -> line :: earlier) [] channel)

(* A regular file is read into one string of the right size, with no copy. *)
let input_all channel =
  let rec fill store used =
    if used < Bytes.length store then
      match input channel store used (Bytes.length store - used) with
      | 0 -> Bytes.sub_string store 0 used
      | count -> fill store (used + count)
    else
      match input_char channel with
      | None -> Bytes.unsafe_to_string store
      | Some _ when used = Sys.max_string_length ->
          invalid_arg "In_channel.input_all: channel content is larger than maximum string length"
      | Some c ->
          let larger = Bytes.extend store 0 (min (max used 4096) (Sys.max_string_length - used)) in
          Bytes.set larger used c;
          fill larger (used + 1)
  in
  let expected = try in_channel_length channel - pos_in channel with Sys_error _ -> 0 in
  fill (Bytes.create (max 0 (min expected Sys.max_string_length))) 0
