(** Combinators on functions. *)

external id : 'a -> 'a = "%identity"
(** Returns its argument. *)

val const : 'a -> 'b -> 'a
(** Returns its first argument. *)

val compose : ('b -> 'c) -> ('a -> 'b) -> 'a -> 'c
(** [compose f g x] is [f (g x)]. *)

val flip : ('a -> 'b -> 'c) -> 'b -> 'a -> 'c
(** [flip f x y] is [f y x]. *)

val negate : ('a -> bool) -> 'a -> bool
(** The opposite test. *)

val protect : finally:(unit -> unit) -> (unit -> 'a) -> 'a
(** Runs a function and then [finally], whether it returned or raised. @raise Finally_raised if
    [finally] raises. *)

(** What the clean-up of {!protect} raised. *)
exception Finally_raised of exn
