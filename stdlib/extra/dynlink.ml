type linking_error =
  | Undefined_global of string
  | Unavailable_primitive of string
  | Uninitialized_global of string

type error =
  | Not_a_bytecode_file of string
  | Inconsistent_import of string
  | Unavailable_unit of string
  | Unsafe_file
  | Linking_error of string * linking_error
  | Corrupted_interface of string
  | Cannot_open_dynamic_library of exn
  | Library's_module_initializers_failed of exn
  | Inconsistent_implementation of string
  | Module_already_loaded of string
  | Private_library_cannot_implement_interface of string

exception Error of error

let refuse error = raise (Error error)

(* An error as a sentence, and as the expression that would make it. *)
let texts_of =
  let open Printf in
  let about constructor sentence name = (sprintf sentence name, sprintf "%s %S" constructor name) in
  let linking file (sentence, expression) =
    ( sprintf "error while linking %s.\n%s" file sentence,
      sprintf "Linking_error (%S, Dynlink.%s)" file expression )
  in
  function
  | Not_a_bytecode_file file -> about "Not_a_bytecode_file" "%s is not an object file" file
  | Inconsistent_import name -> about "Inconsistent_import" "interface mismatch on %s" name
  | Unavailable_unit name -> about "Unavailable_unit" "no implementation available for %s" name
  | Unsafe_file -> ("this object file uses unsafe features", "Unsafe_file")
  | Linking_error (file, Undefined_global name) ->
    linking file (about "Undefined_global" "Reference to undefined global `%s'" name)
  | Linking_error (file, Unavailable_primitive name) ->
    linking file (about "Unavailable_primitive" "The external function `%s' is not available" name)
  | Linking_error (file, Uninitialized_global name) ->
    linking file (about "Uninitialized_global" "The module `%s' is not yet initialized" name)
  | Corrupted_interface file -> about "Corrupted_interface" "corrupted interface file %s" file
  | Cannot_open_dynamic_library cause ->
    let cause = Printexc.to_string cause in
    ("error loading shared library: " ^ cause, "Cannot_open_dll " ^ cause)
  | Library's_module_initializers_failed cause ->
    about "Library's_module_initializers_failed"
      "execution of module initializers in the shared library failed: %s"
      (Printexc.to_string cause)
  | Inconsistent_implementation name ->
    about "Inconsistent_implementation" "implementation mismatch on %s" name
  | Module_already_loaded name ->
    about "Module_already_loaded"
      "The module `%s' is already loaded (either by the main program or a previously-dynlinked \
       library)"
      name
  | Private_library_cannot_implement_interface name ->
    about "Private_library_cannot_implement_interface"
      "The interface `%s' cannot be implemented by a library loaded privately" name

let error_message error = fst (texts_of error)

let () =
  Printexc.register_printer (function
    | Error error -> Some ("Dynlink.Error (Dynlink." ^ snd (texts_of error) ^ ")")
    | _ -> None)

let is_native = Sys.backend_type = Native
let adapt_filename file = if is_native then Filename.chop_extension file ^ ".cmxs" else file

