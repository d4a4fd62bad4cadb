(** Domains.

    In Cria, domains are system threads that take turns under one lock. A program that uses them
    gives the results that it should, but runs no faster for them. *)

type !'a t
(** A domain that computes an ['a]. *)

val spawn : (unit -> 'a) -> 'a t
(** Starts a domain that runs the function. *)

val join : 'a t -> 'a
(** Waits for the domain to end, and returns its result or raises its exception. *)

type id = private int
(** Never the same for two domains. *)

val get_id : 'a t -> id
val self : unit -> id

val before_first_spawn : (unit -> unit) -> unit
(** Registers a function for the first {!spawn} to call, after those registered earlier.

    @raise Invalid_argument if a domain has been spawned. *)

val at_exit : (unit -> unit) -> unit
(** Registers a function to run when this domain ends, before those registered earlier. *)

val cpu_relax : unit -> unit
(** For loops that wait on another domain: lets the others run. *)

val is_main_domain : unit -> bool
(** Whether this is the domain that the program began in. *)

val recommended_domain_count : unit -> int
(** Always 1, since domains take turns. *)

val self_index : unit -> int
(** A small number that no other running domain has. *)

(** Variables that have a value for each domain. *)
module DLS : sig
  type 'a key = 'a CamlinternalDls.key

  val new_key : ?split_from_parent:('a -> 'a) -> (unit -> 'a) -> 'a key
  (** The last function gives a domain its value when it first asks. With [split_from_parent], a new
      domain's value is instead derived from its parent's, by the parent, as it is spawned. *)

  val get : 'a key -> 'a
  val set : 'a key -> 'a -> unit
end
