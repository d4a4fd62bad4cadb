(* Representations and relations that type declarations decide. *)
type length = float
type flat = { x : length; y : float }
type wrapped = Wrapped of string [@@unboxed]
type inline = Constant | Block of int | Record of { mutable n : int; f : float }

let () =
  Printf.printf "%b %b %d\n"
    (Obj.tag (Obj.repr { x = 1.; y = 2. }) = Obj.double_array_tag)
    (Obj.tag (Obj.repr (Wrapped "")) = Obj.string_tag)
    (Obj.tag (Obj.repr (Record { n = 0; f = 0. })))

(* A covariant abstract type is generalised by the relaxed value restriction. *)
module Box : sig
  type +'a t
  val empty : unit -> 'a t
  val add : 'a -> 'a t -> 'a t
  val size : 'a t -> int
end = struct
  type 'a t = Nil | Cons of 'a * 'a t
  let empty () = Nil
  let add x t = Cons (x, t)
  let rec size = function Nil -> 0 | Cons (_, t) -> 1 + size t
end

let empty = Box.empty ()
let () = Printf.printf "%d\n" (Box.size (Box.add 1 empty) + Box.size (Box.add "" empty))

type 'a event = ..
type 'a event += Plain of 'a | Sized of { size : int } | Typed : int event

module Again = struct
  type 'a event += Other = Sized
  exception Stop = Exit
end

let () =
  (match Again.Other { size = 3 } with Sized r -> print_int r.size | _ -> ());
  try raise Again.Stop with Exit -> print_endline " exit"

type 'a element = 'b constraint 'a = 'b list
type 'a tree = [ `Leaf | `Node of 'a * 'a forest ]
and 'a forest = 'a tree list

let first (l : 'a) : 'a element = List.hd l
let rec count : 'a tree -> int = function
  | `Leaf -> 0
  | `Node (_, f) -> List.fold_left (fun n t -> n + count t) 1 f

let () = Printf.printf "%d\n" (count (first [ `Node (0, [ `Leaf; `Node (1, []) ]) ]))

type nonrec 'a option = 'a option list
type reexport = inline = Constant | Block of int | Record of { mutable n : int; f : float }

let () = Printf.printf "%d\n" (List.length ([ Some (Block 1 : inline) ] : reexport option))

(* An alias of a type with a locally abstract part is not shared with the phrase. *)
let rec head : type a. (a list as 'items) -> 'items -> a =
 fun a b -> match a with x :: _ -> x | [] -> head b a

let () = print_endline (head [] [ "alias" ])
