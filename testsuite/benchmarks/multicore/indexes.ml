(* Two domains each keep a large map up to date, so marking is much of the work. *)

let scale = if Array.length Sys.argv > 1 then float_of_string Sys.argv.(1) else 1.0
let scaled n = max 1 (int_of_float ((float_of_int n *. scale) +. 0.5))

module Ints = Map.Make (Int)

let work id () =
  let index = ref Ints.empty and key = ref id in
  for i = 1 to scaled 1_000_000 do
    key := ((!key * 1103515245) + 12345) land 0x3FFF_FFFF;
    index := Ints.add (!key mod 400_000) (string_of_int i, [ i; id ]) !index
  done;
  Ints.fold (fun key (text, _) sum -> sum + key + String.length text) !index 0

let () =
  let other = Domain.spawn (work 1) in
  let mine = work 0 () in
  Printf.printf "%d %d\n" mine (Domain.join other)
