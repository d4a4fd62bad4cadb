(** File names, as text, and temporary files. *)

val current_dir_name : string
val parent_dir_name : string
val dir_sep : string
(** ["."], [".."] and ["/"]. *)

val concat : string -> string -> string
(** A name within a directory. *)

val is_relative : string -> bool
(** Whether a name does not start at the root. *)

val is_implicit : string -> bool
(** Whether it is relative and does not start with [./] or [../]. *)

val check_suffix : string -> string -> bool
(** Whether a name ends with a suffix. *)

val chop_suffix : string -> string -> string
val chop_suffix_opt : suffix:string -> string -> string option
(** The name without the suffix; [Invalid_argument] or [None] if it lacks it. *)

val extension : string -> string
(** The last component from its last dot on, or [""]. Leading dots start no extension. *)

val remove_extension : string -> string
val chop_extension : string -> string
(** The name without its extension. If it has none, the second raises [Invalid_argument]. *)

val basename : string -> string
val dirname : string -> string
(** The last component, and what comes before it, as the POSIX commands give them. *)

val null : string
(** ["/dev/null"]. *)

val temp_file : ?temp_dir:string -> string -> string -> string
val open_temp_file :
  ?mode:open_flag list -> ?perms:int -> ?temp_dir:string -> string -> string ->
  string * out_channel
val temp_dir : ?temp_dir:string -> ?perms:int -> string -> string -> string
(** Create a new file, an open one, or a directory, for its owner alone by default. Its name is the
    prefix, random digits and the suffix. @raise Sys_error if that fails. *)

val get_temp_dir_name : unit -> string
val set_temp_dir_name : string -> unit
(** This domain's default [temp_dir]: at first [TMPDIR], or else [/tmp]. *)

val quote : string -> string
(** Quotes a word for the shell. *)

val quote_command :
  string -> ?stdin:string -> ?stdout:string -> ?stderr:string -> string list -> string
(** A shell command with its arguments and redirections, all quoted. *)
