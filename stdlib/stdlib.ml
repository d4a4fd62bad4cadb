type fpclass = FP_normal | FP_subnormal | FP_zero | FP_infinite | FP_nan

type open_flag =
  | Open_rdonly
  | Open_wronly
  | Open_append
  | Open_creat
  | Open_trunc
  | Open_excl
  | Open_binary
  | Open_text
  | Open_nonblock

type ('a, 'b) result = Ok of 'a | Error of 'b
type 'a ref = { mutable contents : 'a }
type in_channel
type out_channel

external raise : exn -> 'a = "%raise"
external raise_notrace : exn -> 'a = "%raise_notrace"

(* Comparisons and booleans *)

external ( = ) : 'a -> 'a -> bool = "%equal"
external ( <> ) : 'a -> 'a -> bool = "%notequal"
external ( < ) : 'a -> 'a -> bool = "%lessthan"
external ( > ) : 'a -> 'a -> bool = "%greaterthan"
external ( <= ) : 'a -> 'a -> bool = "%lessequal"
external ( >= ) : 'a -> 'a -> bool = "%greaterequal"
external compare : 'a -> 'a -> int = "%compare"
external ( == ) : 'a -> 'a -> bool = "%eq"
external ( != ) : 'a -> 'a -> bool = "%noteq"
external not : bool -> bool = "%boolnot"
external ( && ) : bool -> bool -> bool = "%sequand"
external ( || ) : bool -> bool -> bool = "%sequor"

(* Source positions and application *)

external __LOC__ : string = "%loc_LOC"
external __FILE__ : string = "%loc_FILE"
external __LINE__ : int = "%loc_LINE"
external __MODULE__ : string = "%loc_MODULE"
external __POS__ : string * int * int * int = "%loc_POS"
external __FUNCTION__ : string = "%loc_FUNCTION"
external __LOC_OF__ : 'a -> string * 'a = "%loc_LOC"
external __LINE_OF__ : 'a -> int * 'a = "%loc_LINE"
external __POS_OF__ : 'a -> (string * int * int * int) * 'a = "%loc_POS"
external ( |> ) : 'a -> ('a -> 'b) -> 'b = "%revapply"
external ( @@ ) : ('a -> 'b) -> 'a -> 'b = "%apply"

(* Integer arithmetic *)

external ( ~- ) : int -> int = "%negint"
external ( ~+ ) : int -> int = "%identity"
external succ : int -> int = "%succint"
external pred : int -> int = "%predint"
external ( + ) : int -> int -> int = "%addint"
external ( - ) : int -> int -> int = "%subint"
external ( * ) : int -> int -> int = "%mulint"
external ( / ) : int -> int -> int = "%divint"
external ( mod ) : int -> int -> int = "%modint"
external ( land ) : int -> int -> int = "%andint"
external ( lor ) : int -> int -> int = "%orint"
external ( lxor ) : int -> int -> int = "%xorint"
external ( lsl ) : int -> int -> int = "%lslint"
external ( lsr ) : int -> int -> int = "%lsrint"
external ( asr ) : int -> int -> int = "%asrint"

(* Float arithmetic *)

external ( ~-. ) : float -> float = "%negfloat"
external ( ~+. ) : float -> float = "%identity"
external ( +. ) : float -> float -> float = "%addfloat"
external ( -. ) : float -> float -> float = "%subfloat"
external ( *. ) : float -> float -> float = "%mulfloat"
external ( /. ) : float -> float -> float = "%divfloat"
external ( ** ) : float -> float -> float
  = "caml_power_float" "pow" [@@unboxed] [@@noalloc] [@@cria.pure]
external sqrt : float -> float = "caml_sqrt_float" "sqrt" [@@unboxed] [@@noalloc]
external exp : float -> float = "caml_exp_float" "exp" [@@unboxed] [@@noalloc] [@@cria.pure]
external log : float -> float = "caml_log_float" "log" [@@unboxed] [@@noalloc] [@@cria.pure]
external log10 : float -> float = "caml_log10_float" "log10" [@@unboxed] [@@noalloc] [@@cria.pure]
external expm1 : float -> float
  = "caml_expm1_float" "caml_expm1" [@@unboxed] [@@noalloc] [@@cria.pure]
