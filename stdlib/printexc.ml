type t = exn = ..

type location = {
  filename : string;
  line_number : int;
  start_char : int;
  end_char : int;
  end_line : int;
  end_col : int;
}

type raw_backtrace_entry = private int
type raw_backtrace = raw_backtrace_entry array
type raw_backtrace_slot

(* The runtime builds these. Columns count from the start of their line; [end_offset] counts from
   the start of the first line. *)
type backtrace_slot =
  | Known_location of {
      is_raise : bool;
      filename : string;
      start_lnum : int;
      start_char : int;
      end_offset : int;
      end_lnum : int;
      end_char : int;
      is_inline : bool;
      defname : string;
    }
  | Unknown_location of { is_raise : bool }
[@@warning "-unused-constructor"]

external raise_with_backtrace : exn -> raw_backtrace -> 'a = "%raise_with_backtrace"
external get_callstack : int -> raw_backtrace = "caml_get_current_callstack"
external get_raw_backtrace : unit -> raw_backtrace = "caml_get_exception_raw_backtrace"
external record_backtrace : bool -> unit = "caml_record_backtrace"
external backtrace_status : unit -> bool = "caml_backtrace_status"
external convert : raw_backtrace -> backtrace_slot array = "caml_convert_raw_backtrace"
external raw_backtrace_length : raw_backtrace -> int = "%array_length"
external compare_and_set : 'a ref -> 'a -> 'a -> bool = "%atomic_cas"
external register : string -> 'a -> unit = "caml_register_named_value"

external get_raw_backtrace_slot : raw_backtrace -> int -> raw_backtrace_slot
  = "caml_raw_backtrace_slot"

external convert_raw_backtrace_slot : raw_backtrace_slot -> backtrace_slot
  = "caml_convert_raw_backtrace_slot"

external get_raw_backtrace_next_slot : raw_backtrace_slot -> raw_backtrace_slot option
  = "caml_raw_backtrace_next_slot"

(* Exceptions as text *)

let printers : (exn -> string option) list ref = ref []

let rec register_printer printer =
  let earlier = !printers in
  if not (compare_and_set printers earlier (printer :: earlier)) then register_printer printer

let rec first_answer exn = function
  | [] -> None
  | printer :: earlier -> (
      match printer exn with
      | Some _ as answer -> answer
      | None | (exception _) -> first_answer exn earlier)

let use_printers exn = first_answer exn !printers

let show_argument v =
  if Obj.is_int v then string_of_int (Obj.obj v)
  else if Obj.tag v = Obj.string_tag then "\"" ^ String.escaped (Obj.obj v) ^ "\""
  else if Obj.tag v = Obj.double_tag then string_of_float (Obj.obj v)
  else "_"

let string_of_extension_constructor v =
  let name constructor : string = Obj.obj (Obj.field constructor 0) in
  let rec arguments i =
    show_argument (Obj.field v i) ^ if i + 1 < Obj.size v then ", " ^ arguments (i + 1) else ")"
  in
  if Obj.tag v <> 0 then name v
  else if Obj.size v = 1 then name (Obj.field v 0)
  else name (Obj.field v 0) ^ "(" ^ arguments 1

let located (file, line, column) width problem =
  let place = string_of_int column ^ "-" ^ string_of_int (column + width) in
  "File \"" ^ file ^ "\", line " ^ string_of_int line ^ ", characters " ^ place ^ ": " ^ problem

let to_string_default = function
  | Match_failure place -> located place 5 "Pattern matching failed"
  | Assert_failure place -> located place 6 "Assertion failed"
  | Undefined_recursive_module place -> located place 6 "Undefined recursive module"
  | Out_of_memory -> "Out of memory"
  | Stack_overflow -> "Stack overflow"
  | exn -> string_of_extension_constructor (Obj.repr exn)

let to_string exn = match use_printers exn with Some text -> text | None -> to_string_default exn
let constructor_of (exn : exn) = Obj.Extension_constructor.of_val exn
let exn_slot_id exn = Obj.Extension_constructor.id (constructor_of exn)
let exn_slot_name exn = Obj.Extension_constructor.name (constructor_of exn)

