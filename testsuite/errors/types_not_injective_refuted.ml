module Hidden : sig type 'a t end = struct type 'a t = unit end

type (_, _) witness = Holds : 'a -> ('a Hidden.t, 'a) witness | Empty : ('a, 'b) witness

let get (w : (string Hidden.t, int) witness) = match w with Empty -> 0 | _ -> .
