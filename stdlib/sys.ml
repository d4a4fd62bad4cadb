type backend_type = Native | Bytecode | Other of string
type signal_behavior = Signal_default | Signal_ignore | Signal_handle of (int -> unit)
type extra_prefix = Plus | Tilde
type extra_info = extra_prefix * string

type ocaml_release_info = {
  major : int;
  minor : int;
  patchlevel : int;
  extra : extra_info option;
}

exception Break

external argv : string array = "%sys_argv"
external file_exists : string -> bool = "caml_sys_file_exists"
external is_directory : string -> bool = "caml_sys_is_directory"
external is_regular_file : string -> bool = "caml_sys_is_regular_file"
external remove : string -> unit = "caml_sys_remove"
external rename : string -> string -> unit = "caml_sys_rename"
external getenv : string -> string = "caml_sys_getenv"
external command : string -> int = "caml_sys_system_command"
external time : unit -> (float [@unboxed]) = "caml_sys_time" "caml_sys_time_unboxed" [@@noalloc]
external chdir : string -> unit = "caml_sys_chdir"
external mkdir : string -> int -> unit = "caml_sys_mkdir"
external rmdir : string -> unit = "caml_sys_rmdir"
external getcwd : unit -> string = "caml_sys_getcwd"
external readdir : string -> string array = "caml_sys_read_directory"
external runtime_variant : unit -> string = "caml_runtime_variant"
external runtime_parameters : unit -> string = "caml_runtime_parameters"
external poll_actions : unit -> unit = "%poll"
external signal : int -> signal_behavior -> signal_behavior = "caml_install_signal_handler"
external opaque_identity : 'a -> 'a = "%opaque"
external get_executable_name : unit -> string = "caml_sys_executable_name"
external get_backend_type : unit -> backend_type = "%backend_type"
external get_word_size : unit -> int = "%word_size"
external get_big_endian : unit -> bool = "%big_endian"
external get_max_wosize : unit -> int = "%max_wosize"
external enable_runtime_warnings : bool -> unit = "caml_ml_enable_runtime_warnings"
external runtime_warnings_enabled : unit -> bool = "caml_ml_runtime_warnings_enabled"

let executable_name = get_executable_name ()
let getenv_opt name = match getenv name with text -> Some text | exception Not_found -> None
let interactive = ref false
let os_type = "Unix"
let unix = true
let win32 = false
let cygwin = false
let backend_type = get_backend_type ()
let word_size = get_word_size ()
let int_size = word_size - 1
let big_endian = get_big_endian ()
let max_array_length = get_max_wosize ()
let max_floatarray_length = if word_size = 64 then max_array_length else max_array_length / 2
let max_string_length = (max_array_length * (word_size / 8)) - 1

(* The runtime translates these to the system's numbers. *)
let sigabrt = -1
and sigalrm = -2
and sigfpe = -3
and sighup = -4
and sigill = -5
and sigint = -6
and sigkill = -7
and sigpipe = -8
and sigquit = -9
and sigsegv = -10
and sigterm = -11
and sigusr1 = -12
and sigusr2 = -13
and sigchld = -14
and sigcont = -15
and sigstop = -16
and sigtstp = -17
and sigttin = -18
and sigttou = -19
and sigvtalrm = -20
and sigprof = -21
and sigbus = -22
and sigpoll = -23
and sigsys = -24
and sigtrap = -25
and sigurg = -26
and sigxcpu = -27
and sigxfsz = -28

let set_signal number behavior = ignore (signal number behavior)

let catch_break enabled =
  set_signal sigint (if enabled then Signal_handle (fun _ -> raise Break) else Signal_default)

let ocaml_version = "5.3.0"
let development_version = false
let ocaml_release = { major = 5; minor = 3; patchlevel = 0; extra = None }

module Immediate64 = struct
  module type Non_immediate = sig
    type t
  end

  module type Immediate = sig
    type t [@@immediate]
  end

  module Make (Immediate : Immediate) (Non_immediate : Non_immediate) = struct
    type t [@@immediate64]
    type 'a repr = Immediate : Immediate.t repr | Non_immediate : Non_immediate.t repr

    external assume : 'a repr -> t repr = "%identity"

    let repr = if word_size = 64 then assume Immediate else assume Non_immediate
  end
end
