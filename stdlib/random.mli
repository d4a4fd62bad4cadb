(** Pseudo-random numbers from the L64X128 generator, not fit for secrets. A seed gives the numbers
    that it gives in OCaml. Each domain has a default state, split from its parent's. *)

val init : int -> unit
val full_init : int array -> unit
val self_init : unit -> unit
(** Seed the default state: from a number, from several, or from the system. *)

val bits : unit -> int
(** 30 random bits. *)

val int : int -> int
val full_int : int -> int
(** A uniform number from 0 to just below the bound. @raise Invalid_argument unless the bound is
    positive and, for [int], below [2^30]. *)

val int_in_range : min:int -> max:int -> int
(** A uniform number from [min] to [max], both included. @raise Invalid_argument if [min > max]. *)

val int32 : Int32.t -> Int32.t
(** A uniform number from 0 to just below the bound. @raise Invalid_argument unless the bound is
    positive and, for [int], below [2^30]. *)

val int32_in_range : min:int32 -> max:int32 -> int32
(** A uniform number from [min] to [max], both included. @raise Invalid_argument if [min > max]. *)

val nativeint : Nativeint.t -> Nativeint.t
(** A uniform number from 0 to just below the bound. @raise Invalid_argument unless the bound is
    positive and, for [int], below [2^30]. *)

val nativeint_in_range : min:nativeint -> max:nativeint -> nativeint
(** A uniform number from [min] to [max], both included. @raise Invalid_argument if [min > max]. *)

val int64 : Int64.t -> Int64.t
(** A uniform number from 0 to just below the bound. @raise Invalid_argument unless the bound is
    positive and, for [int], below [2^30]. *)

val int64_in_range : min:int64 -> max:int64 -> int64
(** A uniform number from [min] to [max], both included. @raise Invalid_argument if [min > max]. *)

val float : float -> float
(** A uniform number between 0 and the bound. *)

val bool : unit -> bool
(** A fair coin. *)

val bits32 : unit -> Int32.t
val bits64 : unit -> Int64.t
val nativebits : unit -> Nativeint.t
(** An integer whose bits are all random. *)

(** The same with explicit states. *)
module State : sig
  (** A generator's mutable state. *)
  type t

  val make : int array -> t
  val make_self_init : unit -> t
  val copy : t -> t
  (** A new state: from a seed, from the system, or the same as another. *)

  val bits : t -> int
  (** 30 random bits. *)

  val int : t -> int -> int
  val full_int : t -> int -> int
  (** A uniform number from 0 to just below the bound. @raise Invalid_argument unless the bound is
      positive and, for [int], below [2^30]. *)

  val int_in_range : t -> min:int -> max:int -> int
  (** A uniform number from [min] to [max], both included. @raise Invalid_argument if [min >
      max]. *)

  val int32 : t -> Int32.t -> Int32.t
  (** A uniform number from 0 to just below the bound. @raise Invalid_argument unless the bound is
      positive and, for [int], below [2^30]. *)

  val int32_in_range : t -> min:int32 -> max:int32 -> int32
  (** A uniform number from [min] to [max], both included. @raise Invalid_argument if [min >
      max]. *)

  val nativeint : t -> Nativeint.t -> Nativeint.t
  (** A uniform number from 0 to just below the bound. @raise Invalid_argument unless the bound is
      positive and, for [int], below [2^30]. *)

  val nativeint_in_range : t -> min:nativeint -> max:nativeint -> nativeint
  (** A uniform number from [min] to [max], both included. @raise Invalid_argument if [min >
      max]. *)

  val int64 : t -> Int64.t -> Int64.t
  (** A uniform number from 0 to just below the bound. @raise Invalid_argument unless the bound is
      positive and, for [int], below [2^30]. *)

  val int64_in_range : t -> min:int64 -> max:int64 -> int64
  (** A uniform number from [min] to [max], both included. @raise Invalid_argument if [min >
      max]. *)

  val float : t -> float -> float
  (** A uniform number between 0 and the bound. *)

  val bool : t -> bool
  (** A fair coin. *)

  val bits32 : t -> Int32.t
  val bits64 : t -> Int64.t
  val nativebits : t -> Nativeint.t
  (** An integer whose bits are all random. *)

  val split : t -> t
  (** A new independent state, drawn from this one or from the default. *)

  val to_binary_string : t -> string
  val of_binary_string : string -> t
  (** Save and restore a state. @raise Failure on a string that is not one. *)
end

val get_state : unit -> State.t
val set_state : State.t -> unit
(** Copy from, and to, the default state. *)

val split : unit -> State.t
(** A new independent state, drawn from this one or from the default. *)