external log1p : float -> float
  = "caml_log1p_float" "caml_log1p" [@@unboxed] [@@noalloc] [@@cria.pure]
external cos : float -> float = "caml_cos_float" "cos" [@@unboxed] [@@noalloc] [@@cria.pure]
external sin : float -> float = "caml_sin_float" "sin" [@@unboxed] [@@noalloc] [@@cria.pure]
external tan : float -> float = "caml_tan_float" "tan" [@@unboxed] [@@noalloc] [@@cria.pure]
external acos : float -> float = "caml_acos_float" "acos" [@@unboxed] [@@noalloc] [@@cria.pure]
external asin : float -> float = "caml_asin_float" "asin" [@@unboxed] [@@noalloc] [@@cria.pure]
external atan : float -> float = "caml_atan_float" "atan" [@@unboxed] [@@noalloc] [@@cria.pure]
external atan2 : float -> float -> float
  = "caml_atan2_float" "atan2" [@@unboxed] [@@noalloc] [@@cria.pure]
external hypot : float -> float -> float
  = "caml_hypot_float" "caml_hypot" [@@unboxed] [@@noalloc] [@@cria.pure]
external cosh : float -> float = "caml_cosh_float" "cosh" [@@unboxed] [@@noalloc] [@@cria.pure]
external sinh : float -> float = "caml_sinh_float" "sinh" [@@unboxed] [@@noalloc] [@@cria.pure]
external tanh : float -> float = "caml_tanh_float" "tanh" [@@unboxed] [@@noalloc] [@@cria.pure]
external acosh : float -> float
  = "caml_acosh_float" "caml_acosh" [@@unboxed] [@@noalloc] [@@cria.pure]
external asinh : float -> float
  = "caml_asinh_float" "caml_asinh" [@@unboxed] [@@noalloc] [@@cria.pure]
external atanh : float -> float
  = "caml_atanh_float" "caml_atanh" [@@unboxed] [@@noalloc] [@@cria.pure]
external ceil : float -> float = "caml_ceil_float" "ceil" [@@unboxed] [@@noalloc] [@@cria.pure]
external floor : float -> float = "caml_floor_float" "floor" [@@unboxed] [@@noalloc] [@@cria.pure]
external abs_float : float -> float = "%absfloat"
external copysign : float -> float -> float
  = "caml_copysign_float" "caml_copysign" [@@unboxed] [@@noalloc] [@@cria.pure]
external mod_float : float -> float -> float
  = "caml_fmod_float" "fmod" [@@unboxed] [@@noalloc] [@@cria.pure]
external frexp : float -> float * int = "caml_frexp_float"
external ldexp : (float [@unboxed]) -> (int [@untagged]) -> (float [@unboxed])
  = "caml_ldexp_float" "caml_ldexp_float_unboxed" [@@noalloc] [@@cria.pure]
external modf : float -> float * float = "caml_modf_float"
external float : int -> float = "%floatofint"
external float_of_int : int -> float = "%floatofint"
external truncate : float -> int = "%intoffloat"
external int_of_float : float -> int = "%intoffloat"
external classify_float : (float [@unboxed]) -> fpclass
  = "caml_classify_float" "caml_classify_float_unboxed" [@@noalloc] [@@cria.pure]

(* Conversions, pairs and references *)

external int_of_char : char -> int = "%identity"
external ignore : 'a -> unit = "%ignore"
external int_of_string : string -> int = "caml_int_of_string"
external float_of_string : string -> float = "caml_float_of_string"
external fst : 'a * 'b -> 'a = "%field0"
external snd : 'a * 'b -> 'b = "%field1"
external ref : 'a -> 'a ref = "%makemutable"
external ( ! ) : 'a ref -> 'a = "%field0"
external ( := ) : 'a ref -> 'a -> unit = "%setfield0"
external incr : int ref -> unit = "%incr"
external decr : int ref -> unit = "%decr"

