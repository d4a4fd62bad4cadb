(** The module that every program opens: operations on the built-in types, and the names of the
    other library modules. *)

(** {1 Exceptions} *)

external raise : exn -> 'a = "%raise"
(** Raises an exception. *)

external raise_notrace : exn -> 'a = "%raise_notrace"
(** Raises an exception without recording a backtrace. *)

val invalid_arg : string -> 'a
(** Raises [Invalid_argument] with this message. *)

val failwith : string -> 'a
(** Raises [Failure] with this message. *)

(** For programs to leave a loop with. The library never raises it. *)
exception Exit

(** No case matched, or an assertion was false, at this file, line and column. *)
exception Match_failure of (string * int * int)
exception Assert_failure of (string * int * int)

(** A function was misused, or is not defined on its arguments. *)
exception Invalid_argument of string
exception Failure of string

(** A search had no result. *)
exception Not_found

(** The heap, or the stack, cannot grow. *)
exception Out_of_memory
exception Stack_overflow

(** The operating system reported an error. *)
exception Sys_error of string

(** Nothing is left to read. *)
exception End_of_file

(** An integer was divided by zero. *)
exception Division_by_zero

(** A non-blocking channel is not ready. *)
exception Sys_blocked_io

(** A recursive module was used before its definition, at this file, line and column, had run. *)
exception Undefined_recursive_module of (string * int * int)

(** {1 Comparisons} *)

external ( = ) : 'a -> 'a -> bool = "%equal"
external ( <> ) : 'a -> 'a -> bool = "%notequal"
external ( < ) : 'a -> 'a -> bool = "%lessthan"
external ( > ) : 'a -> 'a -> bool = "%greaterthan"
external ( <= ) : 'a -> 'a -> bool = "%lessequal"
external ( >= ) : 'a -> 'a -> bool = "%greaterequal"
(** Structural comparisons. [nan] is unordered and differs from itself. They raise
    [Invalid_argument] on functions, and may not end on cyclic values. *)

external compare : 'a -> 'a -> int = "%compare"
(** A total structural order: negative, zero or positive. [nan] equals itself and is below every
    other float. *)

val min : 'a -> 'a -> 'a
val max : 'a -> 'a -> 'a
(** The lesser, or the greater, of two values. *)

external ( == ) : 'a -> 'a -> bool = "%eq"
external ( != ) : 'a -> 'a -> bool = "%noteq"
(** Physical comparisons: whether two values are one object in memory. *)

(** {1 Booleans} *)

external not : bool -> bool = "%boolnot"
external ( && ) : bool -> bool -> bool = "%sequand"
external ( || ) : bool -> bool -> bool = "%sequor"
(** Negation, conjunction and disjunction. The right operand is evaluated only if needed. *)

(** {1 Source positions} *)

external __LOC__ : string = "%loc_LOC"
external __FILE__ : string = "%loc_FILE"
external __LINE__ : int = "%loc_LINE"
external __MODULE__ : string = "%loc_MODULE"
external __POS__ : string * int * int * int = "%loc_POS"
external __FUNCTION__ : string = "%loc_FUNCTION"
(** Where the name itself is written. [__POS__] is file, line, first and last column. *)

external __LOC_OF__ : 'a -> string * 'a = "%loc_LOC"
external __LINE_OF__ : 'a -> int * 'a = "%loc_LINE"
external __POS_OF__ : 'a -> (string * int * int * int) * 'a = "%loc_POS"
(** Where the argument is written, with its value. *)

(** {1 Application} *)

external ( |> ) : 'a -> ('a -> 'b) -> 'b = "%revapply"
external ( @@ ) : ('a -> 'b) -> 'a -> 'b = "%apply"
(** [x |> f] and [f @@ x] are [f x]. *)

(** {1 Integers} *)

external ( ~- ) : int -> int = "%negint"
external ( ~+ ) : int -> int = "%identity"
external succ : int -> int = "%succint"
external pred : int -> int = "%predint"
external ( + ) : int -> int -> int = "%addint"
external ( - ) : int -> int -> int = "%subint"
external ( * ) : int -> int -> int = "%mulint"
(** Arithmetic, which wraps around on overflow. *)

external ( / ) : int -> int -> int = "%divint"
external ( mod ) : int -> int -> int = "%modint"
(** The quotient, rounded towards zero, and the remainder, which has the dividend's sign. @raise
    Division_by_zero if the divisor is zero. *)

val abs : int -> int
(** The absolute value; [abs min_int] is [min_int]. *)

val max_int : int
val min_int : int
(** The bounds of [int], which has {!Sys.int_size} bits. *)

external ( land ) : int -> int -> int = "%andint"
external ( lor ) : int -> int -> int = "%orint"
external ( lxor ) : int -> int -> int = "%xorint"
val lnot : int -> int
(** Bitwise and, or, exclusive or, and complement. *)

