type t = out_channel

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

external write_bigarray : t -> 'a byte_array -> int -> int -> unit = "caml_ml_output_bigarray"
external is_binary_mode : t -> bool = "caml_ml_is_binary_mode"
external set_buffered : t -> bool -> unit = "caml_ml_set_buffered"
external is_buffered : t -> bool = "caml_ml_is_buffered"
external isatty : t -> bool = "caml_sys_isatty"

let stdout = stdout
and stderr = stderr
and output_char = output_char
and output_byte = output_byte
and output_string = output_string
and output_bytes = output_bytes
and output = output
and output_substring = output_substring
and flush = flush
and flush_all = flush_all

let open_bin = open_out_bin
let open_text = open_out
let open_gen = open_out_gen
let close = close_out
let close_noerr = close_out_noerr
let seek = LargeFile.seek_out
let pos = LargeFile.pos_out
let length = LargeFile.out_channel_length
let set_binary_mode = set_binary_mode_out
let using channel f = Fun.protect (fun () -> f channel) ~finally:(fun () -> close_noerr channel)
let with_open_bin path f = using (open_bin path) f
let with_open_text path f = using (open_text path) f
let with_open_gen flags permissions path f = using (open_gen flags permissions path) f

let output_bigarray channel array pos len =
  if pos < 0 || len < 0 || pos > Bigarray.Array1.dim array - len then invalid_arg "output_bigarray";
  write_bigarray channel array pos len
