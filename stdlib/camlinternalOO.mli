(** What classes and objects are compiled to. Not for direct use.

    An object is a block of tag [Obj.object_tag]: its methods, its identity, then its instance
    variables. A method is a function whose first parameter is the object. *)

type obj
type closure

(** {1 Building a class} *)

type table
(** The members of a class, and of all its ancestors. *)

val create_table : string array -> table
(** The argument names the public methods. *)

type label

val method_slot : table -> string -> label
(** Where the method of that name lies among an object's methods. A new name gets a new slot. *)

val variable_slot : table -> string -> int
(** Likewise, the field of the object that holds an instance variable. *)

val hidden_slot : table -> int
(** A field that no name reaches. *)

val get_method : table -> label -> closure
val set_method : table -> label -> closure -> unit
val add_initializer : table -> (obj -> unit) -> unit

type names

val enter_parent : table -> string array -> string array -> names
(** [enter_parent table variables methods] hides every name but those given, which a parent shares
    with its heir, until {!leave_parent} is given the result. *)

val leave_parent : table -> names -> unit

(** {1 Objects} *)

val object_size : table -> int

val start_object : table -> obj -> obj
(** Gives a fresh block its methods and its identity. *)

val run_initializers : table -> obj -> obj
val copy : (< .. > as 'a) -> 'a

(** {1 Public methods} *)

type tag

val public_method_label : string -> tag

external get_public_method : obj -> tag -> closure = "caml_get_public_method" [@@noalloc]

val find_method : obj -> tag -> int ref -> closure
(** The reference belongs to one call site, and remembers the slot that served it last. *)

type t

val send : obj -> tag -> t

(** OCaml's abbreviations for small methods. Cria has no use for them, but the sources of OCaml's
    compiler name them. *)
type impl =
  | GetConst | GetVar | GetEnv | GetMeth | SetVar | AppConst | AppVar | AppEnv | AppMeth
  | AppConstConst | AppConstVar | AppConstEnv | AppConstMeth | AppVarConst | AppEnvConst
  | AppMethConst | MethAppConst | MethAppVar | MethAppEnv | MethAppMeth | SendConst | SendVar
  | SendEnv | SendMeth | Closure of closure