external ( lsl ) : int -> int -> int = "%lslint"
external ( lsr ) : int -> int -> int = "%lsrint"
external ( asr ) : int -> int -> int = "%asrint"
(** Shifts: left, right with zeros, right with the sign. The count must be from 0 to
    {!Sys.int_size}. *)

(** {1 Floats} *)

external ( ~-. ) : float -> float = "%negfloat"
external ( ~+. ) : float -> float = "%identity"
external ( +. ) : float -> float -> float = "%addfloat"
external ( -. ) : float -> float -> float = "%subfloat"
external ( *. ) : float -> float -> float = "%mulfloat"
external ( /. ) : float -> float -> float = "%divfloat"
external ( ** ) : float -> float -> float
  = "caml_power_float" "pow" [@@unboxed] [@@noalloc] [@@cria.pure]
external sqrt : float -> float = "caml_sqrt_float" "sqrt" [@@unboxed] [@@noalloc]
(** IEEE 754 arithmetic in double precision, which never raises. *)

external exp : float -> float = "caml_exp_float" "exp" [@@unboxed] [@@noalloc] [@@cria.pure]
external log : float -> float = "caml_log_float" "log" [@@unboxed] [@@noalloc] [@@cria.pure]
external log10 : float -> float = "caml_log10_float" "log10" [@@unboxed] [@@noalloc] [@@cria.pure]
external expm1 : float -> float
  = "caml_expm1_float" "caml_expm1" [@@unboxed] [@@noalloc] [@@cria.pure]
external log1p : float -> float
  = "caml_log1p_float" "caml_log1p" [@@unboxed] [@@noalloc] [@@cria.pure]
(** Exponentials and logarithms. [expm1 x] is [exp x -. 1.] and [log1p x] is [log (1. +. x)], both
    accurate near zero. *)

external cos : float -> float = "caml_cos_float" "cos" [@@unboxed] [@@noalloc] [@@cria.pure]
external sin : float -> float = "caml_sin_float" "sin" [@@unboxed] [@@noalloc] [@@cria.pure]
external tan : float -> float = "caml_tan_float" "tan" [@@unboxed] [@@noalloc] [@@cria.pure]
external acos : float -> float = "caml_acos_float" "acos" [@@unboxed] [@@noalloc] [@@cria.pure]
external asin : float -> float = "caml_asin_float" "asin" [@@unboxed] [@@noalloc] [@@cria.pure]
external atan : float -> float = "caml_atan_float" "atan" [@@unboxed] [@@noalloc] [@@cria.pure]
external atan2 : float -> float -> float
  = "caml_atan2_float" "atan2" [@@unboxed] [@@noalloc] [@@cria.pure]
(** Trigonometry, in radians. [atan2 y x] is the angle of the point [(x, y)]. *)

external hypot : float -> float -> float
  = "caml_hypot_float" "caml_hypot" [@@unboxed] [@@noalloc] [@@cria.pure]
(** [sqrt (x *. x +. y *. y)], without overflow on the way. *)

external cosh : float -> float = "caml_cosh_float" "cosh" [@@unboxed] [@@noalloc] [@@cria.pure]
external sinh : float -> float = "caml_sinh_float" "sinh" [@@unboxed] [@@noalloc] [@@cria.pure]
external tanh : float -> float = "caml_tanh_float" "tanh" [@@unboxed] [@@noalloc] [@@cria.pure]
external acosh : float -> float
  = "caml_acosh_float" "caml_acosh" [@@unboxed] [@@noalloc] [@@cria.pure]
external asinh : float -> float
  = "caml_asinh_float" "caml_asinh" [@@unboxed] [@@noalloc] [@@cria.pure]
external atanh : float -> float
  = "caml_atanh_float" "caml_atanh" [@@unboxed] [@@noalloc] [@@cria.pure]
(** Hyperbolic functions and their inverses. *)

external ceil : float -> float = "caml_ceil_float" "ceil" [@@unboxed] [@@noalloc] [@@cria.pure]
external floor : float -> float = "caml_floor_float" "floor" [@@unboxed] [@@noalloc] [@@cria.pure]
(** Round up, or down, to a whole number. *)

external abs_float : float -> float = "%absfloat"
(** The absolute value. *)

external copysign : float -> float -> float
  = "caml_copysign_float" "caml_copysign" [@@unboxed] [@@noalloc] [@@cria.pure]
(** The first argument with the sign of the second. *)

external mod_float : float -> float -> float
  = "caml_fmod_float" "fmod" [@@unboxed] [@@noalloc] [@@cria.pure]
(** The remainder of a division rounded towards zero. *)

