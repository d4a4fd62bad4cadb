type t = A | B | C of int | D of { x : bool; y : t }
type _ ty = Int : int ty | Bool : bool ty
type empty = |

let constructors = function A -> 0 | C _ -> 1
let nested = function D { x = true; _ } | A | B | C _ -> 0 | D { y = A; _ } -> 1
let guarded = function [] -> 0 | x :: _ when x > 0 -> 1
let literals = function 0, _ | _, 'a' .. 'z' -> ()
let tags (v : [ `One | `Two of int ]) = match v with `One -> ()
let unused = function A | B | A -> 0 | C _ | D _ -> 1 | B -> 2

(* These are exhaustive. *)
let by_type : int ty -> int = function Int -> 0
let diagonal : type a. a ty * a ty -> int = function Int, Int -> 0 | Bool, Bool -> 1
let uninhabited : empty option -> int = function None -> 0 | Some _ -> .
let bytes = function '\000' .. '\127' -> 0 | '\128' .. '\255' -> 1

let reachable : type a. a ty -> int = function Int -> 0 | _ -> .
