(* Short arrays of integers: counts the prefix reversals that bring 0 to the front of each permutation. *)

let scale = if Array.length Sys.argv > 1 then float_of_string Sys.argv.(1) else 1.0
let scaled n = max 1 (int_of_float ((float_of_int n *. scale) +. 0.5))

let count_flips order pile =
  for i = 0 to Array.length order - 1 do
    pile.(i) <- order.(i)
  done;
  let flips = ref 0 in
  while pile.(0) <> 0 do
    let top = pile.(0) in
    for i = 0 to ((top + 1) / 2) - 1 do
      let held = pile.(i) in
      pile.(i) <- pile.(top - i);
      pile.(top - i) <- held
    done;
    incr flips
  done;
  !flips

(* Steps to the next permutation by rotating a prefix, like an odometer. False after the last. *)
let rec advance order turns width =
  width < Array.length order
  &&
  let first = order.(0) in
  for i = 0 to width - 1 do
    order.(i) <- order.(i + 1)
  done;
  order.(width) <- first;
  turns.(width) <- turns.(width) + 1;
  turns.(width) <= width
  ||
  (turns.(width) <- 0;
   advance order turns (width + 1))

let survey size =
  let order = Array.init size Fun.id and pile = Array.make size 0 and turns = Array.make size 0 in
  let most = ref 0 and total = ref 0 and more = ref true in
  while !more do
    let flips = count_flips order pile in
    if flips > !most then most := flips;
    total := !total + flips;
    more := advance order turns 1
  done;
  (!most, !total)

let () =
  let sum = ref 0 and most = ref 0 in
  for _ = 1 to scaled 12 do
    let flips, total = survey (Sys.opaque_identity 9) in
    most := flips;
    sum := !sum + total
  done;
  Printf.printf "most %d total %d\n" !most !sum
