(** Evidence about types. *)

(** Matching on [Equal] proves that two types are the same. *)
type (_, _) eq = Equal : ('a, 'a) eq

(** Run-time identifiers that carry a type. *)
module Id : sig
  (** An identifier for ['a]. *)
  type !'a t

  val make : unit -> 'a t
  (** An identifier unlike any other. *)

  val uid : 'a t -> int
  (** Its unique number. *)

  val provably_equal : 'a t -> 'b t -> ('a, 'b) eq option
  (** A proof that the types are the same, if the identifiers are. *)
end
