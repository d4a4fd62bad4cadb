(** Semaphores: counts of permits. Unlike a mutex, any thread may give one back. *)

module Counting : sig
  type t

  val make : int -> t
  (** @raise Invalid_argument if the number of permits is negative. *)

  val release : t -> unit
  (** Adds a permit.

      @raise Sys_error if there are [max_int] already. *)

  val acquire : t -> unit
  (** Waits for a permit, and takes it. *)

  val try_acquire : t -> bool
  (** Takes a permit if there is one, and says whether there was. *)

  val get_value : t -> int
  (** The number of permits, which may have changed by the time that it is used. *)
end

(** Semaphores that hold at most one permit. *)
module Binary : sig
  type t

  val make : bool -> t
  (** With [true], it starts with the permit. *)

  val release : t -> unit
  (** Puts the permit there, unless it is already. *)

  val acquire : t -> unit
  val try_acquire : t -> bool
end
