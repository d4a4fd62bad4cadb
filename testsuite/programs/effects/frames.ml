(* Suspended frames keep their values, floats and exception handlers, however deep they are. *)
open Effect
open Effect.Deep

type _ Effect.t += Ask : int t | Other : unit t

let rec sum n =
  if n = 0 then float (perform Ask)
  else
    let mine = Sys.opaque_identity (ref n) in
    let below = sum (n - 1) in
    if n mod 250 = 0 then perform Other;
    below +. (0.5 *. float !mine)

let rec guarded n =
  if n = 0 then perform Ask
  else if n mod 100 <> 0 then 1 + guarded (n - 1)
  else try 1 + guarded (n - 1) with Failure s when n = 700 -> String.length s + perform Ask

let () =
  let with_other f = try f () with effect Other, k -> Gc.minor (); continue k () in
  let result = with_other (fun () -> try sum 2000 with effect Ask, k -> Gc.compact (); continue k 7) in
  Printf.printf "%g\n" result;
  let asked = ref 0 in
  Printf.printf "%d\n"
    (try guarded 1000
     with effect Ask, k ->
       incr asked;
       if !asked = 1 then discontinue k (Failure (String.make 5 'x')) else continue k 10);
  try ignore (try guarded 600 with effect Ask, k -> discontinue k Exit)
  with Exit -> print_endline "through every handler"

(* Resuming in tail position takes no stack, and a switch does not cost the depth. *)
let () =
  Gc.set { (Gc.get ()) with stack_limit = 1_000_000 };
  let rec deep n =
    if n > 0 then 1 + deep (n - 1)
    else begin
      let total = ref 0 in
      for _ = 1 to 300_000 do total := !total + perform Ask done;
      !total
    end
  in
  Printf.printf "%d\n" (try deep 50_000 with effect Ask, k -> continue k 1)

(* An effect does not cross a call from C. *)
let () =
  let[@inline never] plant () =
    Gc.finalise_last (fun () -> try perform Other with Unhandled Other -> print_endline "unhandled") (ref (Sys.opaque_identity 0))
  in
  try plant (); Gc.full_major () with effect Other, k -> print_endline "crossed"; continue k ()