(* Exceptions *)

exception Exit
exception Match_failure = Match_failure
exception Assert_failure = Assert_failure
exception Invalid_argument = Invalid_argument
exception Failure = Failure
exception Not_found = Not_found
exception Out_of_memory = Out_of_memory
exception Stack_overflow = Stack_overflow
exception Sys_error = Sys_error
exception End_of_file = End_of_file
exception Division_by_zero = Division_by_zero
exception Sys_blocked_io = Sys_blocked_io
exception Undefined_recursive_module = Undefined_recursive_module

let invalid_arg message = raise (Invalid_argument message)
let failwith message = raise (Failure message)

(* Numbers *)

external float_of_bits : int64 -> float
  = "caml_int64_float_of_bits" "caml_int64_float_of_bits_unboxed" [@@unboxed] [@@noalloc]

let min x y = if x <= y then x else y
let max x y = if x >= y then x else y
let abs n = if n < 0 then -n else n
let lnot n = n lxor -1
let max_int = -1 lsr 1
let min_int = max_int + 1
let infinity = 1.0 /. 0.0
let neg_infinity = -1.0 /. 0.0
let nan = float_of_bits 0x7FF8_0000_0000_0001L
let max_float = 0x1.fffffffffffffp1023
let min_float = 0x1p-1022
let epsilon_float = 0x1p-52

(* Strings and lists *)

external string_length : string -> int = "%string_length"
external string_get : string -> int -> char = "%string_unsafe_get"
external bytes_length : bytes -> int = "%bytes_length"
external bytes_create : int -> bytes = "caml_create_bytes"
external bytes_set : bytes -> int -> char -> unit = "%bytes_unsafe_set"
external blit_string : string -> int -> bytes -> int -> int -> unit = "caml_blit_string" [@@noalloc]
external freeze : bytes -> string = "%bytes_to_string"
external unsafe_char : int -> char = "%identity"
external format_float : string -> float -> string = "caml_format_float"

let ( ^ ) front back =
  let split = string_length front in
  let joined = bytes_create (split + string_length back) in
  blit_string front 0 joined 0 split;
  blit_string back 0 joined split (string_length back);
  freeze joined

let[@tail_mod_cons] rec ( @ ) front back =
  match front with
  | [] -> back
  | [ x ] -> x :: back
  | x :: y :: rest -> x :: y :: (rest @ back)

let char_of_int code = if code land -256 = 0 then unsafe_char code else invalid_arg "char_of_int"
let string_of_bool = function true -> "true" | false -> "false"

let bool_of_string_opt text =
  if text = "true" then Some true else if text = "false" then Some false else None

let bool_of_string text =
  match bool_of_string_opt text with Some b -> b | None -> invalid_arg "bool_of_string"

(* Digits are taken from the negated number, because [min_int] has no positive counterpart. *)
let rec count_digits negated count =
  if negated > -10 then count else count_digits (negated / 10) (count + 1)

let rec write_digits text last negated =
  let higher = negated / 10 in
  bytes_set text last (unsafe_char (48 + (higher * 10) - negated));
  if higher < 0 then write_digits text (last - 1) higher

let string_of_int n =
  let negated = if n < 0 then n else -n in
  let length = count_digits negated (if n < 0 then 2 else 1) in
  let text = bytes_create length in
  bytes_set text 0 '-';
  write_digits text (length - 1) negated;
  freeze text

let rec looks_whole text i =
  i = string_length text
  || match string_get text i with '-' | '0' .. '9' -> looks_whole text (i + 1) | _ -> false

let valid_float_lexem text = if looks_whole text 0 then text ^ "." else text
let string_of_float x = valid_float_lexem (format_float "%.12g" x)
let int_of_string_opt text = match int_of_string text with n -> Some n | exception Failure _ -> None

