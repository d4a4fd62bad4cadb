(* Many short domains, two at a time. *)

let scale = if Array.length Sys.argv > 1 then float_of_string Sys.argv.(1) else 1.0
let scaled n = max 1 (int_of_float ((float_of_int n *. scale) +. 0.5))

let work round () = List.fold_left ( + ) 0 (List.init 5000 (fun i -> i * round))

let () =
  let sum = ref 0 in
  for round = 1 to scaled 2000 do
    let first = Domain.spawn (work round) and second = Domain.spawn (work (round + 1)) in
    sum := (!sum + Domain.join first + Domain.join second) land 0x3FFF_FFFF
  done;
  Printf.printf "%d\n" !sum
