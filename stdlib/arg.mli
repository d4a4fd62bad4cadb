(** Command-line parsing. Each option is a key, what it does, and its line in the help. A value may
    follow its key after [=]. [-help] and [--help] are added unless they are defined. *)

(** What an option does with the arguments after it. *)
type spec =
  | Unit of (unit -> unit)
  | Bool of (bool -> unit)
  | Set of bool ref  (** takes none, and stores [true] *)
  | Clear of bool ref  (** takes none, and stores [false] *)
  | String of (string -> unit)
  | Set_string of string ref
  | Int of (int -> unit)
  | Set_int of int ref
  | Float of (float -> unit)
  | Set_float of float ref
  | Tuple of spec list  (** several, in turn *)
  | Symbol of string list * (string -> unit)  (** one of these words *)
  | Rest of (string -> unit)  (** each remaining argument *)
  | Rest_all of (string list -> unit)  (** the list of all remaining arguments *)
  | Expand of (string -> string array)  (** one, which is replaced by the result *)

(** An option's name and help, the help's first line, and what takes the arguments that are not
    options. An empty [doc] hides its option. *)
type key = string
type doc = string
type usage_msg = string
type anon_fun = string -> unit

val parse : (key * spec * doc) list -> anon_fun -> usage_msg -> unit
val parse_dynamic : (key * spec * doc) list ref -> anon_fun -> usage_msg -> unit
(** Parse [Sys.argv]. After the help they exit with 0, and after an error with 2. The options of
    [parse_dynamic] may change meanwhile; only [parse_expand] allows [Expand]. *)

val parse_argv :
  ?current:int ref -> string array -> (key * spec * doc) list -> anon_fun -> usage_msg -> unit
val parse_argv_dynamic :
  ?current:int ref -> string array -> (key * spec * doc) list ref -> anon_fun -> string -> unit
val parse_and_expand_argv_dynamic :
  int ref -> string array ref -> (key * spec * doc) list ref -> anon_fun -> string -> unit
(** The same for a given array, from the index after [current]. They raise {!Help} or {!Bad} instead
    of exiting. *)

val parse_expand : (key * spec * doc) list -> anon_fun -> usage_msg -> unit
(** Parse [Sys.argv]. After the help they exit with 0, and after an error with 2. The options of
    [parse_dynamic] may change meanwhile; only [parse_expand] allows [Expand]. *)

(** The user asked for this help text. *)
exception Help of string

(** The arguments are wrong. The functions of options may raise it too. *)
exception Bad of string

val usage : (key * spec * doc) list -> usage_msg -> unit
val usage_string : (key * spec * doc) list -> usage_msg -> string
(** The help text: printed on [stderr], or as a string. *)

val align : ?limit:int -> (key * spec * doc) list -> (key * spec * doc) list
(** Lines up the descriptions, which start after the first tab or space of each [doc]. Keys longer
    than [limit] are left out. *)

val current : int ref
(** The index of the argument being parsed. *)

val read_arg : string -> string array
val read_arg0 : string -> string array
val write_arg : string -> string array -> unit
val write_arg0 : string -> string array -> unit
(** Read and write a file of arguments, each ended by a newline or, with [0], a null byte. *)