let float_of_string_opt text =
  match float_of_string text with x -> Some x | exception Failure _ -> None

(* Output *)

external open_file : string -> open_flag list -> int -> int = "caml_sys_open"
external out_of_descriptor : int -> out_channel = "caml_ml_open_descriptor_out"
external in_of_descriptor : int -> in_channel = "caml_ml_open_descriptor_in"
external name_out : out_channel -> string -> unit = "caml_ml_set_channel_name"
external open_out_channels : unit -> out_channel list = "caml_ml_out_channels_list"
external write_string : out_channel -> string -> int -> int -> unit = "caml_ml_output"
external write_bytes : out_channel -> bytes -> int -> int -> unit = "caml_ml_output_bytes"
external write_value : out_channel -> 'a -> unit list -> unit = "caml_output_value"
external release_out : out_channel -> unit = "caml_ml_close_channel"
external flush : out_channel -> unit = "caml_ml_flush"
external output_char : out_channel -> char -> unit = "caml_ml_output_char"
external output_byte : out_channel -> int -> unit = "caml_ml_output_char"
external output_binary_int : out_channel -> int -> unit = "caml_ml_output_int"
external seek_out : out_channel -> int -> unit = "caml_ml_seek_out"
external pos_out : out_channel -> int = "caml_ml_pos_out"
external out_channel_length : out_channel -> int = "caml_ml_channel_size"
external set_binary_mode_out : out_channel -> bool -> unit = "caml_ml_set_binary_mode"

let stdin = in_of_descriptor 0
let stdout = out_of_descriptor 1
let stderr = out_of_descriptor 2
let is_slice pos len total = pos >= 0 && len >= 0 && pos <= total - len

let open_out_gen flags permissions path =
  let channel = out_of_descriptor (open_file path flags permissions) in
  name_out channel path;
  channel

let open_out path = open_out_gen [ Open_wronly; Open_creat; Open_trunc; Open_text ] 0o666 path
let open_out_bin path = open_out_gen [ Open_wronly; Open_creat; Open_trunc; Open_binary ] 0o666 path

let rec flush_each = function
  | [] -> ()
  | channel :: others ->
      (try flush channel with Sys_error _ -> ());
      flush_each others

let flush_all () = flush_each (open_out_channels ())
let output_string channel text = write_string channel text 0 (string_length text)
let output_bytes channel data = write_bytes channel data 0 (bytes_length data)
let output_value channel v = write_value channel v []

let output channel data pos len =
  if is_slice pos len (bytes_length data) then write_bytes channel data pos len
  else invalid_arg "output"

let output_substring channel text pos len =
  if is_slice pos len (string_length text) then write_string channel text pos len
  else invalid_arg "output_substring"

let close_out channel =
  flush channel;
  release_out channel

let close_out_noerr channel =
  (try flush channel with _ -> ());
  try release_out channel with _ -> ()

let end_line channel =
  output_char channel '\n';
  flush channel

let output_line channel text =
  output_string channel text;
  end_line channel

let print_char c = output_char stdout c
let print_string text = output_string stdout text
let print_bytes data = output_bytes stdout data
let print_int n = print_string (string_of_int n)
let print_float x = print_string (string_of_float x)
let print_endline text = output_line stdout text
let print_newline () = end_line stdout
let prerr_char c = output_char stderr c
let prerr_string text = output_string stderr text
let prerr_bytes data = output_bytes stderr data
let prerr_int n = prerr_string (string_of_int n)
let prerr_float x = prerr_string (string_of_float x)
let prerr_endline text = output_line stderr text
let prerr_newline () = end_line stderr

(* Input *)

