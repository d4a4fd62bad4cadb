(* Does what its arguments say. *)
let _ = fun (unused : exn) -> unused
let file name = Dynlink.adapt_filename (name ^ ".cma")

let run_action (name, action) =
  let effc (type a) (asked : a Effect.t) =
    match asked with
    | Api.Ask -> Some (fun (k : (a, _) Effect.Deep.continuation) -> Effect.Deep.continue k 41)
    | _ -> None
  in
  let outcome = try Effect.Deep.try_with action () { effc } with Api.Stop why -> "stopped " ^ why in
  Printf.printf "%s: %s\n" name outcome

let marshal_kept () =
  let bytes = Marshal.to_string !Api.kept [ Closures ] in
  let (sum : int -> int -> int -> int -> int -> int -> int -> int -> int) =
    Marshal.from_string bytes 0
  in
  Printf.printf "marshalled: %d\n" ((Sys.opaque_identity (sum 1 2 3)) 4 5 6 7 8)

let obey word =
  match String.split_on_char ':' word with
  | [ "load"; name ] -> Dynlink.loadfile (file name)
  | [ "private"; name ] -> Dynlink.loadfile_private (file name)
  | [ "file"; name ] -> Dynlink.loadfile name
  | [ "prohibit"; name ] -> Dynlink.prohibit [ name ]
  | [ "unsafe" ] -> Dynlink.allow_unsafe_modules true
  | [ "act" ] -> List.iter run_action (List.rev !Api.actions)
  | [ "marshal" ] -> marshal_kept ()
  | [ "wait" ] -> print_endline "ready"; ignore (In_channel.input_line stdin)
  | [ "backtrace"; name ] -> (
    Printexc.record_backtrace true;
    try Dynlink.loadfile (file name) with Dynlink.Error _ -> Printexc.print_backtrace stdout)
  | [ "units" ] -> print_endline (String.concat " " (Dynlink.public_dynamically_loaded_units ()))
  | _ -> invalid_arg word

let () =
  List.tl (Array.to_list Sys.argv)
  |> List.iter (fun word ->
         try obey word with Dynlink.Error error -> print_endline (Dynlink.error_message error))
