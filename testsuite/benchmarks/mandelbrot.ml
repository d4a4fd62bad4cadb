(* Floats in registers: how soon each point of a picture escapes, in a loop left by an exception. *)

let scale = if Array.length Sys.argv > 1 then float_of_string Sys.argv.(1) else 1.0
let scaled n = max 1 (int_of_float ((float_of_int n *. scale) +. 0.5))

let limit = 60

let escape_time real imaginary =
  let exception Escaped of int in
  let x = ref 0. and y = ref 0. in
  try
    for step = 1 to limit do
      let xx = !x *. !x and yy = !y *. !y in
      if xx +. yy > 4. then raise (Escaped step);
      y := (2. *. !x *. !y) +. imaginary;
      x := xx -. yy +. real
    done;
    0
  with Escaped step -> step

let draw picture size shift =
  let pitch = 3. /. float_of_int size in
  for row = 0 to size - 1 do
    for column = 0 to size - 1 do
      let real = (pitch *. float_of_int column) -. 2.2 +. shift in
      Bytes.set_uint8 picture ((row * size) + column) (escape_time real ((pitch *. float_of_int row) -. 1.5))
    done
  done

let () =
  let size = 500 and sum = ref 0 in
  let picture = Bytes.create (size * size) in
  for frame = 1 to scaled 40 do
    draw picture size (0.001 *. float_of_int frame);
    Bytes.iter (fun shade -> sum := !sum + Char.code shade) picture
  done;
  Printf.printf "shades %d\n" !sum
