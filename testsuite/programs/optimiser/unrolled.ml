(* A function that is inlined into itself keeps its order of effects and all its frames. *)
type tree = Leaf | Node of tree * int * tree

let rec grow depth n = if depth = 0 then Leaf else Node (grow (depth - 1) (2 * n), n, grow (depth - 1) ((2 * n) + 1))
let rec sum = function Leaf -> 0 | Node (left, n, right) -> sum left + (Printf.printf "%d " n; n) + sum right

let frames () =
  match Printexc.backtrace_slots (Printexc.get_callstack 100) with
  | None -> 0
  | Some slots ->
    let is_descend slot = Option.fold ~none:false ~some:(String.ends_with ~suffix:"descend") (Printexc.Slot.name slot) in
    List.length (List.filter is_descend (Array.to_list slots))
[@@inline never]

let rec descend n = if n = 0 then 100 * frames () else 1 + descend (n - 1)

let () =
  Printf.printf "= %d\n" (sum (grow 3 1));
  List.iter (fun n -> Printf.printf "%d " (descend n)) [ 0; 1; 2; 3; 10; 11 ];
  let offset = Sys.opaque_identity 0.5 in
  let rec local n = if n < 2 then offset else local (n - 1) +. local (n - 2) in
  Printf.printf "%g\n" (local 15)

(* Each call has a raw entry of its own, and counts against a limit. *)
let rec below n limit = if n = 0 then Printexc.get_callstack limit else Sys.opaque_identity (below (n - 1) limit)

let () =
  let length n limit = Printexc.raw_backtrace_length (Sys.opaque_identity below n limit) in
  Printf.printf "%d %d\n" (length 7 100 - length 2 100) (length 7 5)
