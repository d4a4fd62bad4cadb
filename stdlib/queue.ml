exception Empty

type 'a cell = Nil | Cons of { content : 'a; mutable next : 'a cell } [@@cria.container queue]

type 'a t = { mutable length : int; mutable first : 'a cell; mutable last : 'a cell }
[@@cria.container queue]

let create () = { length = 0; first = Nil; last = Nil }
let length queue = queue.length
let is_empty queue = queue.length = 0

let clear queue =
  queue.first <- Nil;
  queue.last <- Nil;
  queue.length <- 0

let[@inline] attach queue first last count =
  (match queue.last with Cons back -> back.next <- first | Nil -> queue.first <- first);
  queue.last <- last;
  queue.length <- queue.length + count

let add content queue =
  let cell = Cons { content; next = Nil } in
  attach queue cell cell 1

let transfer source target =
  if source.length > 0 then begin
    attach target source.first source.last source.length;
    clear source
  end

let peek queue = match queue.first with Cons front -> front.content | Nil -> raise Empty

let take queue =
  match queue.first with
  | Nil -> raise Empty
  | Cons { content; next } ->
      if next == Nil then queue.last <- Nil;
      queue.first <- next;
      queue.length <- queue.length - 1;
      content

let peek_opt queue = if queue.first == Nil then None else Some (peek queue)
let take_opt queue = if queue.first == Nil then None else Some (take queue)
let drop queue = ignore (take queue)
let push = add
let pop = take
let top = peek

let rec fold_cells f state = function
  | Nil -> state
  | Cons { content; next } -> fold_cells f (f state content) next

let fold f state queue = fold_cells f state queue.first
let iter f queue = fold (fun () x -> f x) () queue

let rec seq_from cell () =
  match cell with Nil -> Seq.Nil | Cons { content; next } -> Seq.Cons (content, seq_from next)

let to_seq queue = seq_from queue.first
let add_seq queue seq = Seq.iter (fun x -> add x queue) seq

let of_seq seq =
  let queue = create () in
  add_seq queue seq;
  queue

let copy queue =
  let twin = create () in
  iter (fun x -> add x twin) queue;
  twin
