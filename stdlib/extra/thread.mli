(** System threads. They take turns: one runs OCaml code at a time, while the others wait or block
    in system calls. The program ends when its first thread does. *)

type t

val create : ('a -> 'b) -> 'a -> t
(** [create f x] starts a thread that computes [f x] and drops the result. An exception that escapes
    goes to the handler of {!set_uncaught_exception_handler}. *)

val self : unit -> t

val id : t -> int
(** Never the same for two threads. The first has 0. *)

exception Exit
(** Ends a thread quietly, if nothing catches it. *)

val exit : unit -> unit
(** Raises {!Exit}. *)

val delay : float -> unit
(** Sleeps for this many seconds, while other threads run. *)

val join : t -> unit
(** Waits for the thread to end. *)

val yield : unit -> unit
(** Lets the threads that are ready have their turn. *)

val wait_timed_read : Unix.file_descr -> float -> bool
val wait_timed_write : Unix.file_descr -> float -> bool
(** These wait at most this many seconds for the descriptor to be ready, and say whether it is. *)

val select :
  Unix.file_descr list ->
  Unix.file_descr list ->
  Unix.file_descr list ->
  float ->
  Unix.file_descr list * Unix.file_descr list * Unix.file_descr list
(** {!Unix.select}. *)

val wait_pid : int -> int * Unix.process_status
(** {!Unix.waitpid} with no flags. *)

val sigmask : Unix.sigprocmask_command -> int list -> int list
(** Changes the signals that this thread blocks, and returns those that it blocked before. *)

val wait_signal : int list -> int
(** Waits for one of these signals, which every thread should block, and returns it. *)

val default_uncaught_exception_handler : exn -> unit
(** Prints the thread's number and the exception on standard error. *)

val set_uncaught_exception_handler : (exn -> unit) -> unit
