type spec =
  | Unit of (unit -> unit)
  | Bool of (bool -> unit)
  | Set of bool ref
  | Clear of bool ref
  | String of (string -> unit)
  | Set_string of string ref
  | Int of (int -> unit)
  | Set_int of int ref
  | Float of (float -> unit)
  | Set_float of float ref
  | Tuple of spec list
  | Symbol of string list * (string -> unit)
  | Rest of (string -> unit)
  | Rest_all of (string list -> unit)
  | Expand of (string -> string array)

type key = string
type doc = string
type usage_msg = string
type anon_fun = string -> unit

exception Help of string
exception Bad of string

(* These end parsing, and never leave this file. *)
exception Help_wanted
exception Misuse of string

(* Help *)

let has_key options key = List.exists (fun (k, _, _) -> k = key) options

let with_help options =
  let help key = (key, Unit (fun () -> raise Help_wanted), " Display this list of options") in
  options @ List.map help (List.filter (fun key -> not (has_key options key)) [ "-help"; "--help" ])

let choices opening separator closing = function
  | [] -> "<none>"
  | words -> opening ^ String.concat separator words ^ closing

let usage_string options heading =
  let line = function
    | _, _, "" -> ""
    | key, Symbol (words, _), doc -> "  " ^ key ^ " " ^ choices "{" "|" "}" words ^ doc ^ "\n"
    | key, _, doc -> "  " ^ key ^ " " ^ doc ^ "\n"
  in
  String.concat "" (heading :: "\n" :: List.map line (with_help options))

let usage options heading = prerr_string (usage_string options heading)

(* Splits a [doc] into the name of the value, with the blanks after it, and the description. *)
let split_doc doc =
  let length = String.length doc in
  let rec past_spaces i = if i < length && doc.[i] = ' ' then past_spaces (i + 1) else i in
  let tab = String.index_opt doc '\t' in
  let cut =
    match if tab = None then String.index_opt doc ' ' else tab with
    | Some i -> past_spaces (i + 1)
    | None -> length
  in
  let doc = String.mapi (fun i c -> if Some i = tab then ' ' else c) doc in
  (String.sub doc 0 cut, String.sub doc cut (length - cut))

let align ?(limit = max_int) options =
  let options = with_help options in
  let width = function
    | key, Symbol _, _ -> String.length key
    | key, _, doc -> String.length key + String.length (fst (split_doc doc))
  in
  let column =
    min limit (List.fold_left (fun widest option -> max widest (width option)) 0 options)
  in
  let spaces count = String.make (max 0 count) ' ' in
  let pad ((key, spec, doc) as option) =
    let name, description = split_doc doc in
    match spec with
    | _ when doc = "" -> option
    | Symbol _ -> (key, spec, "\n   " ^ spaces (column - String.length name) ^ name ^ description)
    | _ -> (key, spec, name ^ spaces (column - width option) ^ description)
  in
  List.map pad options

(* Parsing *)

(* [position] is the index of the last argument that was used. *)
type state = { position : int ref; argv : string array ref; may_expand : bool }

let remaining state = Array.length !(state.argv) - !(state.position) - 1

let splice state extra =
  let argv = !(state.argv) and cut = !(state.position) + 1 in
  state.argv := Array.concat [ Array.sub argv 0 cut; extra; Array.sub argv cut (remaining state) ]

