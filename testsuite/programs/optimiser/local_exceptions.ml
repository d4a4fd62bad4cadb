(* Raises that their own function catches, among some that it must not. *)
exception Found of int
exception Other
exception Alias = Found

let[@inline never] fail_at n i = if i = n then raise (Found (-i))

let search items wanted trap =
  let seen = ref 0 in
  try
    Array.iteri
      (fun i item ->
        incr seen;
        fail_at trap i;
        if item = 0 then raise Other;
        if item < 0 then raise Exit;
        if item = wanted then raise_notrace (Alias i))
      items;
    0
  with
  | Other -> 100 + !seen
  | Found i -> i + (10 * !seen)

let nested n =
  let exception Stop of int in
  try
    (try
       if n = 1 then raise (Stop 1);
       if n = 2 then raise Exit;
       if n = 3 then raise Not_found
     with
    | Exit -> raise (Stop 2)
    | Stop n when n > 5 -> ());
    if n = 4 then raise (Stop 4);
    0
  with Stop n -> n

(* Each call has its own exception, which a deeper call must not catch. *)
let rec own depth escape =
  let exception Leave in
  try
    if depth = 0 then escape ();
    if depth < 0 then raise Leave;
    own (depth - 1) (if depth = 2 then fun () -> raise Leave else escape)
  with Leave -> depth

let () =
  let show f = print_string (try string_of_int (f ()) ^ " " with e -> Printexc.to_string e ^ " ") in
  List.iter
    (fun (items, trap) -> show (fun () -> search items 7 trap))
    [ ([| 5; 7 |], 9); ([| 5; 0 |], 9); ([| -1 |], 9); ([| 5; 6; 7 |], 1); ([| 1 |], 9) ];
  List.iter (fun n -> show (fun () -> nested n)) [ 0; 1; 2; 3; 4 ];
  show (fun () -> own (Sys.opaque_identity 3) ignore);
  print_newline ()

(* A bounds check under a handler of its own, which then needs no `try`. *)
let cell grid i j = try grid.(i).(j) with Invalid_argument _ -> -1
let weight (row : float array) i = try row.(i) with _ -> 0.5
let reason text i = try String.make 1 text.[i] with Not_found -> "other" | Invalid_argument why -> why
let passed_on row i = try row.(i) with Not_found -> 0
let ratio row i = try 12 / row.(i) with Division_by_zero -> 0 | Invalid_argument _ -> 1
let swap (row : int array) i j = try row.(i) <- 7; row.(j) <- 8 with _ -> row.(0) <- row.(0) + 1

let () =
  let grid = Sys.opaque_identity [| [| 0; 2 |]; [| 3 |] |] in
  for i = -1 to 2 do
    for j = -1 to Sys.opaque_identity 2 do
      Printf.printf "%d " (cell grid i j)
    done;
    let row = Array.copy grid.(0) in
    swap row 1 i;
    Printf.printf "%g %s %d %d %d %d\n" (weight [| 1.; 2. |] i) (reason "ab" i)
      (try passed_on grid.(0) i with Invalid_argument _ -> 9)
      (ratio grid.(0) i) row.(0) row.(1)
  done
