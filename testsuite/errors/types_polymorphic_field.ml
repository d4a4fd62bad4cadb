type mapper = { apply : 'a. 'a -> 'a }

let increment = { apply = (fun x -> x + 1) }
