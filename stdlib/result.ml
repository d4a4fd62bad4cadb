type ('a, 'e) t = ('a, 'e) result = Ok of 'a | Error of 'e

let ok x = Ok x
let error problem = Error problem
let value outcome ~default = match outcome with Error _ -> default | Ok x -> x
let get_ok = function Ok x -> x | Error _ -> invalid_arg "result is Error _"
let get_error = function Ok _ -> invalid_arg "result is Ok _" | Error problem -> problem
let bind outcome f = match outcome with Ok x -> f x | Error _ as failed -> failed
let join outcome = bind outcome (fun inner -> inner)
let map f = function Ok x -> Ok (f x) | Error _ as failed -> failed
let map_error f = function Ok _ as fine -> fine | Error problem -> Error (f problem)
let fold ~ok ~error = function Ok x -> ok x | Error problem -> error problem
let iter f outcome = fold ~ok:f ~error:ignore outcome
let iter_error f outcome = fold ~ok:ignore ~error:f outcome
let is_ok = function Ok _ -> true | Error _ -> false
let is_error outcome = not (is_ok outcome)

let equal ~ok ~error a b =
  match (a, b) with Ok x, Ok y -> ok x y | Error x, Error y -> error x y | _ -> false

let compare ~ok ~error a b =
  match (a, b) with
  | Ok x, Ok y -> ok x y
  | Error x, Error y -> error x y
  | _ -> if is_ok a then -1 else 1

let to_option = function Ok x -> Some x | Error _ -> None
let to_list = function Ok x -> [ x ] | Error _ -> []
let to_seq = function Ok x -> Seq.return x | Error _ -> Seq.empty
