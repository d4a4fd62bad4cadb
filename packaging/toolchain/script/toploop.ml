(* What a script sees of the toplevel. Cria obeys a script's directives when it compiles it, so a
   directive that the script defines is recorded but never called. Dune defines some for each dune
   file that is written in OCaml. *)

type directive_fun =
  | Directive_none of (unit -> unit)
  | Directive_string of (string -> unit)
  | Directive_int of (int -> unit)
  | Directive_bool of (bool -> unit)

type directive_info = { section : string; doc : string }

let directive_table : (string, directive_fun) Hashtbl.t = Hashtbl.create 8
let add_directive name action (_ : directive_info) = Hashtbl.replace directive_table name action
let get_directive name = Hashtbl.find_opt directive_table name
