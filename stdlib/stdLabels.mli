(** After [open StdLabels], these modules take labelled arguments. *)

module Array = ArrayLabels
module Bytes = BytesLabels
module List = ListLabels
module String = StringLabels
