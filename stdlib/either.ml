type ('a, 'b) t = Left of 'a | Right of 'b

let left x = Left x
let right y = Right y
let is_left = function Left _ -> true | Right _ -> false
let is_right side = not (is_left side)
let find_left = function Left x -> Some x | Right _ -> None
let find_right = function Right y -> Some y | Left _ -> None
let map_left f = function Left x -> Left (f x) | Right _ as other -> other
let map_right f = function Right y -> Right (f y) | Left _ as other -> other
let map ~left ~right = function Left x -> Left (left x) | Right y -> Right (right y)
let fold ~left ~right = function Left x -> left x | Right y -> right y
let iter = fold
let for_all = fold

let equal ~left ~right a b =
  match (a, b) with Left x, Left y -> left x y | Right x, Right y -> right x y | _ -> false

let compare ~left ~right a b =
  match (a, b) with
  | Left x, Left y -> left x y
  | Right x, Right y -> right x y
  | _ -> if is_left a then -1 else 1
