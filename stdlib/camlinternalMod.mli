(** What compiled code calls to define recursive modules. Not for direct use. *)

(** The fields of a module that can be used before it is defined. *)
type shape = Function | Lazy | Class | Module of shape array | Value of Obj.t

val init_mod : string * int * int -> shape -> Obj.t
(** A module of placeholders, which raise [Undefined_recursive_module] with this position. *)

val update_mod : shape -> Obj.t -> Obj.t -> unit
(** [update_mod shape placeholder definition] makes the first module behave as the second. *)
