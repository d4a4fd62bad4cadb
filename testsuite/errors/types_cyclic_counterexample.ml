(* An abstract type may be its own list, so Same cannot be ruled out. *)
type (_, _) relation = Same : ('a, 'a) relation | Other : ('a, 'b) relation

let check : ('a list, 'a) relation -> unit = function Other -> ()
