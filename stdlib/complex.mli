(** Complex numbers, as pairs of floats. *)

(** The real and the imaginary part. *)
type t = { re : float; im : float }

val zero : t
val one : t
val i : t
(** Constants. *)

val neg : t -> t
val conj : t -> t
val add : t -> t -> t
val sub : t -> t -> t
val mul : t -> t -> t
val inv : t -> t
val div : t -> t -> t
(** Arithmetic. *)

val sqrt : t -> t
(** The square root whose real part is not negative. *)

val norm2 : t -> float
val norm : t -> float
val arg : t -> float
(** The squared modulus, the modulus, and the angle from [-pi] to [pi]. *)

val polar : float -> float -> t
(** The number with this modulus and angle. *)

val exp : t -> t
val log : t -> t
val pow : t -> t -> t
(** The exponential, the principal logarithm, and the power. *)
