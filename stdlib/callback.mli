(** Names under which C code finds OCaml values, with [caml_named_value]. *)

val register : string -> 'a -> unit
(** Names a value, often a function. *)

val register_exception : string -> exn -> unit
(** Names the constructor of an exception, so that C can raise it. *)
