(* Mutable records of floats in an array: a star and its planets, pulled on by each other. *)

let scale = if Array.length Sys.argv > 1 then float_of_string Sys.argv.(1) else 1.0
let scaled n = max 1 (int_of_float ((float_of_int n *. scale) +. 0.5))

type body = {
  mutable x : float;
  mutable y : float;
  mutable z : float;
  mutable vx : float;
  mutable vy : float;
  mutable vz : float;
  mass : float;
}

let planet rank =
  let radius = 2. *. float_of_int rank and angle = 2.4 *. float_of_int rank in
  let speed = 1. /. sqrt radius in
  { x = radius *. cos angle; y = radius *. sin angle; z = 0.01 *. radius;
    vx = -.speed *. sin angle; vy = speed *. cos angle; vz = 0.; mass = 1e-4 /. radius }

let star () = { x = 0.; y = 0.; z = 0.; vx = 0.; vy = 0.; vz = 0.; mass = 1. }

let attract bodies step =
  let last = Array.length bodies - 1 in
  for i = 0 to last do
    let a = bodies.(i) in
    for j = i + 1 to last do
      let b = bodies.(j) in
      let dx = a.x -. b.x and dy = a.y -. b.y and dz = a.z -. b.z in
      let square = (dx *. dx) +. (dy *. dy) +. (dz *. dz) in
      let pull = step /. (square *. sqrt square) in
      a.vx <- a.vx -. (dx *. b.mass *. pull);
      a.vy <- a.vy -. (dy *. b.mass *. pull);
      a.vz <- a.vz -. (dz *. b.mass *. pull);
      b.vx <- b.vx +. (dx *. a.mass *. pull);
      b.vy <- b.vy +. (dy *. a.mass *. pull);
      b.vz <- b.vz +. (dz *. a.mass *. pull)
    done
  done

let drift bodies step =
  for i = 0 to Array.length bodies - 1 do
    let b = bodies.(i) in
    b.x <- b.x +. (step *. b.vx);
    b.y <- b.y +. (step *. b.vy);
    b.z <- b.z +. (step *. b.vz)
  done

let kinetic_energy bodies =
  Array.fold_left
    (fun sum b -> sum +. (0.5e6 *. b.mass *. ((b.vx *. b.vx) +. (b.vy *. b.vy) +. (b.vz *. b.vz))))
    0. bodies

let () =
  let bodies = Array.init 6 (fun i -> if i = 0 then star () else planet i) in
  for _ = 1 to scaled 3_000_000 do
    attract bodies 0.001;
    drift bodies 0.001
  done;
  Printf.printf "energy %.3f\n" (kinetic_energy bodies)