(* [attached] is the value that followed the key after an equals sign. *)
let rec perform state key attached spec =
  let wrong given wanted =
    raise (Misuse ("wrong argument '" ^ given ^ "'; option '" ^ key ^ "' expects " ^ wanted))
  in
  let no_value () = Option.iter (fun given -> wrong given "no argument") attached in
  let with_value convert wanted use =
    let given =
      match attached with
      | Some given -> given
      | None when remaining state > 0 -> !(state.argv).(!(state.position) + 1)
      | None -> raise (Misuse ("option '" ^ key ^ "' needs an argument"))
    in
    (match convert given with Some v -> use v | None -> wrong given wanted);
    if attached = None then incr state.position
  in
  let again = perform state key attached in
  match spec with
  | Set flag -> again (Unit (fun () -> flag := true))
  | Clear flag -> again (Unit (fun () -> flag := false))
  | Set_string cell -> again (String (( := ) cell))
  | Set_int cell -> again (Int (( := ) cell))
  | Set_float cell -> again (Float (( := ) cell))
  | String use -> with_value Option.some "" use
  | Bool use -> with_value bool_of_string_opt "a boolean" use
  | Int use -> with_value int_of_string_opt "an integer" use
  | Float use -> with_value float_of_string_opt "a float" use
  | Symbol (words, use) ->
      let wanted = "one of: " ^ choices "" " " "" words in
      with_value (fun given -> List.find_opt (( = ) given) words) wanted use
  | Unit use ->
      no_value ();
      use ()
  | Tuple specs ->
      no_value ();
      List.iter again specs
  | Rest use ->
      no_value ();
      while remaining state > 0 do
        again (String use)
      done
  | Rest_all use ->
      let latest_first = ref [] in
      again (Rest (fun given -> latest_first := given :: !latest_first));
      use (List.rev !latest_first)
  | Expand expand ->
      if not state.may_expand then
        invalid_arg "Arg.Expand is is only allowed with Arg.parse_and_expand_argv_dynamic";
      let extra = ref [||] in
      again (String (fun given -> extra := expand given));
      splice state !extra

let parse_option state options word =
  let find key = List.find_map (fun (k, spec, _) -> if k = key then Some spec else None) options in
  let unknown () =
    if word = "-help" || word = "--help" then raise Help_wanted
    else raise (Misuse ("unknown option '" ^ word ^ "'"))
  in
  match (find word, String.index_opt word '=') with
  | Some spec, _ -> perform state word None spec
  | None, None -> unknown ()
  | None, Some cut -> (
      let attached = String.sub word (cut + 1) (String.length word - cut - 1) in
      match find (String.sub word 0 cut) with
      | Some spec -> perform state word (Some attached) spec
      | None -> unknown ())

let parse_all ({ position; argv; _ } as state) options anonymous heading =
  let program = if remaining state >= 0 then !argv.(!position) else "(?)" in
  incr position;
  try
    while remaining state >= 0 do
      let word = !argv.(!position) in
      if String.starts_with ~prefix:"-" word then parse_option state !options word
      else anonymous word;
      incr position
    done
  with
  | Help_wanted -> raise (Help (usage_string !options heading))
  | Misuse problem | Bad problem ->
      raise (Bad (program ^ ": " ^ problem ^ ".\n" ^ usage_string !options heading))

let current = ref 0

let parse_and_expand_argv_dynamic position argv options anonymous heading =
  parse_all { position; argv; may_expand = true } options anonymous heading

let parse_argv_dynamic ?(current = current) argv options anonymous heading =
  parse_all { position = current; argv = ref argv; may_expand = false } options anonymous heading

let parse_argv ?current argv options anonymous heading =
  parse_argv_dynamic ?current argv (ref options) anonymous heading

let or_exit parse options anonymous heading =
  try parse options anonymous heading with
  | Help text ->
      print_string text;
      exit 0
  | Bad text ->
      prerr_string text;
      exit 2

let parse_dynamic options = or_exit (parse_argv_dynamic Sys.argv) options
let parse options = parse_dynamic (ref options)

let parse_expand options anonymous heading =
  let parse = parse_and_expand_argv_dynamic (ref !current) (ref Sys.argv) in
  or_exit parse (ref options) anonymous heading

(* Files of arguments *)

let read_terminated terminator path =
  let channel = open_in_bin path and text = Buffer.create 256 in
  (try
     while true do
       Buffer.add_channel text channel 4096
     done
   with End_of_file -> close_in channel);
  match List.rev (String.split_on_char terminator (Buffer.contents text)) with
  | "" :: latest_first | latest_first -> Array.of_list (List.rev latest_first)

let without_return line =
  if String.ends_with ~suffix:"\r" line then String.sub line 0 (String.length line - 1) else line

let read_arg path = Array.map without_return (read_terminated '\n' path)
let read_arg0 path = read_terminated '\000' path

let write_terminated terminator path arguments =
  let channel = open_out_bin path in
  Array.iter (fun argument -> output_string channel (argument ^ terminator)) arguments;
  close_out channel

let write_arg path arguments = write_terminated "\n" path arguments
let write_arg0 path arguments = write_terminated "\000" path arguments
