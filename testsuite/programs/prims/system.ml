(* Primitives that libraries declare for themselves. *)
external modify_argv : string array -> unit = "caml_sys_modify_argv"
external config : unit -> string * int * bool = "caml_sys_get_config"
external time : bool -> float = "caml_sys_time_include_children"
external rows : out_channel -> int = "caml_terminfo_rows"

let () =
  modify_argv [| "first"; String.make 2 'x' |];
  Gc.full_major ();
  print_endline (String.concat " " (Array.to_list Sys.argv));
  Printf.printf "%b\n" (config () = (Sys.os_type, Sys.word_size, Sys.big_endian));
  Printf.printf "%d\n" (Sys.command "exit 3");
  let own = time false in
  Printf.printf "%b %d\n" (time true >= own) (rows (open_out "/dev/null"));
  Sys.mkdir "folder" 0o700;
  close_out (open_out "folder/a");
  Sys.rename "folder/a" "folder/b";
  Array.iter print_endline (Sys.readdir "folder");
  (try Sys.rmdir "folder" with Sys_error message -> print_endline message);
  Sys.remove "folder/b";
  Sys.rmdir "folder"
