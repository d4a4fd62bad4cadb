(** Operations on any object. *)

val copy : (< .. > as 'a) -> 'a
(** A new object with the same methods and the same values in its instance variables. *)

external id : < .. > -> int = "%field1"
(** A number that no other object of this run has. Comparison and hashing of objects go by it. *)

(**/**)

val new_method : string -> CamlinternalOO.tag
val public_method_label : string -> CamlinternalOO.tag
