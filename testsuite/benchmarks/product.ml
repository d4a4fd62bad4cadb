(* Arrays of arrays of floats: the product of two matrices, in both of the usual orders. *)

let scale = if Array.length Sys.argv > 1 then float_of_string Sys.argv.(1) else 1.0
let scaled n = max 1 (int_of_float ((float_of_int n *. scale) +. 0.5))

let by_columns a b c =
  for i = 0 to Array.length a - 1 do
    for j = 0 to Array.length b.(0) - 1 do
      let sum = ref 0. in
      for k = 0 to Array.length b - 1 do
        sum := !sum +. (a.(i).(k) *. b.(k).(j))
      done;
      c.(i).(j) <- !sum
    done
  done

let by_rows a b c =
  let size = Array.length a in
  for i = 0 to size - 1 do
    for j = 0 to size - 1 do
      c.(i).(j) <- 0.
    done;
    for k = 0 to size - 1 do
      for j = 0 to size - 1 do
        c.(i).(j) <- c.(i).(j) +. (a.(i).(k) *. b.(k).(j))
      done
    done
  done

let filled size salt =
  Array.init size (fun i -> Array.init size (fun j -> float_of_int (((i * salt) + (j * 7)) mod 23) /. 64.))

let () =
  let size = Sys.opaque_identity 120 and trace = ref 0. in
  let b = filled size 5 and c = filled size 0 and d = filled size 0 in
  for round = 1 to scaled 100 do
    by_columns (filled size round) b c;
    by_rows c b d;
    Array.iteri (fun i row -> trace := !trace +. row.(i)) d
  done;
  Printf.printf "trace %.2f\n" !trace
