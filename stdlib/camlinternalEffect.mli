(** What {!Effect} and the [effect] cases of [match] and [try] are built on. Not for direct use. *)

type 'a handler = {
  returned : Obj.t -> 'a;
  raised : exn -> 'a;
  performed : Obj.t eff -> (Obj.t, 'a) continuation -> 'a;
}

type resumption =
  | Return of Obj.t
  | Raise of exn
  | Raise_again of (unit -> exn)  (** The function records the backtrace so far. *)

exception Unhandled : 'a eff -> exn
exception Continuation_already_resumed

val perform : 'a eff -> 'a

val run : (unit -> 'a) -> 'b handler -> 'b
(** Applies a function under a handler. *)

type job
(** A mutable block of 0, the function to apply, and the constructors of the effects that the handler
    has cases for. With none, the handler is shown every effect. *)

val handle : job -> ('a -> 'b) -> (exn -> 'b) -> (Obj.t eff -> (Obj.t, 'b) continuation -> 'b) -> 'b
(** {!run}, as the compiler calls it. *)

val forward : Obj.t eff -> (Obj.t, 'a) continuation -> 'a
(** What a handler does with an effect that it does not handle. *)

val continue : ('a, 'b) continuation -> 'a -> 'b

val resume : ('a, 'b) continuation -> resumption -> 'b
(** Resumes under the handler that the continuation was made by. *)

val resume_under : ('a, 'b) continuation -> resumption -> 'c handler -> 'c

val fiber : ('a -> 'b) -> ('a, 'b) continuation
(** A computation that has not started. Only for {!resume_under}. *)

val call_stack : ('a, 'b) continuation -> int -> Printexc.raw_backtrace