let report_uncaught f x otherwise =
  try f x
  with exn ->
    flush stdout;
    prerr_endline ("Uncaught exception: " ^ to_string exn);
    otherwise exn

let print f x = report_uncaught f x raise
let catch f x = report_uncaught f x (fun _ -> exit 2)

(* Backtraces *)

module Slot = struct
  type t = backtrace_slot

  let is_raise = function Known_location { is_raise; _ } | Unknown_location { is_raise } -> is_raise
  let is_inline = function Known_location slot -> slot.is_inline | Unknown_location _ -> false
  let name = function Known_location slot when slot.defname <> "" -> Some slot.defname | _ -> None

  let location = function
    | Known_location { filename; start_lnum; start_char; end_offset; end_lnum; end_char; _ } ->
        let line_number = start_lnum and end_line = end_lnum and end_col = end_char in
        Some { filename; line_number; start_char; end_char = end_offset; end_line; end_col }
    | Unknown_location _ -> None

  let format position slot =
    let verb =
      match (position, is_raise slot) with
      | 0, true -> "Raised at "
      | 0, false -> "Raised by primitive operation at "
      | _, true -> "Re-raised at "
      | _, false -> "Called from "
    in
    let range first last = string_of_int first ^ "-" ^ string_of_int last in
    match slot with
    | Unknown_location { is_raise = true } -> None (* a re-raise that the compiler added *)
    | Unknown_location _ -> Some (verb ^ "unknown location")
    | Known_location at ->
        let file = " in file \"" ^ at.filename ^ if at.is_inline then "\" (inlined)" else "\"" in
        let lines =
          if at.end_lnum = at.start_lnum then ", line " ^ string_of_int at.start_lnum
          else ", lines " ^ range at.start_lnum at.end_lnum
        in
        Some (verb ^ at.defname ^ file ^ lines ^ ", characters " ^ range at.start_char at.end_char)
end

let raw_backtrace_entries backtrace = backtrace
let try_convert backtrace = try Some (convert backtrace) with Failure _ -> None

let backtrace_slots backtrace =
  let is_known = function Known_location _ -> true | Unknown_location _ -> false in
  match try_convert backtrace with
  | Some slots when Array.exists is_known slots -> Some slots
  | _ -> None

let backtrace_slots_of_raw_entry entry = backtrace_slots [| entry |]

let raw_backtrace_to_string backtrace =
  match try_convert backtrace with
  | None -> "(Program not linked with -g, cannot print stack backtrace)\n"
  | Some slots ->
      let line i slot = match Slot.format i slot with Some text -> text ^ "\n" | None -> "" in
      String.concat "" (Array.to_list (Array.mapi line slots))

let print_raw_backtrace channel backtrace =
  output_string channel (raw_backtrace_to_string backtrace)

let print_backtrace channel = print_raw_backtrace channel (get_raw_backtrace ())
let get_backtrace () = raw_backtrace_to_string (get_raw_backtrace ())

(* Uncaught exceptions *)

let report heading exn backtrace =
  prerr_string (heading ^ ": exception " ^ to_string exn ^ "\n");
  print_raw_backtrace stderr backtrace;
  flush stderr

let default_uncaught_exception_handler exn backtrace = report "Fatal error" exn backtrace
let uncaught_handler = ref default_uncaught_exception_handler
let set_uncaught_exception_handler handler = uncaught_handler := handler

let run_uncaught_handler exn =
  let backtrace = get_raw_backtrace () in
  (try do_at_exit () with _ -> ());
  try !uncaught_handler exn backtrace
  with second ->
    let second_backtrace = get_raw_backtrace () in
    default_uncaught_exception_handler exn backtrace;
    report "Fatal error in uncaught exception handler" second second_backtrace

(* The runtime calls this, and then ends the process. Nothing may escape. *)
let handle_uncaught_exception exn (_under_debugger : bool) =
  try run_uncaught_handler exn with
  | Out_of_memory -> (
      try prerr_endline "Fatal error: out of memory in uncaught exception handler" with _ -> ())
  | _ -> ()

let () = register "Printexc.handle_uncaught_exception" handle_uncaught_exception