external frexp : float -> float * int = "caml_frexp_float"
external ldexp : (float [@unboxed]) -> (int [@untagged]) -> (float [@unboxed])
  = "caml_ldexp_float" "caml_ldexp_float_unboxed" [@@noalloc] [@@cria.pure]
(** Split a float into [m] and [e] such that it is [m * 2^e], and put it together again. *)

external modf : float -> float * float = "caml_modf_float"
(** The fractional and the whole part. *)

external float : int -> float = "%floatofint"
external float_of_int : int -> float = "%floatofint"
(** The nearest float. *)

external truncate : float -> int = "%intoffloat"
external int_of_float : float -> int = "%intoffloat"
(** Drop the fraction. The result is unspecified outside the range of [int]. *)

val infinity : float
val neg_infinity : float
val nan : float
(** The floats that are not finite. *)

val max_float : float
val min_float : float
val epsilon_float : float
(** The greatest finite float, the least normal positive one, and the gap above [1.0]. *)

(** The classes of floats. *)
type fpclass = FP_normal | FP_subnormal | FP_zero | FP_infinite | FP_nan

external classify_float : (float [@unboxed]) -> fpclass
  = "caml_classify_float" "caml_classify_float_unboxed" [@@noalloc] [@@cria.pure]
(** The class of a float. *)

(** {1 Strings, characters and conversions} *)

val ( ^ ) : string -> string -> string
(** Concatenation. *)

external int_of_char : char -> int = "%identity"
val char_of_int : int -> char
(** Between a character and its code. @raise Invalid_argument outside 0 to 255. *)

external ignore : 'a -> unit = "%ignore"
(** Drops a value. *)

val string_of_bool : bool -> string
val bool_of_string_opt : string -> bool option
val bool_of_string : string -> bool
(** To and from ["true"] and ["false"]. Other text gives [None] or [Invalid_argument]. *)

val string_of_int : int -> string
val int_of_string_opt : string -> int option
external int_of_string : string -> int = "caml_int_of_string"
(** To decimal, and from any integer literal of OCaml. Other text gives [None] or [Failure]. *)

val string_of_float : float -> string
val float_of_string_opt : string -> float option
external float_of_string : string -> float = "caml_float_of_string"
(** To 12 significant digits, and from a decimal or hexadecimal literal. Other text gives [None] or
    [Failure]. *)

(** {1 Pairs and lists} *)

external fst : 'a * 'b -> 'a = "%field0"
external snd : 'a * 'b -> 'b = "%field1"
(** The components of a pair. *)

val ( @ ) : 'a list -> 'a list -> 'a list
(** Concatenation, which copies the first list. *)

(** {1 Input and output} *)

(** Buffered files. Their operations raise [Sys_error] when the system refuses. *)
type in_channel
type out_channel

val stdin : in_channel
val stdout : out_channel
val stderr : out_channel
(** The standard channels. *)

val print_char : char -> unit
val print_string : string -> unit
val print_bytes : bytes -> unit
val print_int : int -> unit
val print_float : float -> unit
val print_endline : string -> unit
val print_newline : unit -> unit
(** Write to {!stdout}. The last two end the line and flush. *)

val prerr_char : char -> unit
val prerr_string : string -> unit
val prerr_bytes : bytes -> unit
val prerr_int : int -> unit
val prerr_float : float -> unit
val prerr_endline : string -> unit
val prerr_newline : unit -> unit
(** Write to {!stderr}. The last two end the line and flush. *)

val read_line : unit -> string
val read_int_opt : unit -> int option
val read_int : unit -> int
val read_float_opt : unit -> float option
val read_float : unit -> float
(** Flush {!stdout}, read a line of {!stdin}, and convert it. @raise End_of_file if there is
    none. *)

(** How {!open_in_gen} and {!open_out_gen} open a file. *)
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

val open_out : string -> out_channel
val open_out_bin : string -> out_channel
(** Open a file for writing, which is created or emptied. *)

val open_out_gen : open_flag list -> int -> string -> out_channel
(** Open a file with these flags, and these permissions if it is created. *)

val flush : out_channel -> unit
val flush_all : unit -> unit
(** Write out what one channel, or every open one, has buffered. *)

val output_char : out_channel -> char -> unit
val output_string : out_channel -> string -> unit
val output_bytes : out_channel -> bytes -> unit
(** Write the whole argument. *)

val output : out_channel -> bytes -> int -> int -> unit
val output_substring : out_channel -> string -> int -> int -> unit
(** [output channel data pos len] writes a slice. @raise Invalid_argument if it is out of bounds. *)

val output_byte : out_channel -> int -> unit
val output_binary_int : out_channel -> int -> unit
(** Write the low 8 bits, or the low 32 bits with the highest byte first. *)

val output_value : out_channel -> 'a -> unit
(** Writes a value as {!Marshal.to_channel} does without flags. *)

