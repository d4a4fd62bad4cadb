(** What compiled code calls to force a lazy value. Not for direct use. *)

(** A block whose tag tells its state: lazy, forcing, or forward. The collector may replace a
    forward block by its content. *)
type 'a t = 'a lazy_t

(** A lazy value was forced while it was being forced. *)
exception Undefined

val force_lazy_block : 'a lazy_t -> 'a
(** Forces a block whose tag is lazy or forcing. *)

val force_gen : only_val:bool -> 'a lazy_t -> 'a
(** Forces any lazy value. With [only_val], an exception leaves it undefined for good. *)
