(* Each instance of [box] hides its own type, so both functions must be used at the same one. *)
type 'a box = Box : ('a -> 'hidden) * ('hidden -> 'a) -> 'a box

let box = Box ((fun x -> x), fun x -> x)
let cast : 'a 'b. 'a -> 'b = fun x -> match box with Box (hide, show) -> show (hide x)
