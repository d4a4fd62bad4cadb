(* Compiles the interfaces that it is given, in order, with OCaml's own type checker. *)

let compile source_file =
  let unit = Unit_info.make ~source_file Intf (Filename.remove_extension source_file) in
  Compile_common.with_info ~native:false ~tool_name:"ocamlc" ~dump_ext:"cmi" unit
    Compile_common.interface

let () =
  Clflags.nopervasives := true;
  Clflags.no_std_include := true;
  Clflags.transparent_modules := true;
  ignore (Warnings.parse_options false "-a");
  try List.iter compile (List.tl (Array.to_list Sys.argv))
  with error ->
    Location.report_exception Format.err_formatter error;
    exit 2
