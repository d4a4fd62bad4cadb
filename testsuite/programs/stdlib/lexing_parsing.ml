(* The lexer and parser engines, on the tables that ocamllex and ocamlyacc give for sums and
   products. *)

type token = N of int | PLUS | MUL | L | R | SEMI | EOF

(* 16-bit numbers, where "7x10" is ten sevens. *)
let table text =
  let bytes = Buffer.create 600 in
  let add run =
    let number, count = Scanf.sscanf (run ^ "x1") "%dx%d" (fun number count -> (number, count)) in
    for _ = 1 to count do Buffer.add_int16_le bytes number done
  in
  List.iter add (String.split_on_char ' ' text);
  Buffer.contents bytes

let automaton : Lexing.lex_tables =
  {
    lex_base = table "0 -9 -8 -7 -6 -5 -4 12 -2 1 22 32";
    lex_backtrk = table "-1x7 2 -1 0 -1 2";
    lex_default = table "-1 0x6 -1 0 -1x3";
    lex_trans = table "0x10 8 0x21 9x2 0x6 4 3 5 6 0x4 7x10 10 2 7x10 11x20 0x166 1 0x32";
    lex_check = table "-1x10 0 -1x21 0 9 -1x6 0x4 -1x4 0x10 7 0 7x10 10x10 11x10 -1x166 0 \
         -1x32";
    lex_base_code = table "0x7 12 0x2 22 32";
    lex_backtrk_code = table "0x7 4 0x3 15";
    lex_default_code = table "0x12";
    lex_trans_code = table "0x48 1x10 9 0 1x10 12x20 0x199";
    lex_check_code = table "-1x48 0x10 7 -1 7x10 10x10 11x10 -1x199";
    lex_code = "\255\003\255\255\002\255\000\003\255\004\255\255\005\255\255\002\004\001\005\000\003\255";
  }

(* The rules: spaces, a newline, (digits as whole) ('.' (digits as fraction))?, then the signs. *)
let rec token (lexbuf : Lexing.lexbuf) =
  lexbuf.lex_mem <- Array.make 6 (-1);
  resume lexbuf 0

and resume lexbuf state =
  match Lexing.new_engine automaton state lexbuf with
  | 0 -> token lexbuf
  | 1 -> Lexing.new_line lexbuf; token lexbuf
  | 2 ->
      let whole = Lexing.sub_lexeme lexbuf lexbuf.lex_start_pos lexbuf.lex_mem.(0) in
      let fraction = Lexing.sub_lexeme_opt lexbuf lexbuf.lex_mem.(2) lexbuf.lex_mem.(1) in
      N (int_of_string (whole ^ Option.value fraction ~default:""))
  | action when action > 0 -> [| PLUS; MUL; L; R; SEMI; EOF |].(action - 3)
  | state -> lexbuf.refill_buff lexbuf; resume lexbuf state

let actions =
  let open Parsing in
  let rule action env = Obj.repr (action env) and constant v _ = Obj.repr v in
  [|
    constant ();
    (* main: items EOF *) rule (fun env -> peek_val env 1);
    (* items: *) constant [];
    (* items: items item *) rule (fun env -> peek_val env 0 :: peek_val env 1);
    (* sign: *) constant 0;
    (* sign: PLUS *) constant 1;
    (* item: sign e SEMI *)
    rule (fun env -> Printf.sprintf "%d@%d-%d" (peek_val env 1) (symbol_start ()) (symbol_end ()));
    (* item: error SEMI *) rule (fun _ -> Printf.sprintf "error-%d" (rhs_end 2));
    (* e: N *) rule (fun env -> match peek_val env 0 with 7 -> raise Parse_error | n -> n);
    (* e: e PLUS e *) rule (fun env -> peek_val env 2 + peek_val env 0);
    (* e: e MUL e *) rule (fun env -> peek_val env 2 * peek_val env 0);
    (* e: L e R *) rule (fun env -> peek_val env 1);
    (* e: L error R *) constant 0;
    (fun env -> raise (YYexit (peek_val env 0)));
  |]

let grammar : Parsing.parse_tables =
  {
    actions;
    transl_const = [| 258; 259; 260; 261; 262; 0; 0 |];
    transl_block = [| 257; 0 |];
    tablesize = 259;
    error_function = Printf.printf "(%s) ";
    names_const = "";
    names_block = "";
    lhs = table "-1 1 2x2 4x2 3x2 5x5 0";
    len = table "2x2 0 2 0 1 3 2 1 3x4 2";
    defred = table "0 2 0 13 0x2 5 1 3 0 7 8 0x6 6 12 11 0 10";
    dgoto = table "2 3 4 8 9 13";
    sindex = table "9 0x3 1 -242 0x3 -241 0x2 -254 -251 -238 -244 -241x2 0x3 -237 0";
    rindex = table "0x4 -239 0x16 -249 0";
    gindex = table "0x5 -12";
    table = table "15 7 14 11 21 22 12 16 17 9 1 18 9x2 16 17 11 20 4 12 10 4 17 19 0x233 \
         5 0 6";
    check = table "12 0 256 257 16 17 260 258 259 258 1 262 261 262 258 259 257 261 257 \
         260 262 260 259 261 -1x233 256 -1 258";
  }

(* The text comes three bytes at a time, so lexemes span refills. *)
let parse text =
  let pos = ref 0 in
  let read block _ =
    let count = min 3 (String.length text - !pos) in
    String.blit text !pos block 0 count;
    pos := !pos + count;
    count
  in
  let lexbuf = Lexing.from_function read in
  (match Parsing.yyparse grammar 1 token lexbuf with
  | items -> print_string (String.concat " " (List.rev items))
  | exception exn -> print_string (Printexc.to_string exn));
  Printf.printf ", line %d\n" lexbuf.lex_curr_p.pos_lnum

let () =
  List.iter parse
    [
      ""; "1+2*3;\n +(1+2)*3.25;"; "1 2; 3;"; "(+ +)+4; 5;"; "7; 7+1; 8;"; "1+"; "1.;"; "; ; 1;";
      String.make 1020 ' ' ^ "123.456;" ^ String.make 3000 '0' ^ ".5;";
    ]
