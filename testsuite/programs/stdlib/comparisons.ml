(* The sorts make OCaml's comparisons in OCaml's order, so they agree even on an order that is none. *)
let state = Random.State.make [| 1 |]
let log = Buffer.create 99

let sorts =
  let in_array sort order list = let a = Array.of_list list in sort order a; Array.to_list a in
  [ ("List.sort", List.sort); ("List.sort_uniq", List.sort_uniq);
    ("Array.stable_sort", in_array Array.stable_sort); ("Array.sort", in_array Array.sort) ]

let try_order sort keys order =
  for length = 0 to 40 do
    let logged (a, i) (b, j) = Printf.bprintf log "%d?%d " i j; order a b in
    List.init length (fun i -> (Random.State.int state keys, i))
    |> sort logged
    |> List.iter (fun (_, i) -> Printf.bprintf log "%d " i)
  done;
  Printf.printf " %s" (Digest.to_hex (Digest.string (Buffer.contents log)));
  Buffer.clear log

let () =
  sorts |> List.iter @@ fun (name, sort) ->
  print_string name;
  try_order sort 4 compare;
  try_order sort 100 compare;
  try_order sort 1 (fun _ _ -> Random.State.int state 3 - 1);
  print_newline ()
