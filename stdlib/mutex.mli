(** Locks that one thread at a time may hold. *)

type t

val create : unit -> t
(** A mutex that nobody holds. *)

val lock : t -> unit
(** Waits until the mutex is free, and takes it.

    @raise Sys_error if this thread holds it already. *)

val try_lock : t -> bool
(** Takes the mutex if it is free, and says whether it was. *)

val unlock : t -> unit
(** @raise Sys_error unless this thread holds the mutex. *)

val protect : t -> (unit -> 'a) -> 'a
(** Holds the mutex while the function runs, and lets it go even if that raises. *)