val seek_out : out_channel -> int -> unit
val pos_out : out_channel -> int
val out_channel_length : out_channel -> int
(** Set the position of the next write, give it, and give the file's size. *)

val close_out : out_channel -> unit
val close_out_noerr : out_channel -> unit
(** Flush and close; the second hides errors. Closing twice does nothing. *)

val set_binary_mode_out : out_channel -> bool -> unit
(** Chooses between binary and text mode, which are the same on Unix. *)

val open_in : string -> in_channel
val open_in_bin : string -> in_channel
(** Open a file for reading. *)

val open_in_gen : open_flag list -> int -> string -> in_channel
(** Open a file with these flags, and these permissions if it is created. *)

val input_char : in_channel -> char
val input_line : in_channel -> string
(** Read a character, or a line without its newline. @raise End_of_file if nothing is left. *)

val input : in_channel -> bytes -> int -> int -> int
(** [input channel buffer pos len] reads at most [len] bytes and counts them; 0 means the end of the
    file. *)

val really_input : in_channel -> bytes -> int -> int -> unit
val really_input_string : in_channel -> int -> string
(** Read exactly this many bytes. @raise End_of_file if there are fewer. *)

val input_byte : in_channel -> int
val input_binary_int : in_channel -> int
val input_value : in_channel -> 'a
(** Read what the matching [output_] function wrote. @raise End_of_file if nothing is left. *)

val seek_in : in_channel -> int -> unit
val pos_in : in_channel -> int
val in_channel_length : in_channel -> int
(** Set the position of the next read, give it, and give the file's size. *)

val close_in : in_channel -> unit
val close_in_noerr : in_channel -> unit
(** Close; the second hides errors. Closing twice does nothing. *)

val set_binary_mode_in : in_channel -> bool -> unit
(** Chooses between binary and text mode, which are the same on Unix. *)

(** Positions beyond [max_int]. *)
module LargeFile : sig
  val seek_out : out_channel -> int64 -> unit
  val pos_out : out_channel -> int64
  val out_channel_length : out_channel -> int64
  (** Set the position of the next write, give it, and give the file's size. *)

  val seek_in : in_channel -> int64 -> unit
  val pos_in : in_channel -> int64
  val in_channel_length : in_channel -> int64
  (** Set the position of the next read, give it, and give the file's size. *)
end

(** {1 References and results} *)

(** A mutable cell. *)
type 'a ref = { mutable contents : 'a }

external ref : 'a -> 'a ref = "%makemutable"
external ( ! ) : 'a ref -> 'a = "%field0"
external ( := ) : 'a ref -> 'a -> unit = "%setfield0"
(** Make, read and write a cell. *)

external incr : int ref -> unit = "%incr"
external decr : int ref -> unit = "%decr"
(** Add one to a cell, or take one from it. *)

(** The outcome of something that can fail. *)
type ('a, 'b) result = Ok of 'a | Error of 'b

(** {1 Format strings} *)

(** The types of format literals. The parameters are: the arguments, the destination, the result of
    [%a] printers, the [%r] readers, their result, and the final result. *)
type ('a, 'b, 'c, 'd, 'e, 'f) format6 = ('a, 'b, 'c, 'd, 'e, 'f) CamlinternalFormatBasics.format6
type ('a, 'b, 'c, 'd) format4 = ('a, 'b, 'c, 'c, 'c, 'd) format6
type ('a, 'b, 'c) format = ('a, 'b, 'c, 'c) format4

val string_of_format : ('a, 'b, 'c, 'd, 'e, 'f) format6 -> string
(** A format's source text. *)

external format_of_string : ('a, 'b, 'c, 'd, 'e, 'f) format6 -> ('a, 'b, 'c, 'd, 'e, 'f) format6
  = "%identity"
(** Makes the type checker read a literal as a format. *)

val ( ^^ ) :
  ('a, 'b, 'c, 'd, 'e, 'f) format6 -> ('f, 'b, 'c, 'e, 'g, 'h) format6 ->
  ('a, 'b, 'c, 'd, 'g, 'h) format6
(** One format followed by another. *)

(** {1 Ending the program} *)

val exit : int -> 'a
(** Runs the {!at_exit} functions, flushes every channel, and ends the process with this status. *)

val at_exit : (unit -> unit) -> unit
(** Registers a function to run once when the program ends, before those registered earlier. *)

(** {1 For the library's own use} *)

val valid_float_lexem : string -> string
(** Adds a dot to digits that would read as an integer. *)

val unsafe_really_input : in_channel -> bytes -> int -> int -> unit
(** {!really_input} without the bounds check. *)

val do_at_exit : unit -> unit
(** Does all that {!exit} does, but returns. *)

val do_domain_local_at_exit : (unit -> unit) ref
(** What {!Domain.at_exit} has registered. *)

(** The other library modules. Only those that a program uses are compiled. *)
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
