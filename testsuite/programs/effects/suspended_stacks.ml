(* A suspended fiber keeps its values through collections of every kind, and only while its
   continuation is alive. *)
open Effect
open Effect.Deep

type _ Effect.t += Pause : unit t | Outer : int t

type paused = Paused of (unit, paused option) continuation

let suspend work = match work () with () -> None | effect Pause, k -> Some (Paused k)
let rec deep n work = if n = 0 then (work (); 0) else 1 + deep (n - 1) work

(* Values move from a fiber's frames to the heap while marking is under way. *)
let () =
  let results = Array.make 300 "" in
  let start i =
    suspend (fun () ->
        let text = Sys.opaque_identity (string_of_int i) in
        ignore (deep i (fun () -> perform Pause));
        results.(i) <- text)
  in
  let fibers = Array.init 300 start in
  Gc.compact ();
  Array.iter (Option.iter (fun (Paused k) -> ignore (Gc.major_slice 300); ignore (continue k ()))) fibers;
  Gc.full_major ();
  Printf.printf "kept: %b\n" (results = Array.init 300 string_of_int)

let watched = Weak.create 1
let held = ref None

let[@inline never] hold () =
  held :=
    suspend (fun () ->
        let cell = Sys.opaque_identity (ref 0) in
        Weak.set watched 0 (Some cell);
        (try perform Pause with effect Outer, k -> continue k 0);
        incr (Sys.opaque_identity cell))

let () =
  hold ();
  Gc.full_major ();
  Printf.printf "alive while held: %b\n" (Weak.check watched 0);
  held := None;
  Gc.full_major ();
  Printf.printf "alive once dropped: %b\n" (Weak.check watched 0)

(* An effect passes through many handlers, and a continuation is resumed only once. *)
let rec nest n = if n = 0 then perform Outer else try 1 + nest (n - 1) with effect Pause, _ -> 0

let () =
  Printf.printf "nested: %d\n" (try nest 20_000 with effect Outer, k -> Gc.minor (); continue k 1);
  (try ignore (nest 3) with Unhandled Outer -> print_endline "unhandled");
  try ignore (try nest 3 with effect Outer, k -> continue k 1 + continue k 2)
  with Continuation_already_resumed -> print_endline "already resumed"

(* A fiber has the same limit as a thread's first stack. *)
let () =
  Gc.set { (Gc.get ()) with stack_limit = 100_000 };
  match deep max_int ignore with
  | _ -> ()
  | exception Stack_overflow -> print_endline "overflow"
  | effect Pause, _ -> ()

let () =
  let open Shallow in
  let rec total k sum =
    continue_with k ()
      { retc = (fun () -> sum);
        exnc = raise;
        effc = (fun (type a) (operation : a t) ->
          match operation with Pause -> Some (fun (k : (a, _) continuation) -> total k (sum + 1)) | _ -> None) }
  in
  Printf.printf "shallow: %d\n" (total (fiber (fun () -> for _ = 1 to 1000 do perform Pause done)) 0)
