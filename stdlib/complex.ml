type t = { re : float; im : float }

let zero = { re = 0.; im = 0. }
let one = { zero with re = 1. }
let i = { zero with im = 1. }
let neg { re; im } = { re = -.re; im = -.im }
let conj z = { z with im = -.z.im }
let add a b = { re = a.re +. b.re; im = a.im +. b.im }
let sub a b = { re = a.re -. b.re; im = a.im -. b.im }
let mul a b = { re = (a.re *. b.re) -. (a.im *. b.im); im = (a.re *. b.im) +. (a.im *. b.re) }

(* Smith's method: scaling by the divisor's larger part avoids overflow. *)
let div a { re; im } =
  if abs_float re >= abs_float im then
    let ratio = im /. re in
    let scale = re +. (ratio *. im) in
    { re = (a.re +. (ratio *. a.im)) /. scale; im = (a.im -. (ratio *. a.re)) /. scale }
  else
    let ratio = re /. im in
    let scale = im +. (ratio *. re) in
    { re = ((ratio *. a.re) +. a.im) /. scale; im = ((ratio *. a.im) -. a.re) /. scale }

let inv z = div one z
let norm2 { re; im } = (re *. re) +. (im *. im)
let norm { re; im } = hypot re im
let arg { re; im } = atan2 im re
let polar modulus angle = { re = cos angle *. modulus; im = sin angle *. modulus }

(* The root's larger part, [sqrt ((|re| + |z|) / 2)], computed without overflow. *)
let larger_root_part across up =
  let larger = max across up in
  let ratio = min across up /. larger in
  sqrt larger *. sqrt (0.5 *. ((across /. larger) +. sqrt (1. +. (ratio *. ratio))))

let sqrt ({ re; im } as z) =
  if z = zero then zero
  else
    let part = larger_root_part (abs_float re) (abs_float im) in
    if re >= 0. then { re = part; im = 0.5 *. im /. part }
    else { re = 0.5 *. abs_float im /. part; im = (if im >= 0. then part else -.part) }

let exp z = polar (exp z.re) z.im
let log z = { re = log (norm z); im = arg z }
let pow base exponent = exp (mul exponent (log base))
