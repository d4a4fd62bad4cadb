(* ocamllex reads its input with a lexer that ocamllex makes. This one, written by hand, stands in
   for it in a first ocamllex, whose only task is to make the real one. So it knows no more of the
   syntax than that lexer's source uses. *)

exception Lexical_error of string * string * int * int

let line_num = ref 1
let line_start_pos = ref 0

let file = Sys.argv.(Array.length Sys.argv - 1)
let text = In_channel.with_open_bin file In_channel.input_all
let at = ref 0
let peek distance = if !at + distance < String.length text then text.[!at + distance] else '\000'

let next () =
  if !at >= String.length text then raise (Lexical_error ("unexpected end", file, !line_num, 0));
  let c = peek 0 in
  incr at;
  if c = '\n' then (
    incr line_num;
    line_start_pos := !at);
  c

let take count = String.init count (fun _ -> next ())

let is_in_word = function 'a' .. 'z' | 'A' .. 'Z' | '0' .. '9' | '_' | '\'' -> true | _ -> false

let word () =
  let rec length n = if is_in_word (peek n) then length (n + 1) else n in
  take (length 0)

(* One character of a literal, which may be an escape. *)
let character () =
  match next () with
  | '\\' -> (
      match peek 0 with
      | '0' .. '9' -> Char.chr (int_of_string (take 3))
      | 'x' -> Char.chr (int_of_string ("0" ^ take 3))
      | _ -> (
          match next () with 'n' -> '\n' | 't' -> '\t' | 'r' -> '\r' | 'b' -> '\b' | c -> c))
  | c -> c

let quoted_character () =
  ignore (next ());
  let c = character () in
  ignore (next ());
  c

let quoted_string () =
  let contents = Buffer.create 16 in
  ignore (next ());
  while peek 0 <> '"' do
    Buffer.add_char contents (character ())
  done;
  ignore (next ());
  Buffer.contents contents

let at_comment () = peek 0 = '(' && peek 1 = '*'

(* Passes over OCaml code, up to the text that closes it. *)
let rec skip_to closing =
  if String.init (String.length closing) peek <> closing then (
    (match peek 0 with
    | '"' -> ignore (quoted_string ())
    | '\'' when peek 1 = '\\' || peek 2 = '\'' -> ignore (quoted_character ())
    | '{' when closing = "}" -> skip_between "{" "}"
    | _ when at_comment () -> skip_between "(*" "*)"
    | 'a' .. 'z' | 'A' .. 'Z' | '_' -> ignore (word ())
    | _ -> ignore (next ()));
    skip_to closing)

and skip_between opening closing =
  ignore (take (String.length opening));
  skip_to closing;
  ignore (take (String.length closing))

let action () =
  let start_pos = !at + 1 and start_line = !line_num in
  let start_col = start_pos - !line_start_pos in
  skip_between "{" "}";
  Syntax.{ loc_file = file; start_pos; end_pos = !at - 1; start_line; start_col }

let spellings =
  Parser.
    [
      ("rule", Trule); ("parse", Tparse); ("and", Tand); ("let", Tlet); ("as", Tas); ("eof", Teof);
      ("_", Tunderscore); ("=", Tequal); ("|", Tor); ("[", Tlbracket); ("]", Trbracket);
      ("(", Tlparen); (")", Trparen); ("*", Tstar); ("?", Tmaybe); ("+", Tplus); ("^", Tcaret);
      ("-", Tdash); ("#", Thash);
    ]

let rec skip_blanks () =
  if at_comment () then (
    skip_between "(*" "*)";
    skip_blanks ())
  else if String.contains " \t\r\n" (peek 0) then (
    ignore (next ());
    skip_blanks ())

let token () : Parser.token =
  match peek 0 with
  | '\000' -> Tend
  | '{' -> Taction (action ())
  | '"' -> Tstring (quoted_string ())
  | '\'' -> Tchar (Char.code (quoted_character ()))
  | c ->
      let spelling = if is_in_word c then word () else take 1 in
      Option.value (List.assoc_opt spelling spellings) ~default:(Parser.Tident spelling)

let position () =
  Lexing.{ pos_fname = file; pos_lnum = !line_num; pos_bol = !line_start_pos; pos_cnum = !at }

(* The buffer only carries positions to the parser. *)
let main (buffer : Lexing.lexbuf) =
  skip_blanks ();
  buffer.lex_start_p <- position ();
  let found = token () in
  buffer.lex_curr_p <- position ();
  found
