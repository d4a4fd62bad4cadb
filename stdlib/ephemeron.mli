(** Ephemerons, which keep their data alive only while all their keys are alive elsewhere, and weak
    hash tables made of them. *)

(** Tables as in {!Hashtbl.S}, whose bindings vanish when their keys die. They cannot be
    iterated. *)
module type S = sig
  (** The type of keys. *)
  type key

  (** A table from keys to ['a]. *)
  type !'a t

  val create : int -> 'a t
  val clear : 'a t -> unit
  val reset : 'a t -> unit
  val copy : 'a t -> 'a t
  val add : 'a t -> key -> 'a -> unit
  val remove : 'a t -> key -> unit
  val find : 'a t -> key -> 'a
  val find_opt : 'a t -> key -> 'a option
  val find_all : 'a t -> key -> 'a list
  val replace : 'a t -> key -> 'a -> unit
  val mem : 'a t -> key -> bool
  val length : 'a t -> int
  val stats : 'a t -> Hashtbl.statistics
  val add_seq : 'a t -> (key * 'a) Seq.t -> unit
  val replace_seq : 'a t -> (key * 'a) Seq.t -> unit
  val of_seq : (key * 'a) Seq.t -> 'a t
  (** As in {!Hashtbl}. [length] and [stats] count dead bindings that are not removed yet. *)

  val clean : 'a t -> unit
  (** Removes the dead bindings. Growing does so too. *)

  val stats_alive : 'a t -> Hashtbl.statistics
  (** [stats] of the live bindings. *)
end

(** The same, as in {!Hashtbl.SeededS}. *)
module type SeededS = sig
  (** The type of keys. *)
  type key

  (** A table from keys to ['a]. *)
  type !'a t

  val create : ?random:bool -> int -> 'a t
  val clear : 'a t -> unit
  val reset : 'a t -> unit
  val copy : 'a t -> 'a t
  val add : 'a t -> key -> 'a -> unit
  val remove : 'a t -> key -> unit
  val find : 'a t -> key -> 'a
  val find_opt : 'a t -> key -> 'a option
  val find_all : 'a t -> key -> 'a list
  val replace : 'a t -> key -> 'a -> unit
  val mem : 'a t -> key -> bool
  val length : 'a t -> int
  val stats : 'a t -> Hashtbl.statistics
  val add_seq : 'a t -> (key * 'a) Seq.t -> unit
  val replace_seq : 'a t -> (key * 'a) Seq.t -> unit
  val of_seq : (key * 'a) Seq.t -> 'a t
  (** As in {!Hashtbl}. [length] and [stats] count dead bindings that are not removed yet. *)

  val clean : 'a t -> unit
  (** Removes the dead bindings. Growing does so too. *)

  val stats_alive : 'a t -> Hashtbl.statistics
  (** [stats] of the live bindings. *)
end

(** Ephemerons with one key. *)
module K1 : sig
  (** An ephemeron. *)
  type ('k, 'd) t

  val make : 'k -> 'd -> ('k, 'd) t
  (** An ephemeron with these keys and this data. *)

  val query : ('k, 'd) t -> 'k -> 'd option
  (** The data, if the keys are physically these. *)

  val create : unit -> ('k, 'd) t
  (** An ephemeron with neither key nor data. This and the accessors below come from OCaml 4.14, and
      are kept for {!Memprof}. *)

  val get_key : ('k, 'd) t -> 'k option
  val get_key_copy : ('k, 'd) t -> 'k option
  val get_data : ('k, 'd) t -> 'd option
  val get_data_copy : ('k, 'd) t -> 'd option
  (** The key or the data, or a shallow copy, if it is set and alive. *)

  val set_key : ('k, 'd) t -> 'k -> unit
  val unset_key : ('k, 'd) t -> unit
  val check_key : ('k, 'd) t -> bool
  val set_data : ('k, 'd) t -> 'd -> unit
  val unset_data : ('k, 'd) t -> unit
  val check_data : ('k, 'd) t -> bool
  (** Set the key or the data, clear it, and tell whether it is set. *)

  val blit_key : ('k, _) t -> ('k, _) t -> unit
  val blit_data : (_, 'd) t -> (_, 'd) t -> unit
  (** Copy from the first ephemeron to the second, without keeping anything alive. *)

  (** Weak tables for these keys. *)
  module Make (H : Hashtbl.HashedType) : S with type key = H.t

  (** Weak tables for these keys. *)
  module MakeSeeded (H : Hashtbl.SeededHashedType) : SeededS with type key = H.t

  (** Lists of ephemerons, searched by physical equality. *)
  module Bucket : sig
    (** A list, the latest first. *)
    type ('k, 'd) t

    val make : unit -> ('k, 'd) t
    val add : ('k, 'd) t -> 'k -> 'd -> unit
    val remove : ('k, 'd) t -> 'k -> unit
    val find : ('k, 'd) t -> 'k -> 'd option
    val length : ('k, 'd) t -> int
    val clear : ('k, 'd) t -> unit
    (** As in a table. [length] counts dead ephemerons too. *)
  end
end

(** Ephemerons with two keys. *)
module K2 : sig
  (** An ephemeron. *)
  type ('k1, 'k2, 'd) t

  val make : 'k1 -> 'k2 -> 'd -> ('k1, 'k2, 'd) t
  (** An ephemeron with these keys and this data. *)

  val query : ('k1, 'k2, 'd) t -> 'k1 -> 'k2 -> 'd option
  (** The data, if the keys are physically these. *)

  (** Weak tables for these keys. *)
  module Make (H1 : Hashtbl.HashedType) (H2 : Hashtbl.HashedType) :
    S with type key = H1.t * H2.t

  (** Weak tables for these keys. *)
  module MakeSeeded (H1 : Hashtbl.SeededHashedType) (H2 : Hashtbl.SeededHashedType) :
    SeededS with type key = H1.t * H2.t

  (** Lists of ephemerons, searched by physical equality. *)
  module Bucket : sig
    (** A list, the latest first. *)
    type ('k1, 'k2, 'd) t

    val make : unit -> ('k1, 'k2, 'd) t
    val add : ('k1, 'k2, 'd) t -> 'k1 -> 'k2 -> 'd -> unit
    val remove : ('k1, 'k2, 'd) t -> 'k1 -> 'k2 -> unit
    val find : ('k1, 'k2, 'd) t -> 'k1 -> 'k2 -> 'd option
    val length : ('k1, 'k2, 'd) t -> int
    val clear : ('k1, 'k2, 'd) t -> unit
    (** As in a table. [length] counts dead ephemerons too. *)
  end
end

(** Ephemerons with any number of keys of one type. *)
module Kn : sig
  (** An ephemeron. *)
  type ('k, 'd) t

  val make : 'k array -> 'd -> ('k, 'd) t
  (** An ephemeron with these keys and this data. *)

  val query : ('k, 'd) t -> 'k array -> 'd option
  (** The data, if the keys are physically these. *)

  (** Weak tables for these keys. *)
  module Make (H : Hashtbl.HashedType) : S with type key = H.t array

  (** Weak tables for these keys. *)
  module MakeSeeded (H : Hashtbl.SeededHashedType) : SeededS with type key = H.t array

  (** Lists of ephemerons, searched by physical equality. *)
  module Bucket : sig
    (** A list, the latest first. *)
    type ('k, 'd) t

    val make : unit -> ('k, 'd) t
    val add : ('k, 'd) t -> 'k array -> 'd -> unit
    val remove : ('k, 'd) t -> 'k array -> unit
    val find : ('k, 'd) t -> 'k array -> 'd option
    val length : ('k, 'd) t -> int
    val clear : ('k, 'd) t -> unit
    (** As in a table. [length] counts dead ephemerons too. *)
  end
end
