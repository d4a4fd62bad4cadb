(* An effect goes to the innermost handler that takes it, however often it has gone that way. *)
open Effect
open Effect.Deep

type _ Effect.t += A : string t | B : int -> string t | C : string t | D : string t | Stray : string t
type _ Effect.t += Other_name = C

let by_argument work = try work () with effect B 0, k -> continue k "zero"
let by_guard work = try work () with effect B n, k when n = 1 -> continue k "one"
let by_either work = try work () with effect ((A | D) as e), k -> discontinue k (Failure (Printexc.exn_slot_name (Obj.magic e)))
let by_other_name work = try work () with effect Other_name, k -> continue k "c"
let seen = ref 0
let by_any work = try work () with effect A, k -> continue k "late" | effect _, _ when incr seen; false -> ()
let by_record work = try_with work () { effc = (fun _ -> incr seen; None) }
let by_rest work = try work () with effect B n, k -> continue k (string_of_int n)

let ask round =
  let answer e = try perform e with Unhandled _ -> "unhandled" | Failure name -> name in
  let answers = List.map answer [ A; B 0; B 1; B 2; C; D; Stray ] in
  if round = 3 then Gc.minor () else if round = 5 then ignore (Gc.major_slice 10);
  print_endline (String.concat " " answers)

let () =
  let handlers = [ by_rest; by_record; by_any; by_other_name; by_either; by_guard; by_argument ] in
  List.fold_right (fun under work () -> under work) handlers (fun () -> for round = 1 to 7 do ask round done) ();
  Printf.printf "seen by the handlers that look at all: %d\n" !seen

(* Each application of the functor has its own effect. *)
module Local () = struct
  type _ Effect.t += Own : int t
  let under (n : int) work = try work () with effect Own, k -> continue k n
end

module First = Local ()
module Second = Local ()

let () =
  let work () = List.init 6 (fun i -> perform (if i mod 3 = 0 then Second.Own else First.Own)) in
  List.iter print_int (First.under 1 (fun () -> Second.under 2 (fun () -> Second.under 3 work)));
  print_newline ()

(* A continuation that has been resumed keeps nothing alive. *)
let watched = Weak.create 1
let used = ref []

let[@inline never] use_up collect =
  let cell = Sys.opaque_identity (ref 0) in
  Weak.set watched 0 (Some cell);
  try ignore (perform A) with effect A, k -> incr cell; used := Obj.repr k :: !used; collect (); continue k ""

let () =
  let is_freed collect = use_up collect; Gc.full_major (); not (Weak.check watched 0) in
  let while_marking () = ignore (Gc.major_slice 1) in
  Printf.printf "handlers freed: %b\n" (List.for_all is_freed [ ignore; Gc.minor; while_marking ]);
  ignore (Sys.opaque_identity !used)
