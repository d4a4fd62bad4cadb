(** The process and its system. Operations that the system refuses raise [Sys_error]. *)

external argv : string array = "%sys_argv"
(** The command line, the program's name first. *)

val executable_name : string
(** The path of the running program. *)

(** {1 Files and the environment} *)

external file_exists : string -> bool = "caml_sys_file_exists"
(** Whether anything has this path. *)

external is_directory : string -> bool = "caml_sys_is_directory"
external is_regular_file : string -> bool = "caml_sys_is_regular_file"
(** The kind of an existing file, following symbolic links. *)

external remove : string -> unit = "caml_sys_remove"
(** Deletes a file. *)

external rename : string -> string -> unit = "caml_sys_rename"
(** [rename source target] moves a file, replacing [target] if it exists. *)

external getenv : string -> string = "caml_sys_getenv"
val getenv_opt : string -> string option
(** An environment variable; [Not_found] or [None] if it is unset. *)

external command : string -> int = "caml_sys_system_command"
(** Runs a shell command and gives its exit status. *)

external time : unit -> (float [@unboxed]) = "caml_sys_time" "caml_sys_time_unboxed" [@@noalloc]
(** The processor time that the program has used, in seconds. *)

external chdir : string -> unit = "caml_sys_chdir"
(** Changes the current directory. *)

external mkdir : string -> int -> unit = "caml_sys_mkdir"
external rmdir : string -> unit = "caml_sys_rmdir"
(** Create a directory with these permissions, and delete an empty one. *)

external getcwd : unit -> string = "caml_sys_getcwd"
(** The current directory. *)

external readdir : string -> string array = "caml_sys_read_directory"
(** The names in a directory, in any order, without [.] and [..]. *)

(** {1 The platform} *)

val interactive : bool ref
(** Whether the program is an interactive toplevel. *)

val os_type : string
(** ["Unix"]. *)

(** The ways to run a program. *)
type backend_type = Native | Bytecode | Other of string

val backend_type : backend_type
(** How this program runs. *)

val unix : bool
val win32 : bool
val cygwin : bool
(** Whether {!os_type} names this system. *)

val word_size : int
val int_size : int
(** The number of bits in a word, and in an [int]. *)

val big_endian : bool
(** Whether the highest byte of a word comes first in memory. *)

val max_string_length : int
val max_array_length : int
val max_floatarray_length : int
(** The greatest lengths. *)

external runtime_variant : unit -> string = "caml_runtime_variant"
(** ["d"] under the debug runtime, else empty. *)

external runtime_parameters : unit -> string = "caml_runtime_parameters"
(** The runtime's settings, in the syntax of [OCAMLRUNPARAM]. *)

external poll_actions : unit -> unit = "%poll"
(** Runs the signal handlers, finalisers and profiling callbacks that are waiting. *)

(** {1 Signals} *)

(** What a signal does. A handler receives the signal's number. *)
type signal_behavior = Signal_default | Signal_ignore | Signal_handle of (int -> unit)

external signal : int -> signal_behavior -> signal_behavior = "caml_install_signal_handler"
val set_signal : int -> signal_behavior -> unit
(** Set what a signal does; the first returns what it did before. @raise Invalid_argument if there
    is no such signal. *)

val sigabrt : int
val sigalrm : int
val sigfpe : int
val sighup : int
val sigill : int
val sigint : int
val sigkill : int
val sigpipe : int
val sigquit : int
val sigsegv : int
val sigterm : int
val sigusr1 : int
val sigusr2 : int
val sigchld : int
val sigcont : int
val sigstop : int
val sigtstp : int
val sigttin : int
val sigttou : int
val sigvtalrm : int
val sigprof : int
val sigbus : int
val sigpoll : int
val sigsys : int
val sigtrap : int
val sigurg : int
val sigxcpu : int
val sigxfsz : int
(** Portable numbers for the POSIX signals, all negative. A positive number is the system's own. *)

(** The user interrupted the program. *)
exception Break

val catch_break : bool -> unit
(** Chooses whether Ctrl-C raises {!Break} or ends the program. *)

(** {1 Versions} *)

val ocaml_version : string
(** The version of OCaml that Cria implements. *)

val development_version : bool
(** Whether that version is unreleased. *)

(** The parts of a version. *)
type extra_prefix = Plus | Tilde
type extra_info = extra_prefix * string
type ocaml_release_info = {
  major : int;
  minor : int;
  patchlevel : int;
  extra : extra_info option;
}

val ocaml_release : ocaml_release_info
(** {!ocaml_version}, in parts. *)

val enable_runtime_warnings : bool -> unit
val runtime_warnings_enabled : unit -> bool
(** Set, and tell, whether the runtime warns of channels that are never closed. *)

(** {1 Optimisation} *)

external opaque_identity : 'a -> 'a = "%opaque"
(** Returns its argument, of which the optimiser then assumes nothing. *)

(** Types that are immediate on 64-bit targets only. *)
module Immediate64 : sig
  (** The representation on 32-bit targets. *)
  module type Non_immediate = sig
    (** The represented type. *)
    type t
  end

  (** The representation on 64-bit targets. *)
  module type Immediate = sig
    (** The represented type. *)
    type t [@@immediate]
  end

  (** Chooses between the two. *)
  module Make (Immediate : Immediate) (Non_immediate : Non_immediate) : sig
    (** The represented type. *)
    type t [@@immediate64]

    (** Evidence of the choice. *)
    type 'a repr = Immediate : Immediate.t repr | Non_immediate : Non_immediate.t repr

    val repr : t repr
    (** The choice for this target. *)
  end
end
