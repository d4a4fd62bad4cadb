(* Copies of polymorphic functions, where a wrong guess about a type would change the result. *)
let hide = Sys.opaque_identity
let rec largest best = function [] -> best | x :: rest -> largest (if x > best then x else best) rest
let rec position x = function [] -> -1000 | y :: rest -> if x = y then 0 else 1 + position x rest

(* A constant constructor is an integer, but its type is not. *)
let () =
  Printf.printf "%d\n" (List.length (largest [] [ [ 1 ]; [ 2; 0 ]; [ 1; 5; 5 ] ]));
  Printf.printf "%b\n" (largest None [ Some 3; Some 7; Some 2 ] = Some 7);
  let narrow : [ `A | `B ] = hide `A in
  Printf.printf "%b\n" (largest (narrow :> [ `A | `B | `C of int ]) [ `C 2; `C 9; `C 4 ] = `C 9)

let () =
  Printf.printf "%d %d %d\n" (position 3 [ 1; 2; 3 ]) (position "b" [ "a"; hide "b" ^ "" ])
    (position 2.5 [ nan; 2.5 ]);
  Printf.printf "%b %Ld\n" (position nan [ nan ] < 0) (largest 0L [ -5L; 1_000_000_000_000L; 3L ])

(* Each level of this recursion is at another type. *)
let rec nested : 'a. int -> 'a -> 'a -> bool =
 fun depth a b -> if depth = 0 then a = b else nested (depth - 1) (a, depth) (b, depth)

let () = Printf.printf "%b %b\n" (nested 3 1 (hide 1)) (nested 3 1 2)

(* Two copies of one function, one inside the other. *)
let () =
  let saved = ref (fun _ _ -> false) in
  let equal_after effect_ = effect_ (); fun a b -> a = b in
  let on_ints = equal_after (fun () -> saved := equal_after ignore) in
  Printf.printf "%b %b\n" (on_ints 1 1) (!saved [ hide 1 ] [ hide 1 ])

(* An array that Obj.magic makes is not flat, even if it gets floats. *)
let buffer size : 'a array = Array.make size (Obj.magic 0)
let rec fill cells x n = if n >= 0 then (cells.(n) <- x; fill cells x (n - 1))
let round_trip x = let cells = buffer 4 in fill cells x 3; cells.(2)
let () = Printf.printf "%g\n" (round_trip (hide 1.5 *. 2.))

(* A reference whose type is float in one branch only. *)
type _ kind = Float : float kind | Text : string kind

let[@inline never] twice : type a. a kind -> a -> a =
 fun kind x ->
  let cell = ref x in
  for _ = 1 to 2 do
    match kind with Float -> cell := !cell *. 2. | Text -> cell := !cell ^ "!"
  done;
  !cell

let () = Printf.printf "%g %s\n" (twice Float 1.5) (twice Text "so")

(* The hash of an integer is computed inline, and that of an unknown type by the runtime. *)
let () =
  let unknown : Obj.t -> int = hide Hashtbl.hash in
  let agrees n = Hashtbl.hash (n : int) = unknown (Obj.repr n) in
  Printf.printf "%b\n" (List.for_all agrees [ 0; 1; -1; 12345; max_int; min_int; max_int / 3 ])
