(* [string Hidden.t] may be [int Hidden.t], so the pattern does not show that [b] is [string]. *)
module Hidden : sig type 'a t end = struct type 'a t = unit end

type (_, _) witness = Holds : 'a -> ('a Hidden.t, 'a) witness

let get (type b) (w : (string Hidden.t, b) witness) : string = match w with Holds text -> text
