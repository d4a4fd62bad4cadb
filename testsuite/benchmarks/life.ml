(* Arrays of arrays of integers: the game of life on a board with a dead border. *)

let scale = if Array.length Sys.argv > 1 then float_of_string Sys.argv.(1) else 1.0
let scaled n = max 1 (int_of_float ((float_of_int n *. scale) +. 0.5))

let step board next =
  for row = 1 to Array.length board - 2 do
    for column = 1 to Array.length board.(row) - 2 do
      let around = ref 0 in
      for down = -1 to 1 do
        for right = -1 to 1 do
          around := !around + board.(row + down).(column + right)
        done
      done;
      let alive = board.(row).(column) in
      let neighbours = !around - alive in
      next.(row).(column) <- (if neighbours = 3 || (neighbours = 2 && alive = 1) then 1 else 0)
    done
  done

let seeded size =
  let seed = ref 1187 in
  Array.init size (fun row ->
      Array.init size (fun column ->
          seed := ((!seed * 75) + 74) mod 65537;
          let is_border = row = 0 || column = 0 || row = size - 1 || column = size - 1 in
          if is_border || !seed mod 3 > 0 then 0 else 1))

let () =
  let size = Sys.opaque_identity 200 in
  let board = seeded size and spare = Array.make_matrix size size 0 in
  for _ = 1 to scaled 400 do
    step board spare;
    step spare board
  done;
  Printf.printf "alive %d\n" (Array.fold_left (Array.fold_left ( + )) 0 board)
