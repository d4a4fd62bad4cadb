exception Parse_error
exception YYexit of Obj.t

(* The stack is a list of frames, whose bottom one stands for the start of the input. *)
type frame = { state : int; value : Obj.t; start : Lexing.position; stop : Lexing.position }

(* What an action sees: the stack, with the [length] symbols of its rule on top. *)
type parser_env = { mutable frames : frame list; mutable length : int }

type parse_tables = {
  actions : (parser_env -> Obj.t) array;
  transl_const : int array;
  transl_block : int array;
  lhs : string;
  len : string;
  defred : string;
  dgoto : string;
  sindex : string;
  rindex : string;
  gindex : string;
  tablesize : int;
  table : string;
  check : string;
  error_function : string -> unit;
  names_const : string;
  names_block : string;
}

(* [symbol] is the number of the next token, or -1 if it is not read yet. [recovering] counts down
   the shifts after an error, during which another is not reported. *)
type parser = {
  tables : parse_tables;
  read : unit -> Obj.t;
  lexbuf : Lexing.lexbuf;
  mutable symbol : int;
  mutable ahead : frame;
  mutable recovering : int;
}

let nothing = Obj.repr ()
let env = { frames = []; length = 0 }
let failed_at = ref (fun (_ : Obj.t) -> false)
let tracing = ref false
let error_symbol = 256
let entry table i = String.get_int16_le table (2 * i)

let trace state before n =
  if !tracing then prerr_endline ("State " ^ string_of_int state ^ before ^ string_of_int n)

let note text state = if !tracing then prerr_endline (text ^ state ())

let trace_token tables state token =
  let nth names i = List.nth (String.split_on_char '\000' names) i in
  let argument v =
    if Obj.is_int v then string_of_int (Obj.obj v)
    else if Obj.tag v = Obj.string_tag then Obj.obj v
    else if Obj.tag v = Obj.double_tag then string_of_float (Obj.obj v)
    else "_"
  in
  let name =
    if Obj.is_int token then nth tables.names_const (Obj.obj token)
    else nth tables.names_block (Obj.tag token) ^ "(" ^ argument (Obj.field token 0) ^ ")"
  in
  prerr_endline ("State " ^ string_of_int state ^ ": read token " ^ name)

(* The cell for [key] in a sparse row, or -1. *)
let lookup tables rows row key =
  let base = entry rows row in
  let i = base + key in
  if base <> 0 && i >= 0 && i <= tables.tablesize && entry tables.check i = key then
    entry tables.table i
  else -1

let symbol_of tables token =
  if Obj.is_int token then tables.transl_const.(Obj.obj token)
  else tables.transl_block.(Obj.tag token)

let read_token p state =
  let token = p.read () in
  let value = if Obj.is_int token then nothing else Obj.field token 0 in
  if !tracing then trace_token p.tables state token;
  p.symbol <- symbol_of p.tables token;
  p.ahead <- { state; value; start = p.lexbuf.lex_start_p; stop = p.lexbuf.lex_curr_p }

let rec step p frames =
  let { state; _ } = List.hd frames and tables = p.tables in
  let rule = entry tables.defred state in
  if rule <> 0 then reduce p frames rule
  else begin
    if p.symbol < 0 then read_token p state;
    match lookup tables tables.sindex state p.symbol with
    | -1 -> (
        match lookup tables tables.rindex state p.symbol with
        | -1 ->
            if p.recovering = 0 then tables.error_function "syntax error";
            recover p frames ~from:state
        | rule -> reduce p frames rule)
    | target ->
        p.symbol <- -1;
        p.recovering <- max 0 (p.recovering - 1);
        shift p frames ~from:state target
  end

and shift p frames ~from state =
  trace from ": shift to state " state;
  step p ({ p.ahead with state } :: frames)

and reduce p frames rule =
  let tables = p.tables and last = List.hd frames in
  let length = entry tables.len rule and produced = entry tables.lhs rule in
  trace last.state ": reduce by rule " rule;
  env.frames <- frames;
  env.length <- length;
  let from_first = List.drop (max 0 (length - 1)) frames in
  let below = if length = 0 then frames else List.tl from_first in
  let start = if length = 0 then last.stop else (List.hd from_first).start in
  let state =
    match lookup tables tables.gindex produced (List.hd below).state with
    | -1 -> entry tables.dgoto produced
    | state -> state
  in
  match tables.actions.(rule) env with
  | value -> step p ({ state; value; start; stop = last.stop } :: below)
  | exception Parse_error -> recover p from_first ~from:state

and recover p frames ~from =
  if p.recovering < 3 then begin
    p.recovering <- 3;
    unwind p frames ~from
  end
  else begin
    if p.symbol = 0 then raise Parse_error;
    note "Discarding last token read" (fun () -> "");
    p.symbol <- -1;
    step p frames
  end

(* Pops states until one can shift the error token. *)
and unwind p frames ~from =
  let { state; _ } = List.hd frames in
  let shown () = string_of_int state in
  match (lookup p.tables p.tables.sindex state error_symbol, frames) with
  | -1, _ :: (_ :: _ :: _ as below) ->
      note "Discarding state " shown;
      unwind p below ~from
  | -1, _ ->
      note "Discarding state " shown;
      note "No more states to discard" (fun () -> "");
      raise Parse_error
  | target, _ ->
      note "Recovering in state " shown;
      shift p frames ~from target

(* An action may run another parser, so the outer one's view is put back at the end. *)
let yyparse tables entry_symbol lexer (lexbuf : Lexing.lexbuf) =
  let { frames; length } = env in
  let bottom =
    { state = 0; value = nothing; start = lexbuf.lex_curr_p; stop = lexbuf.lex_curr_p }
  in
  let read () = Obj.repr (lexer lexbuf) in
  let p = { tables; read; lexbuf; symbol = entry_symbol; ahead = bottom; recovering = 0 } in
  try step p [ bottom ]
  with exn -> (
    env.frames <- frames;
    env.length <- length;
    match exn with
    | YYexit value -> Obj.obj value
    | _ ->
        (failed_at := fun token -> symbol_of tables token = p.symbol);
        raise exn)

let from_top depth = List.nth env.frames depth
let peek_val env depth = Obj.obj (List.nth env.frames depth).value
let rhs_start_pos n = (from_top (env.length - n)).start
let rhs_end_pos n = (from_top (env.length - n)).stop
let symbol_end_pos () = match env.frames with last :: _ -> last.stop | [] -> Lexing.dummy_pos

(* Leading symbols that matched no text do not count. *)
let symbol_start_pos () =
  let rec from n =
    if n > env.length then symbol_end_pos ()
    else if rhs_start_pos n = rhs_end_pos n then from (n + 1)
    else rhs_start_pos n
  in
  from 1

let symbol_start () = (symbol_start_pos ()).pos_cnum
let symbol_end () = (symbol_end_pos ()).pos_cnum
let rhs_start n = (rhs_start_pos n).pos_cnum
let rhs_end n = (rhs_end_pos n).pos_cnum
let is_current_lookahead token = !failed_at (Obj.repr token)
let clear_parser () = failed_at := fun _ -> false
let parse_error (_ : string) = ()

let set_trace enabled =
  let before = !tracing in
  tracing := enabled;
  before
