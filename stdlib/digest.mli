(** Message digests. The functions at top level compute MD5, which is broken: use BLAKE2b where an
    adversary chooses the input. *)

(** A digest, as raw bytes. *)
type t = string

val compare : t -> t -> int
val equal : t -> t -> bool
(** Comparisons. *)

val string : string -> t
val bytes : bytes -> t
(** The digest of the whole argument. *)

val substring : string -> int -> int -> t
val subbytes : bytes -> int -> int -> t
(** The digest of the slice that has this position and length. *)

val channel : in_channel -> int -> t
(** The digest of the next bytes of a channel, or of all if the count is negative. @raise
    End_of_file if there are fewer. *)

val file : string -> t
(** The digest of a file. *)

val output : out_channel -> t -> unit
val input : in_channel -> t
(** Write and read a digest's raw bytes. *)

val to_hex : t -> string
val of_hex : string -> t
val from_hex : string -> t
(** To and from hexadecimal. @raise Invalid_argument on a wrong length or digit. *)

(** One hash function. *)
module type S = sig
  (** A digest, as raw bytes. *)
  type t = string

  val hash_length : int
  (** The number of bytes in a digest. *)

  val compare : t -> t -> int
  val equal : t -> t -> bool
  (** Comparisons. *)

  val string : string -> t
  val bytes : bytes -> t
  (** The digest of the whole argument. *)

  val substring : string -> int -> int -> t
  val subbytes : bytes -> int -> int -> t
  (** The digest of the slice that has this position and length. *)

  val channel : in_channel -> int -> t
  (** The digest of the next bytes of a channel, or of all if the count is negative. @raise
      End_of_file if there are fewer. *)

  val file : string -> t
  (** The digest of a file. *)

  val output : out_channel -> t -> unit
  val input : in_channel -> t
  (** Write and read a digest's raw bytes. *)

  val to_hex : t -> string
  val of_hex : string -> t
  (** To and from hexadecimal. @raise Invalid_argument on a wrong length or digit. *)
end

(** BLAKE2b with digests of this many bits, and MD5. *)
module BLAKE128 : S
module BLAKE256 : S
module BLAKE512 : S
module MD5 : S