external name_in : in_channel -> string -> unit = "caml_ml_set_channel_name"
external read_bytes : in_channel -> bytes -> int -> int -> int = "caml_ml_input"
external input_char : in_channel -> char = "caml_ml_input_char"
external input_byte : in_channel -> int = "caml_ml_input_char"
external input_binary_int : in_channel -> int = "caml_ml_input_int"
external input_value : in_channel -> 'a = "caml_input_value"
external seek_in : in_channel -> int -> unit = "caml_ml_seek_in"
external pos_in : in_channel -> int = "caml_ml_pos_in"
external in_channel_length : in_channel -> int = "caml_ml_channel_size"
external close_in : in_channel -> unit = "caml_ml_close_channel"
external set_binary_mode_in : in_channel -> bool -> unit = "caml_ml_set_binary_mode"

(* The buffered bytes up to and with the next newline; negated if there is none; 0 at the end. *)
external scan_line : in_channel -> int = "caml_ml_input_scan_line"

let open_in_gen flags permissions path =
  let channel = in_of_descriptor (open_file path flags permissions) in
  name_in channel path;
  channel

let open_in path = open_in_gen [ Open_rdonly; Open_text ] 0 path
let open_in_bin path = open_in_gen [ Open_rdonly; Open_binary ] 0 path
let close_in_noerr channel = try close_in channel with _ -> ()

let input channel buffer pos len =
  if is_slice pos len (bytes_length buffer) then read_bytes channel buffer pos len
  else invalid_arg "input"

let rec unsafe_really_input channel buffer pos len =
  if len > 0 then
    match read_bytes channel buffer pos len with
    | 0 -> raise End_of_file
    | count -> unsafe_really_input channel buffer (pos + count) (len - count)

let really_input channel buffer pos len =
  if is_slice pos len (bytes_length buffer) then unsafe_really_input channel buffer pos len
  else invalid_arg "really_input"

let really_input_string channel len =
  let buffer = bytes_create len in
  unsafe_really_input channel buffer 0 len;
  freeze buffer

let rec blit_backwards pieces target stop =
  match pieces with
  | [] -> freeze target
  | piece :: earlier ->
      let start = stop - string_length piece in
      blit_string piece 0 target start (string_length piece);
      blit_backwards earlier target start

(* [pieces] are the [total] bytes of the line that were read so far, last first. *)
let rec finish_line channel pieces total =
  match scan_line channel with
  | 0 when total = 0 -> raise End_of_file
  | 0 -> blit_backwards pieces (bytes_create total) total
  | n when n < 0 -> finish_line channel (really_input_string channel (-n) :: pieces) (total - n)
  | n ->
      let last = really_input_string channel (n - 1) in
      ignore (input_char channel);
      if total = 0 then last
      else blit_backwards (last :: pieces) (bytes_create (total + n - 1)) (total + n - 1)

let input_line channel = finish_line channel [] 0

let read_line () =
  flush stdout;
  input_line stdin

let read_int_opt () = int_of_string_opt (read_line ())
let read_float_opt () = float_of_string_opt (read_line ())
let read_int () = int_of_string (read_line ())
let read_float () = float_of_string (read_line ())

module LargeFile = struct
  external seek_out : out_channel -> int64 -> unit = "caml_ml_seek_out_64"
  external pos_out : out_channel -> int64 = "caml_ml_pos_out_64"
  external out_channel_length : out_channel -> int64 = "caml_ml_channel_size_64"
  external seek_in : in_channel -> int64 -> unit = "caml_ml_seek_in_64"
  external pos_in : in_channel -> int64 = "caml_ml_pos_in_64"
  external in_channel_length : in_channel -> int64 = "caml_ml_channel_size_64"
end

(* Format strings *)

