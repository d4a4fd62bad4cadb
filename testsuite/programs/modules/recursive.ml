(* Recursive modules: their types, the order of their evaluation, and their stand-ins. *)
module rec Tree : sig
  type t = Leaf of int | Node of Forest.t
  val compare : t -> t -> int
  val sum : t -> int
end = struct
  type t = Leaf of int | Node of Forest.t

  let compare a b =
    match (a, b) with
    | Leaf a, Leaf b -> Int.compare a b
    | Leaf _, Node _ -> -1
    | Node _, Leaf _ -> 1
    | Node a, Node b -> Forest.compare a b

  let rec sum = function Leaf n -> n | Node f -> Forest.fold (fun t n -> n + sum t) f 0
end

and Forest : (Set.S with type elt = Tree.t) = Set.Make (Tree)

let () =
  let leaves = Forest.of_list [ Leaf 1; Leaf 2; Leaf 1 ] in
  Printf.printf "%d\n" (Tree.sum (Node (Forest.add (Node leaves) leaves)))

module rec Types : sig
  type t = A of Types.t | B
end = Types

let rec depth = function Types.A t -> 1 + depth t | B -> 0
let () = Printf.printf "%d\n" (depth (A (A B)))

(* Neither First nor Second can have a stand-in, so Second is evaluated before its user. *)
module rec First : sig val n : int end = struct let n = Second.n + 1 let () = print_string "1" end
and Second : sig val n : int end = struct let n = 1 let () = print_string "2" end

let () = Printf.printf " %d\n" First.n

let () =
  try
    let module M = struct
      module rec Early : sig val n : int end = struct let n = Late.f () end
      and Late : sig val f : unit -> int end = struct let f () = Early.n end
    end in
    print_int M.Early.n
  with Undefined_recursive_module _ -> print_endline "undefined"
