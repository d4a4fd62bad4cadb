(** Effect handlers.

    Performing an effect suspends the computation as far as the nearest handler that wants it. The
    handler gets the rest of that computation as a continuation, which it may resume once. An effect
    does not pass through a call from C, a signal handler or a finaliser. *)

type 'a t = 'a eff = ..
(** An effect whose answer has type ['a]. *)

exception Unhandled : 'a t -> exn
(** Raised by {!perform} when no handler wants the effect. *)

exception Continuation_already_resumed
(** Raised by a second attempt to resume a continuation. *)

external perform : 'a t -> 'a = "%perform"
(** Suspends, and returns the answer that the handler resumes with. *)

(** Handlers that stay in place when their continuation is resumed. *)
module Deep : sig
  type nonrec ('a, 'b) continuation = ('a, 'b) continuation
  (** Waits for an ['a], and ends, through its handler, in a ['b]. *)

  val continue : ('a, 'b) continuation -> 'a -> 'b
  (** Resumes, making {!perform} return the value. *)

  val discontinue : ('a, 'b) continuation -> exn -> 'b
  (** Resumes, making {!perform} raise the exception. *)

  val discontinue_with_backtrace : ('a, 'b) continuation -> exn -> Printexc.raw_backtrace -> 'b
  (** Like {!discontinue}, with the backtrace that the exception has so far. *)

  type ('a, 'b) handler = {
    retc : 'a -> 'b;  (** Gets the computation's result. *)
    exnc : exn -> 'b;  (** Gets an exception that escapes from it. *)
    effc : 'c. 'c t -> (('c, 'b) continuation -> 'b) option;
        (** Gets each effect, and leaves it to outer handlers with [None]. *)
  }

  val match_with : ('c -> 'a) -> 'c -> ('a, 'b) handler -> 'b
  (** [match_with f x handler] computes [f x] under [handler]. *)

  type 'a effect_handler = { effc : 'b. 'b t -> (('b, 'a) continuation -> 'a) option }

  val try_with : ('b -> 'a) -> 'b -> 'a effect_handler -> 'a
  (** Like {!match_with}, letting results and exceptions through. *)

  val get_callstack : ('a, 'b) continuation -> int -> Printexc.raw_backtrace
  (** At most this many of the suspended frames, innermost first. *)
end

(** Handlers that serve once: each resumption names a new one. *)
module Shallow : sig
  type ('a, 'b) continuation
  (** Waits for an ['a], and computes a ['b]. *)

  val fiber : ('a -> 'b) -> ('a, 'b) continuation
  (** A continuation that applies the function to what it is resumed with. *)

  type ('a, 'b) handler = {
    retc : 'a -> 'b;
    exnc : exn -> 'b;
    effc : 'c. 'c t -> (('c, 'a) continuation -> 'b) option;
  }
  (** As {!Deep.handler}, but the continuation does not include the handler. *)

  val continue_with : ('c, 'a) continuation -> 'c -> ('a, 'b) handler -> 'b
  val discontinue_with : ('c, 'a) continuation -> exn -> ('a, 'b) handler -> 'b

  val discontinue_with_backtrace :
    ('a, 'b) continuation -> exn -> Printexc.raw_backtrace -> ('b, 'c) handler -> 'c
  (** These three resume as those of {!Deep} do, under the handler given. *)

  val get_callstack : ('a, 'b) continuation -> int -> Printexc.raw_backtrace
  (** At most this many of the suspended frames, innermost first. *)
end
