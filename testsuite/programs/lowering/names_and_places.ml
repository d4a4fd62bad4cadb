(* The names that functions and exceptions get, and the places that failures report. *)
let ( +! ) _ _ = __FUNCTION__
let outer () =
  let inner () = __FUNCTION__ in
  let value = __FUNCTION__ in
  [ inner (); value; (fun () -> (fun () -> __FUNCTION__) ()) () ]
let computed = List.map (fun () -> __FUNCTION__) [ () ]
module M = struct exception E let f () = __FUNCTION__ end
module F (X : sig end) = struct exception E of int let f () = __FUNCTION__ end
module G () = struct exception E end
module A = F (M)
module B = G ()
include struct exception Included end
class c = object method m = __FUNCTION__ end

let () =
  List.iter print_endline ((1 +! 2) :: M.f () :: A.f () :: (new c)#m :: __MODULE__ :: outer () @ computed);
  let exception Local in
  List.iter (fun e -> print_endline (Printexc.to_string e)) [ M.E; A.E 1; B.E; Included; Local; Queue.Empty ];
  let (_, line, first, last), _ = __POS_OF__ (1 +
    2) in
  Printf.printf "%d %d %d %d\n" __LINE__ line first last

let fails f =
  try ignore (f ()) with
  | Match_failure (_, line, column) | Assert_failure (_, line, column) -> Printf.printf "%d:%d\n" line column

let () = (
  fails (fun () -> match Sys.opaque_identity 1 with 0 -> ());
  fails (fun () -> (function 0 -> ()) 1);
  fails (fun () -> let [ x ] = [] in x + 1);
  fails (fun () -> (fun (Some x) -> x + 1) None);
  fails (fun () -> (fun _ (Some x) -> x + 1) () None);
  fails (fun () -> (fun _ -> function Some x -> x + 1) () None);
  fails (fun () -> (fun (Some x : int option) -> x + 1) None);
  fails (fun () -> (fun ~x:(Some y) -> y + 1) ~x:None);
  fails (fun () -> 1 + (assert false));
  fails (fun () -> assert (Sys.opaque_identity false))) [@warning "-8"]

let () = print_endline (object method m = __FUNCTION__ end)#m
