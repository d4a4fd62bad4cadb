(* More live values than registers: around loops, allocations, handlers and calls, and with
   parameters that change places on each trip. *)

let[@inline never] rec rotate n a b c d e f g h i j k l m o p q =
  if n = 0 then String.concat "" [ a; b; c; d; e; f; g; h; i; j; k; l; m; o; p; q ]
  else rotate (n - 1) b a d e c g h i j k l m o p q (String.sub (f ^ f) 0 1)

let[@inline never] rec rotate_floats n a b c d e f g h i j k l m o p q r s =
  if n = 0 then a -. b +. c -. d +. e -. f +. g -. h +. i -. j +. k -. l +. m -. o +. p -. q +. r -. s
  else rotate_floats (n - 1) s a b c d e f g h i j k l m o p q (r +. 1.)

let[@inline never] many a b c d e f g h i j k l m n o p q r =
  a + (2 * b) + c + d + e + f + g + h + i + j + k + l + m + n + o + p + (17 * q) + (18 * r)

(* What a handler reads was assigned under it, and has been moved by the collector since. *)
let[@inline never] guarded limit =
  let text = ref "" and weight = ref 0. and count = ref 0 in
  let kept = string_of_int limit in
  (try
     while true do
       try
         text := string_of_int !count;
         weight := !weight +. 0.5;
         incr count;
         if !count mod 100 = 0 then Gc.minor ();
         if !count = limit then (Sys.opaque_identity raise) Exit;
         if !count land 1 = 0 then (Sys.opaque_identity raise) Not_found
       with Not_found -> weight := !weight +. float (String.length !text)
     done
   with Exit -> ());
  Printf.sprintf "%s %s %g %d" kept !text !weight !count

let[@inline never] parity step =
  let rec even n = if n = 0 then "even" else odd (n - step)
  and odd n = if n = 0 then "odd" else skip n
  and skip n = even (n - step) in
  (even, odd)

let () =
  print_endline (rotate 100_003 "a" "b" "c" "d" "e" "f" "g" "h" "i" "j" "k" "l" "m" "n" "o" "p");
  Printf.printf "%g\n"
    (rotate_floats 1001 1. 2. 3. 4. 5. 6. 7. 8. 9. 10. 11. 12. 13. 14. 15. 16. 17. 18.);
  let unknown = Sys.opaque_identity many in
  let three = Sys.opaque_identity (unknown 1 2 3) in
  let twelve = Sys.opaque_identity (three 4 5 6 7 8 9 10 11 12) in
  Printf.printf "%d %d\n" (unknown 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18) (twelve 13 14 15 16 17 18);
  Printf.printf "%d\n" ((Sys.opaque_identity (fun x -> Gc.minor (); unknown x)) 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18);
  print_endline (guarded 1001);
  let even, odd = parity (Sys.opaque_identity 1) in
  Gc.full_major ();
  print_endline (even 1_000_001 ^ " " ^ odd 1_000_001)