type ('a, 'b, 'c, 'd, 'e, 'f) format6 = ('a, 'b, 'c, 'd, 'e, 'f) CamlinternalFormatBasics.format6
type ('a, 'b, 'c, 'd) format4 = ('a, 'b, 'c, 'c, 'c, 'd) format6
type ('a, 'b, 'c) format = ('a, 'b, 'c, 'c) format4

external format_of_string : ('a, 'b, 'c, 'd, 'e, 'f) format6 -> ('a, 'b, 'c, 'd, 'e, 'f) format6
  = "%identity"

let string_of_format (CamlinternalFormatBasics.Format (_, text)) = text

let ( ^^ ) front back =
  let open CamlinternalFormatBasics in
  match (front, back) with
  | Format (first, first_text), Format (second, second_text) ->
      Format (concat_fmt first second, first_text ^ "%," ^ second_text)

(* Ending the program *)

external compare_and_set : 'a ref -> 'a -> 'a -> bool = "%atomic_cas"
external end_process : int -> 'a = "caml_sys_exit"
external register : string -> 'a -> unit = "caml_register_named_value"

let exit_actions : (unit -> unit) list ref = ref []
let do_domain_local_at_exit = ref (fun () -> ())

let rec at_exit action =
  let earlier = !exit_actions in
  if not (compare_and_set exit_actions earlier (action :: earlier)) then at_exit action

(* An action leaves the list before it runs, so that it runs once even if it exits or raises. *)
let rec run_exit_actions () =
  match !exit_actions with
  | [] -> flush_all ()
  | action :: earlier ->
      exit_actions := earlier;
      action ();
      run_exit_actions ()

let do_at_exit () =
  !do_domain_local_at_exit ();
  run_exit_actions ()

let exit status =
  do_at_exit ();
  end_process status

let () = register "Pervasives.do_at_exit" do_at_exit

(* The other modules *)

module Arg = Stdlib__Arg
module Array = Stdlib__Array
module ArrayLabels = Stdlib__ArrayLabels
module Atomic = Stdlib__Atomic
module Bigarray = Stdlib__Bigarray
module Bool = Stdlib__Bool
module Buffer = Stdlib__Buffer
module Bytes = Stdlib__Bytes
module BytesLabels = Stdlib__BytesLabels
module Callback = Stdlib__Callback
module Char = Stdlib__Char
module Complex = Stdlib__Complex
module Condition = Stdlib__Condition
module Digest = Stdlib__Digest
module Domain = Stdlib__Domain
module Dynarray = Stdlib__Dynarray
module Effect = Stdlib__Effect
module Either = Stdlib__Either
module Ephemeron = Stdlib__Ephemeron
module Filename = Stdlib__Filename
module Float = Stdlib__Float
module Format = Stdlib__Format
module Fun = Stdlib__Fun
module Gc = Stdlib__Gc
module Hashtbl = Stdlib__Hashtbl
module In_channel = Stdlib__In_channel
module Int = Stdlib__Int
module Int32 = Stdlib__Int32
module Int64 = Stdlib__Int64
module Lazy = Stdlib__Lazy
module Lexing = Stdlib__Lexing
module List = Stdlib__List
module ListLabels = Stdlib__ListLabels
module Map = Stdlib__Map
module Marshal = Stdlib__Marshal
module MoreLabels = Stdlib__MoreLabels
module Mutex = Stdlib__Mutex
module Nativeint = Stdlib__Nativeint
module Obj = Stdlib__Obj
module Oo = Stdlib__Oo
module Option = Stdlib__Option
module Out_channel = Stdlib__Out_channel
module Parsing = Stdlib__Parsing
module Printexc = Stdlib__Printexc
module Printf = Stdlib__Printf
module Queue = Stdlib__Queue
module Random = Stdlib__Random
module Result = Stdlib__Result
module Scanf = Stdlib__Scanf
module Semaphore = Stdlib__Semaphore
module Seq = Stdlib__Seq
module Set = Stdlib__Set
module Stack = Stdlib__Stack
module StdLabels = Stdlib__StdLabels
module String = Stdlib__String
module StringLabels = Stdlib__StringLabels
module Sys = Stdlib__Sys
module Type = Stdlib__Type
module Uchar = Stdlib__Uchar
module Unit = Stdlib__Unit
module Weak = Stdlib__Weak
