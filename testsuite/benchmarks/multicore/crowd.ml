(* Sixteen domains, more than there are cores, allocate short-lived data. *)

let scale = if Array.length Sys.argv > 1 then float_of_string Sys.argv.(1) else 1.0
let scaled n = max 1 (int_of_float ((float_of_int n *. scale) +. 0.5))

let work id () =
  let sum = ref 0 and recent = Array.make 100 [] in
  for round = 1 to scaled 10_000 do
    let items = List.init 500 (fun i -> (i, round + id)) in
    recent.(round mod 100) <- List.filteri (fun i _ -> i < 10) items;
    sum := List.fold_left (fun sum (a, b) -> (sum + (a * b)) land 0x3FFF_FFFF) !sum (List.rev items)
  done;
  !sum + List.length recent.(0)

let () = List.init 16 (fun id -> Domain.spawn (work id)) |> List.map Domain.join |> List.fold_left ( + ) 0 |> Printf.printf "%d\n"
