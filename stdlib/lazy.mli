(** Computations that run at most once, when their result is first needed. *)

(** The type of [lazy e]. *)
type 'a t = 'a CamlinternalLazy.t

(** A lazy value was forced while it was being forced. *)
exception Undefined

external force : 'a t -> 'a = "%lazy_force"
(** Gives the result, computing it the first time. If that raised, so does every later call. *)

val map : ('a -> 'b) -> 'a t -> 'b t
(** Suspends applying a function to the result. *)

val is_val : 'a t -> bool
(** Whether the result has been computed, without an exception. *)

val from_val : 'a -> 'a t
(** A lazy value that is already forced. *)

val map_val : ('a -> 'b) -> 'a t -> 'b t
(** As {!map}, but applies the function at once if the argument is already forced. *)

val from_fun : (unit -> 'a) -> 'a t
(** Suspends a call. *)

val force_val : 'a t -> 'a
(** As {!force}, but after an exception later calls may raise {!Undefined}. *)
