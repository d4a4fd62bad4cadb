type extern_flags = No_sharing | Closures | Compat_32

external to_bytes : 'a -> extern_flags list -> bytes = "caml_output_value_to_bytes"
external to_string : 'a -> extern_flags list -> string = "caml_output_value_to_string"
external to_channel : out_channel -> 'a -> extern_flags list -> unit = "caml_output_value"
external from_channel : in_channel -> 'a = "caml_input_value"
external read : bytes -> int -> 'a = "caml_input_value_from_bytes"
external read_size : bytes -> int -> int = "caml_marshal_data_size"

external write : bytes -> int -> int -> 'a -> extern_flags list -> int
  = "caml_output_value_to_buffer"

let header_size = 16
let is_slice data pos len = pos >= 0 && len >= 0 && pos <= Bytes.length data - len

let to_buffer buffer pos len v flags =
  if is_slice buffer pos len then write buffer pos len v flags
  else invalid_arg "Marshal.to_buffer: substring out of bounds"

let data_size data pos =
  if is_slice data pos header_size then read_size data pos else invalid_arg "Marshal.data_size"

let total_size data pos = data_size data pos + header_size

let from_bytes data pos =
  if is_slice data pos header_size && is_slice data pos (total_size data pos) then read data pos
  else invalid_arg "Marshal.from_bytes"

let from_string text pos = from_bytes (Bytes.unsafe_of_string text) pos
