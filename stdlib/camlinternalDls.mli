(** {!Domain.DLS}, kept apart so that modules with a state for each domain do not bring in threads.
    Not for direct use. *)

type 'a key

val new_key : ?split_from_parent:('a -> 'a) -> (unit -> 'a) -> 'a key
val get : 'a key -> 'a
val set : 'a key -> 'a -> unit
(** {!Domain.DLS} documents these. *)

val prepare_child : unit -> unit -> unit
(** A domain calls this before it spawns another, which must call the result first of all. *)

val is_main_domain : unit -> bool
(** Whether the caller runs in the domain that the program began in. *)

val at_exit : (unit -> unit) -> unit
(** Registers a function to run when this domain ends, before those registered earlier. *)

val run_at_exit : unit -> unit
(** Runs those functions, each once. *)
