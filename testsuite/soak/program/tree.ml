(* A value that can tell whether it is whole. *)
type t = Leaf | Node of t * int ref * string * t

let label depth = String.make depth '*'
let rec make depth = if depth = 0 then Leaf else node (make (depth - 1)) depth
and node left depth = Node (left, ref depth, label depth, make (depth - 1))

let rec height = function
  | Leaf -> 0
  | Node (left, { contents = depth }, text, right) ->
      assert (height left = depth - 1 && height right = depth - 1 && text = label depth);
      depth

let check tree = ignore (height tree)
let grow tree = match height tree with 6 -> Leaf | depth -> node tree (depth + 1)
