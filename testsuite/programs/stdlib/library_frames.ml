(* The library's frames in a backtrace have OCaml's names. *)
type _ Effect.t += Pause : unit Effect.t

let show name work =
  try ignore (Sys.opaque_identity work ())
  with Not_found ->
    print_endline name;
    Option.get (Printexc.backtrace_slots (Printexc.get_raw_backtrace ()))
    |> Array.iter @@ fun slot ->
       let name = Option.value ~default:"" (Printexc.Slot.name slot) in
       if String.starts_with ~prefix:"Stdlib" name || String.starts_with ~prefix:"Caml" name then
         Printf.printf "  %s%s\n" name (if Printexc.Slot.is_raise slot then " raises" else "")

let find () = Hashtbl.find (Hashtbl.create 1) 1
let failing = lazy (find () + 1)

let discontinue () =
  match Effect.perform Pause with
  | () -> 0
  | effect Pause, k -> (
      try find ()
      with error -> Effect.Deep.discontinue_with_backtrace k error (Printexc.get_raw_backtrace ()))

let () =
  Printexc.record_backtrace true;
  show "a table" find;
  show "a lazy value" (fun () -> Lazy.force failing);
  show "the same again" (fun () -> Lazy.force failing);
  show "a continuation" discontinue