(* Manifests: what the linker says of an executable or a plugin (compiler/link/open_program.c).
   A unit of the standard library has a [+] before its name, since a user's may have the same. *)

let plain name = if name.[0] = '+' then String.sub name 1 (String.length name - 1) else name

type manifest = {
  units : string list;  (** In the order of the table of modules... *)
  imports : string list;  (** ...where these follow them. *)
  interfaces : (string * string) list;  (** Each that was used, with its digest. *)
  is_unsafe : bool;
  compiler : string;
}

let parse_manifest text =
  let rec read = function
    | "unit" :: name :: rest -> add rest (fun m -> { m with units = name :: m.units })
    | "import" :: name :: rest -> add rest (fun m -> { m with imports = name :: m.imports })
    | "interface" :: name :: digest :: rest ->
      add rest (fun m -> { m with interfaces = (name, digest) :: m.interfaces })
    | "unsafe" :: rest -> add rest (fun m -> { m with is_unsafe = true })
    | "compiler" :: compiler :: rest -> add rest (fun m -> { m with compiler })
    | _ -> { units = []; imports = []; interfaces = []; is_unsafe = false; compiler = "" }
  and add rest change = change (read rest) in
  read (String.split_on_char '\000' text)

(* The runtime's side: runtime/prims/plugins. *)

type modules = Obj.t Weak.t
type failure = Cannot_open | No_plugin | Lacks_symbol [@@warning "-unused-constructor"]

external main_manifest : unit -> string = "cria_dynlink_manifest"
external main_modules : unit -> modules = "cria_dynlink_modules"

external run_compiler : string -> string array -> messages:string -> unit = "cria_dynlink_run"

external link :
  string ->
  is_native:bool ->
  is_private:bool ->
  (string -> modules) ->
  (unit -> unit, failure * string) result = "cria_dynlink_link"

(* The units that plugins can see. *)

type public_unit = { modules : modules; index : int; is_main : bool }

type registry = {
  public : (string, public_unit) Hashtbl.t;
  digests : (string, string) Hashtbl.t;
  allowed : (string, unit) Hashtbl.t;
  main_compiler : string;
  mutable takes_unsafe : bool;
}

let publish registry manifest modules ~is_main =
  Hashtbl.replace_seq registry.digests (List.to_seq manifest.interfaces);
  manifest.units
  |> List.iteri (fun index name ->
         Hashtbl.replace registry.public name { modules; index; is_main };
         Hashtbl.replace registry.allowed (plain name) ())

let first_registry =
  lazy
    (let manifest = parse_manifest (main_manifest ()) in
     let table () = Hashtbl.create 256 in
     let registry =
       {
         public = table ();
         digests = table ();
         allowed = table ();
         main_compiler = manifest.compiler;
         takes_unsafe = is_native;
       }
     in
     publish registry manifest (main_modules ()) ~is_main:true;
     registry)

let lock = Mutex.create ()
let with_registry action = Mutex.protect lock (fun () -> action (Lazy.force first_registry))

let allow_unsafe_modules takes =
  with_registry (fun registry -> registry.takes_unsafe <- takes || is_native)

let set_allowed_units names =
  with_registry (fun { allowed; _ } ->
      Hashtbl.reset allowed;
      List.iter (fun name -> Hashtbl.replace allowed name ()) names)

let allow_only names =
  let keep name () = if List.mem name names then Some () else None in
  with_registry (fun { allowed; _ } -> Hashtbl.filter_map_inplace keep allowed)

let prohibit names = with_registry (fun { allowed; _ } -> List.iter (Hashtbl.remove allowed) names)

let units_where is_wanted =
  let add name unit names = if is_wanted unit then plain name :: names else names in
  List.sort_uniq String.compare (with_registry (fun { public; _ } -> Hashtbl.fold add public []))

let main_program_units () = units_where (fun unit -> unit.is_main)
let public_dynamically_loaded_units () = units_where (fun unit -> not unit.is_main)
let all_units () = units_where (fun _ -> true)

let unsafe_get_global_value ~bytecode_or_asm_symbol:symbol =
  let prefix = if is_native then "caml" else "" in
  let find name unit found =
    let is_better = Option.is_none found || name.[0] <> '+' in
    if is_better && prefix ^ plain name = symbol then Weak.get unit.modules unit.index else found
  in
  with_registry (fun { public; _ } -> Hashtbl.fold find public None)

(* Loading. *)

let check_names registry manifest ~is_private =
  if manifest.is_unsafe && not registry.takes_unsafe then refuse Unsafe_file;
  manifest.units
  |> List.iter (fun name ->
         if Hashtbl.mem registry.public name then refuse (Module_already_loaded name);
         if is_private && Hashtbl.mem registry.digests name then
           refuse (Private_library_cannot_implement_interface name));
  manifest.interfaces
  |> List.iter (fun (name, digest) ->
         match Hashtbl.find_opt registry.digests name with
         | Some known when known <> digest -> refuse (Inconsistent_import (plain name))
         | _ -> ())

let import registry file name =
  let is_allowed =
    Hashtbl.mem registry.allowed (plain name) || String.starts_with ~prefix:"+Camlinternal" name
  in
  match Hashtbl.find_opt registry.public name with
  | Some unit when is_allowed ->
    let found = Weak.get unit.modules unit.index in
    if Option.is_none found then refuse (Linking_error (file, Uninitialized_global (plain name)));
    found
  | _ -> refuse (Unavailable_unit (plain name))

(* Links the plugin at [path], which stands for [file]. If that fails, nothing has changed. *)
let link_plugin registry ~file ~is_private path =
  let admitted = ref None in
  let admit text =
    let manifest = parse_manifest text in
    check_names registry manifest ~is_private;
    let first = List.length manifest.units in
    let modules = Weak.create (first + List.length manifest.imports) in
    manifest.imports
    |> List.iteri (fun i name -> Weak.set modules (first + i) (import registry file name));
    admitted := Some (manifest, modules);
    modules
  in
  let outcome = link path ~is_native ~is_private admit in
  (match (outcome, !admitted) with
  | Ok _, Some (manifest, modules) when not is_private ->
    publish registry manifest modules ~is_main:false
  | _ -> ());
  outcome

let cannot_open file cause = refuse (Cannot_open_dynamic_library (Failure (file ^ ": " ^ cause)))

let with_temporary suffix action =
  match Filename.temp_file "cria-plugin" suffix with
  | exception (Sys_error _ as cause) -> refuse (Cannot_open_dynamic_library cause)
  | path ->
    let finally () = try Sys.remove path with Sys_error _ -> () in
    Fun.protect ~finally (fun () -> action path)

let is_compiled_file file =
  match In_channel.with_open_bin file (fun channel -> really_input_string channel 8) with
  | "Caml1999" | "CriaUnit" -> true
  | _ | (exception End_of_file) -> false

(* A .cmo or a .cma holds no bytecode yet: the compiler that linked the program makes it. *)
let with_compiled registry file action =
  with_temporary ".cmxs" @@ fun plugin ->
  with_temporary ".txt" @@ fun messages ->
  let folder = Filename.dirname file in
  let words = [| "ocamlc"; "-shared"; "-linkall"; "-o"; plugin; "-I"; folder; file |] in
  (try run_compiler registry.main_compiler words ~messages
   with Failure cause -> cannot_open file cause);
  let read path = In_channel.with_open_bin path In_channel.input_all in
  if In_channel.(with_open_bin plugin length) = 0L then
    cannot_open file (String.trim (read messages));
  action plugin

let link_file ~is_private file registry =
  let outcome =
    match link_plugin registry ~file ~is_private file with
    | Result.Error (No_plugin, _) when (not is_native) && is_compiled_file file ->
      with_compiled registry file (link_plugin registry ~file ~is_private)
    | outcome -> outcome
  in
  match (outcome, is_native) with
  | Ok start, _ -> start
  | Result.Error (Lacks_symbol, name), true -> cannot_open file ("undefined symbol: " ^ name)
  | Result.Error (Lacks_symbol, name), false ->
    refuse (Linking_error (file, Unavailable_primitive name))
  | Result.Error (No_plugin, _), false -> refuse (Not_a_bytecode_file file)
  | Result.Error (Cannot_open, cause), false when not (Sys.file_exists file) ->
    refuse (Cannot_open_dynamic_library (Sys_error (file ^ ": " ^ cause)))
  | Result.Error (_, cause), _ -> cannot_open file cause

(* The top level runs without the lock, since it may load plugins itself. *)
let load ~is_private file =
  let file = if Filename.is_implicit file then Filename.concat (Sys.getcwd ()) file else file in
  let start = with_registry (link_file ~is_private file) in
  try start ()
  with cause ->
    let backtrace = Printexc.get_raw_backtrace () in
    Printexc.raise_with_backtrace (Error (Library's_module_initializers_failed cause)) backtrace

let loadfile file = load ~is_private:false file
let loadfile_private file = load ~is_private:true file
