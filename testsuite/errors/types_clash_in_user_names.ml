type metres = float
type route = (string * metres) list

let total (route : route) = List.fold_left (fun sum (_, length) -> sum +. length) 0. route
let steps = [ ("home", 3) ]
let _ = total steps
