(** Plugins: compiled modules that join a program while it runs.

    A native program on amd64 loads the [.cmxs] files that [ocamlopt -shared] makes. A bytecode
    program loads [.cmo] and [.cma] files. A plugin may use each unit that is linked in the program
    or was loaded before it, and all of [Stdlib], [Unix], [Str] and [Thread]. Profiles cover it as
    they do the program. *)

val is_native : bool
(** Whether the program is native code rather than bytecode. *)

(** {1 Loading} *)

val loadfile : string -> unit
(** Links the file into the program, and runs the top level of each of its units. The program cannot
    name what they define, so they hand it over themselves, through a table or a reference. Later
    plugins may use them. Nothing is ever unloaded.

    @raise Error if the file cannot be linked, or its top level raises. *)

val loadfile_private : string -> unit
(** As {!loadfile}, but later plugins do not see the units, and may have units of the same names. So
    one file can be loaded many times. None of its units may be one whose interface the program, or
    a plugin from {!loadfile}, was compiled against. *)

val adapt_filename : string -> string
(** In native code, the name with [.cmxs] as its extension. In bytecode, the same name. *)

(** {1 What plugins may use}

    Units have the names that OCaml gives them, such as ["Stdlib__List"]. At first all the
    program's are allowed, and {!loadfile} allows those that it loads. The compiler's own helpers,
    [Camlinternal...], always are. *)

val set_allowed_units : string list -> unit
(** Allows these units and no others. *)

val allow_only : string list -> unit
(** Forbids every unit that is not in the list. It allows nothing new. *)

val prohibit : string list -> unit
(** Forbids these units. *)

val main_program_units : unit -> string list
(** The units that were linked in the executable, the standard library's among them, sorted. *)

val public_dynamically_loaded_units : unit -> string list
(** The units that {!loadfile} has added, likewise. *)

val all_units : unit -> string list
(** Both of those together. *)

val allow_unsafe_modules : bool -> unit
(** Whether a bytecode program takes plugins that declare an [external] in C. At first it does not.
    A native program always does. *)

(** {1 Errors} *)

type linking_error = private
  | Undefined_global of string
  | Unavailable_primitive of string  (** Nothing defines this C function. *)
  | Uninitialized_global of string  (** The top level of this unit has not ended yet. *)

type error = private
  | Not_a_bytecode_file of string
  | Inconsistent_import of string  (** It was compiled against another interface of this unit. *)
  | Unavailable_unit of string  (** It uses this unit, which is absent or forbidden. *)
  | Unsafe_file  (** See {!allow_unsafe_modules}. *)
  | Linking_error of string * linking_error  (** With the name of the file. *)
  | Corrupted_interface of string
  | Cannot_open_dynamic_library of exn
  | Library's_module_initializers_failed of exn
  | Inconsistent_implementation of string
      (** Never raised, since a plugin depends on interfaces alone. *)
  | Module_already_loaded of string
  | Private_library_cannot_implement_interface of string

exception Error of error

val error_message : error -> string

(**/**)

val unsafe_get_global_value : bytecode_or_asm_symbol:string -> Obj.t option
(** The module of a unit that is public and initialised. Its symbol is its name, with ["caml"] in
    front in native code. *)
