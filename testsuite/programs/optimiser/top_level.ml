(* Evaluating modules at compile time keeps the order of effects, and keeps no temporary alive. *)
let freed = ref []

let temporary name =
  let block = Array.make (Sys.opaque_identity 10) name in
  Gc.finalise_last (fun () -> freed := name :: !freed) block;
  block

let say text x = print_string (text ^ " "); x
let size = let block = temporary "value" in Array.length block
let count = let n = Array.length (temporary "closure") in fun () -> n
let held = let block = temporary "held" in fun () -> block.(0)

module Make (X : sig val name : string end) = struct
  exception Failed
  let calls = say X.name (ref 0)
  let low, high = let block = temporary ("pair" ^ X.name) in (Array.length block, say "high" 20)
  let next () = incr calls; !calls + low + high
  module Inner = struct let width = Array.length (temporary ("inner" ^ X.name)) end
end

module A = Make (struct let name = say "argument" "A" end)
module B = Make (struct let name = "B" end)
module Unused = Make (struct let name = "C" end)
module Packed = (val let block = temporary "packed" in
                     (module struct let compare a b = a - b + Array.length [| 0 |] - 1 type t = int end
                     : Set.OrderedType with type t = int) |> say (string_of_int (Array.length block)))

let () =
  print_newline ();
  ignore (A.next ());
  Printf.printf "%d %d %d %d %d\n" size (count ()) (A.next ()) (B.next ()) (Packed.compare 5 2);
  print_endline (try raise A.Failed with B.Failed -> "shared" | A.Failed -> "distinct");
  Gc.full_major ();
  print_endline (String.concat " " (List.sort compare !freed));
  print_endline (held ())
