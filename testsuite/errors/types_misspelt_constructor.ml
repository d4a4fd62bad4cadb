type colour = Red | Green

let name (c : colour) = match c with Red -> "red" | Gren -> "green"
