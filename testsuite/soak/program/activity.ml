(* One round of something that all domains do at once. *)
type t = {
  step : Random.State.t -> unit;  (** called by every domain, and by threads *)
  finish : steps:int -> unit;  (** checks the outcome, once the other domains have ended *)
}

let pick random array = array.(Random.State.int random (Array.length array))
let one_in random n = Random.State.int random n = 0

let rec push stack item =
  let others = Atomic.get stack in
  if not (Atomic.compare_and_set stack others (item :: others)) then push stack item
