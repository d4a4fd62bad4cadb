exception Empty

type 'a t = { mutable items : 'a list; mutable depth : int }

let create () = { items = []; depth = 0 }
let copy { items; depth } = { items; depth }
let length stack = stack.depth
let is_empty stack = stack.depth = 0

let clear stack =
  stack.depth <- 0;
  stack.items <- []

let push x stack =
  stack.items <- x :: stack.items;
  stack.depth <- stack.depth + 1

let top stack = match stack.items with x :: _ -> x | [] -> raise Empty

let pop stack =
  match stack.items with
  | [] -> raise Empty
  | x :: below ->
      stack.depth <- stack.depth - 1;
      stack.items <- below;
      x

let top_opt stack = if stack.items == [] then None else Some (top stack)
let pop_opt stack = if stack.items == [] then None else Some (pop stack)
let drop stack = ignore (pop stack)
let iter f stack = List.iter f stack.items
let fold f state stack = List.fold_left f state stack.items
let to_seq stack = List.to_seq stack.items
let add_seq stack seq = Seq.iter (fun x -> push x stack) seq

let of_seq seq =
  let stack = create () in
  add_seq stack seq;
  stack
