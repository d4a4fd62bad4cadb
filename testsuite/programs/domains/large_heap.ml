(* Domains that share the marking lose nothing, whatever the shape of the heap. *)
type tree = Leaf | Node of tree * tree
type _ Effect.t += Pause : unit Effect.t

let rec tree depth = if depth = 0 then Leaf else Node (tree (depth - 1), tree (depth - 1))
let rec size = function Leaf -> 0 | Node (left, right) -> size left + 1 + size right

let suspended () =
  let held = tree 3 in
  try Effect.perform Pause; Fun.const (size held) with effect Pause, k -> fun () -> Effect.Deep.continue k () ()

let is_over = Atomic.make false
let busy () = while not (Atomic.get is_over) do Domain.cpu_relax () done

let () =
  let deep = tree 15 and wide = Array.init 30_000 string_of_int and long = List.init 30_000 Option.some in
  let fibers = List.init 500 (fun _ -> suspended ()) in
  let marked () = Gc.full_major (); (Gc.quick_stat ()).live_words in
  let alone = marked () in
  let helpers = List.init 3 (fun _ -> Domain.spawn busy) in
  let together = List.init 8 (fun _ -> ignore (Sys.opaque_identity (tree 13)); marked ()) in
  Atomic.set is_over true;
  List.iter Domain.join helpers;
  Printf.printf "counted once: %b\n" (List.for_all (fun words -> abs (words - alone) < 2000) together);
  Printf.printf "%d %b %b\n" (size deep) (wide = Array.init 30_000 string_of_int) (long = List.init 30_000 Option.some);
  Printf.printf "%d\n" (List.fold_left (fun sum resume -> sum + resume ()) 0 fibers)
