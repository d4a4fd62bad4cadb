(* What [==] says of tuples, records, boxed numbers and closures that the optimiser could take apart,
   or make constant. *)
let show name holds = Printf.printf "%s: %b\n" name holds
let hide = Sys.opaque_identity

type range = { lo : int; hi : int }
type point = { x : float; y : float }

let widen r xs = List.fold_left (fun r x -> if x > r.hi then { r with hi = x } else r) r xs
let origin = (0, 0)
let count xs = List.fold_left (fun ((n, s) as p) x -> if x > 0 then (n + 1, s + x) else p) origin xs
let rec settle p n = if n = 0 || p.x > 9. then p else settle { p with x = p.x +. 1. } (n - 1)

let () =
  let r = hide { lo = 0; hi = 9 } in
  show "an unchanged record" (widen r (hide [ 1; 5 ]) == r);
  show "a changed record" (widen r (hide [ 10 ]) == r);
  show "an unchanged constant" (count (hide [ 0; -1 ]) == origin);
  show "a changed constant" (count (hide [ 1 ]) = (1, 1));
  let p = hide { x = 10.; y = 0. } in
  show "a record of floats" (settle p (hide 3) == p)

(* One value that leaves a loop on several trips is one block. *)
let history xs =
  let seen = ref [] and current = ref (hide 0, 1) in
  List.iter
    (fun x ->
      if x > fst !current then current := (x, snd !current + 1);
      seen := !current :: !seen)
    xs;
  !seen

let rec trail p xs seen =
  match xs with
  | [] -> seen
  | x :: rest -> trail (if x > fst p then (x, 0) else p) rest (p :: seen)

let () =
  (match history (hide [ 3; 1; 2 ]) with
  | [ a; b; c ] -> show "a reference on three trips" (a == b && b == c)
  | _ -> ());
  match trail (hide 0, 0) (hide [ 3; 1; 2; 0 ]) [] with
  | [ a; b; c; _ ] -> show "a parameter on three trips" (a == b && b == c)
  | _ -> ()

let rec fix f x n =
  let y = f x in
  if y == x || n = 100 then n else fix f y (n + 1)

let rec halve_to_one x = if x > 1000. then halve_to_one (x /. 8.) else if x > 1. then x /. 2. else x
let rec capped x = if x < -5. then capped (x +. 1.) else if x > 3. then 4. else x +. 1.
let rec shrink x = if x > 99L then shrink (Int64.div x 9L) else if x > 1L then Int64.pred x else x
let unset = nan
let least xs = List.fold_left (fun m x -> if x < m || m <> m then x *. 2. else m) unset xs

let () =
  Printf.printf "fixpoints: %d %d %d %d\n"
    (fix (fun x -> if x > 1. then x /. 2. else x) (hide 8.) 0)
    (fix halve_to_one (hide 8.) 0) (fix capped (hide 0.) 0) (fix shrink (hide 4L) 0);
  show "a sentinel" (least (hide []) == unset);
  Printf.printf "%g\n" (least (hide [ 3.; 1. ]))

type token = { id : int; name : string }

let token id name =
  if id < 0 then invalid_arg (Printf.sprintf "token %d of %s" id name);
  { id; name }

let handler id = fun () -> id
let handler id = if id < 0 then exit 1 else handler id
let add a b = a + b

module Maker (X : sig val id : int end) = struct
  let make () = { id = X.id; name = "made" }
end

module Made = Maker (struct let id = 1 end)

let twice make =
  let made = ref [] in
  for _ = 1 to 2 do
    made := make () :: !made
  done;
  match !made with [ a; b ] -> a == b | _ -> assert false

let () =
  show "blocks of constant arguments" (twice (fun () -> token 1 "a"));
  show "blocks of a functor's constants" (twice Made.make);
  show "closures of constant arguments" (twice (fun () -> handler 1));
  show "partial applications" (twice (fun () -> add 1))

let order a b = compare a b

module Ordered (X : sig val order : int -> int -> int end) = struct
  let order = X.order
end

module Ints = Ordered (struct let order = order end)

let () = show "a function that a functor was given" (Ints.order == order)

(* A function with no free variables is one closure, wherever it is inlined. *)
let callbacks = ref []

let register () =
  let callback () = print_string "called" in
  if not (List.memq callback !callbacks) then callbacks := callback :: !callbacks

let even () =
  let rec even n = n = 0 || odd (n - 1) and odd n = n <> 0 && even (n - 1) in
  even

let first_of (_ : 'a) = fun (items : 'a array) -> items.(0)
let rec identities n = if n = 0 then [] else (fun x -> x) :: identities (n - 1)

let[@inline never] closed_functions () =
  register ();
  register ();
  show "a local function" (List.length !callbacks = 1);
  show "a recursive one" (even () == even () && hide (even ()) 4);
  let of_ints = hide (first_of 1) and of_floats = hide (first_of 1.) in
  show "one at two types" (Obj.repr of_ints == Obj.repr of_floats);
  Printf.printf "%d %g\n" (of_ints [| 3 |]) (of_floats [| 4. |]);
  let all = identities (hide 4) in
  show "one in a recursive function" (List.for_all (( == ) (List.hd all)) all)

let () = closed_functions ()

(* A reference that a closure captures holds the very box that it was given. *)
let[@inline never] captured_references none xs =
  let best = ref none and seen = ref [] in
  List.iter (fun x -> if x < 0. then best := x *. 2.) xs;
  show "an unchanged float" (!best == none);
  let total = ref (none +. 0.) in
  List.iter
    (fun x ->
      if x > 1. then total := !total +. x;
      seen := !total :: !seen)
    xs;
  match !seen with
  | [ c; b; a ] -> show "a float on three trips" (a != b && b == c && c == !total)
  | _ -> ()

let () = captured_references (hide 9.) [ 1.; 2.; 0. ]

let () =
  show "exceptions" (twice (fun () -> Failure "stop"));
  show "equal constants" (hide [ ("a", 1.5) ] == [ ("a", 1.5) ]);
  show "zeros of two signs" (hide (0., 1) == (-0., 1));
  Printf.printf "%d bytes\n" (String.length (Marshal.to_string [ "shared"; "shared" ] []))

(* A closure that names the recursive function around it has a free variable. *)
type parser = { run : int -> int }

let[@inline never] step next n = if n = 0 then 0 else next (n - 1)

let[@inline] fix make =
  let rec self n = (make { run = (fun n -> step self n) }).run n in
  { run = self }

let adding = hide (fun k -> fix (fun p -> hide { run = (fun n -> k + (hide p).run n) }))
let doubling = hide (fun k -> fix (fun p -> hide { run = (fun n -> (2 * k) + (hide p).run n) }))
let () = Printf.printf "%d %d\n" ((adding 1).run 3) ((doubling 1).run 3)
