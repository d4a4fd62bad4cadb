let current_dir_name = "."
let parent_dir_name = ".."
let dir_sep = "/"
let null = "/dev/null"
let check_suffix name suffix = String.ends_with ~suffix name
let concat dir name = if dir = "" || check_suffix dir "/" then dir ^ name else dir ^ "/" ^ name
let is_relative name = not (String.starts_with ~prefix:"/" name)

let is_implicit name =
  is_relative name
  && not (String.starts_with ~prefix:"./" name || String.starts_with ~prefix:"../" name)

let drop_last count name = String.sub name 0 (String.length name - count)

let chop_suffix_opt ~suffix name =
  if check_suffix name suffix then Some (drop_last (String.length suffix) name) else None

let chop_suffix name suffix =
  match chop_suffix_opt ~suffix name with
  | Some stem -> stem
  | None -> invalid_arg "Filename.chop_suffix"

(* The start of the run of characters that pass [test] and end just before [stop]. *)
let rec run_start test name stop =
  if stop > 0 && test name.[stop - 1] then run_start test name (stop - 1) else stop

let before_slashes = run_start (fun c -> c = '/')
let before_component = run_start (fun c -> c <> '/')

let basename name =
  match before_slashes name (String.length name) with
  | 0 -> if name = "" then "." else "/"
  | stop ->
      let start = before_component name stop in
      String.sub name start (stop - start)

let dirname name =
  match before_slashes name (before_component name (before_slashes name (String.length name))) with
  | 0 -> if is_relative name then "." else "/"
  | stop -> String.sub name 0 stop

let extension name =
  let length = String.length name in
  let dot = run_start (fun c -> c <> '.' && c <> '/') name length - 1 in
  if dot >= 0 && name.[dot] = '.' && run_start (( = ) '.') name dot > before_component name dot then
    String.sub name dot (length - dot)
  else ""

let remove_extension name = drop_last (String.length (extension name)) name

let chop_extension name =
  if extension name = "" then invalid_arg "Filename.chop_extension" else remove_extension name

let quote word = "'" ^ String.concat "'\\''" (String.split_on_char '\'' word) ^ "'"

let quote_command program ?stdin ?stdout ?stderr arguments =
  let redirect operator = function Some file -> operator ^ quote file | None -> "" in
  let errors = if stderr <> None && stderr = stdout then " 2>&1" else redirect " 2>" stderr in
  String.concat " " (List.map quote (program :: arguments))
  ^ redirect " <" stdin ^ redirect " >" stdout ^ errors

(* Temporary files *)

external system_entropy : unit -> int array = "caml_sys_random_seed"
external hash_with : int -> int -> int -> 'a -> int = "caml_hash" [@@noalloc]
external format_int : string -> int -> string = "caml_format_int"

let temp_dir_name =
  let initial = match Sys.getenv_opt "TMPDIR" with Some dir -> dir | None -> "/tmp" in
  CamlinternalDls.new_key ~split_from_parent:(fun dir -> dir) (fun () -> initial)

let get_temp_dir_name () = CamlinternalDls.get temp_dir_name
let set_temp_dir_name dir = CamlinternalDls.set temp_dir_name dir

(* [create] must fail on a name that is taken. *)
let with_fresh_name dir prefix suffix create =
  let rec attempt remaining =
    let digits = format_int "%06x" (hash_with 100 100 0 (system_entropy ()) land 0xFFFFFF) in
    let path = concat dir (prefix ^ digits ^ suffix) in
    try (path, create path) with Sys_error _ when remaining > 0 -> attempt (remaining - 1)
  in
  attempt 20

let open_temp_file ?(mode = [ Open_text ]) ?(perms = 0o600) ?(temp_dir = get_temp_dir_name ())
    prefix suffix =
  let flags = [ Open_wronly; Open_creat; Open_excl ] @ mode in
  with_fresh_name temp_dir prefix suffix (open_out_gen flags perms)

let temp_file ?temp_dir prefix suffix =
  let path, channel = open_temp_file ?temp_dir prefix suffix in
  close_out channel;
  path

let temp_dir ?(temp_dir = get_temp_dir_name ()) ?(perms = 0o700) prefix suffix =
  fst (with_fresh_name temp_dir prefix suffix (fun path -> Sys.mkdir path perms))
