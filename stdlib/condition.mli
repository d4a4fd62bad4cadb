(** Condition variables, on which threads wait for data under a mutex to change.

    {[ Mutex.protect lock (fun () -> while Queue.is_empty jobs do Condition.wait added lock done) ]} *)

type t

val create : unit -> t

val wait : t -> Mutex.t -> unit
(** Lets go of the mutex and sleeps, as one step, then takes the mutex again. It may wake with no
    signal, so test what it waits for in a loop. *)

val signal : t -> unit
(** Wakes one waiting thread, if there is one. *)

val broadcast : t -> unit
(** Wakes all the waiting threads. *)
