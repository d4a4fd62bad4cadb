type position = {
  pos_fname : string;
  pos_lnum : int;
  pos_bol : int;
  pos_cnum : int;
}

type lexbuf = {
  refill_buff : lexbuf -> unit;
  mutable lex_buffer : bytes;
  mutable lex_buffer_len : int;
  mutable lex_abs_pos : int;
  mutable lex_start_pos : int;
  mutable lex_curr_pos : int;
  mutable lex_last_pos : int;
  mutable lex_last_action : int;
  mutable lex_eof_reached : bool;
  mutable lex_mem : int array;
  mutable lex_start_p : position;
  mutable lex_curr_p : position;
}

type lex_tables = {
  lex_base : string;
  lex_backtrk : string;
  lex_default : string;
  lex_trans : string;
  lex_check : string;
  lex_base_code : string;
  lex_backtrk_code : string;
  lex_default_code : string;
  lex_trans_code : string;
  lex_check_code : string;
  lex_code : string;
}

let dummy_pos = { pos_fname = ""; pos_lnum = 0; pos_bol = 0; pos_cnum = -1 }
let first_pos = { dummy_pos with pos_lnum = 1; pos_cnum = 0 }
let with_positions lexbuf = lexbuf.lex_curr_p != dummy_pos

(* The engine *)

external run : lex_tables -> int -> lexbuf -> int = "caml_lex_engine"
external run_recording : lex_tables -> int -> lexbuf -> int = "caml_new_lex_engine"

let[@inline] note_positions lexbuf action =
  if action >= 0 && with_positions lexbuf then begin
    let before = lexbuf.lex_curr_p in
    lexbuf.lex_start_p <- before;
    lexbuf.lex_curr_p <- { before with pos_cnum = lexbuf.lex_abs_pos + lexbuf.lex_curr_pos }
  end;
  action

let engine tables state lexbuf = note_positions lexbuf (run tables state lexbuf)
let new_engine tables state lexbuf = note_positions lexbuf (run_recording tables state lexbuf)

(* Inputs *)

(* Drops what lies before the current lexeme, and grows the buffer if that is not enough. *)
let make_room lexbuf extra =
  let dropped = lexbuf.lex_start_pos and old = lexbuf.lex_buffer in
  let kept = lexbuf.lex_buffer_len - dropped in
  if kept + extra > Bytes.length old then begin
    if kept + extra > Sys.max_string_length then failwith "Lexing.lex_refill: cannot grow buffer";
    lexbuf.lex_buffer <- Bytes.create (min (2 * Bytes.length old) Sys.max_string_length)
  end;
  Bytes.blit old dropped lexbuf.lex_buffer 0 kept;
  lexbuf.lex_buffer_len <- kept;
  lexbuf.lex_start_pos <- 0;
  lexbuf.lex_curr_pos <- lexbuf.lex_curr_pos - dropped;
  lexbuf.lex_last_pos <- lexbuf.lex_last_pos - dropped;
  lexbuf.lex_abs_pos <- lexbuf.lex_abs_pos + dropped;
  Array.map_inplace (fun pos -> if pos < 0 then pos else pos - dropped) lexbuf.lex_mem

let refill read block lexbuf =
  match read block (Bytes.length block) with
  | count when count <= 0 -> lexbuf.lex_eof_reached <- true
  | count ->
      if lexbuf.lex_buffer_len + count > Bytes.length lexbuf.lex_buffer then make_room lexbuf count;
      Bytes.blit block 0 lexbuf.lex_buffer lexbuf.lex_buffer_len count;
      lexbuf.lex_buffer_len <- lexbuf.lex_buffer_len + count

let make with_positions refill_buff lex_buffer ~complete =
  let origin = if with_positions then first_pos else dummy_pos in
  {
    refill_buff;
    lex_buffer;
    lex_buffer_len = (if complete then Bytes.length lex_buffer else 0);
    lex_eof_reached = complete;
    lex_start_p = origin;
    lex_curr_p = origin;
    lex_mem = [||];
    lex_abs_pos = 0;
    lex_start_pos = 0;
    lex_curr_pos = 0;
    lex_last_pos = 0;
    lex_last_action = 0;
  }

let from_function ?(with_positions = true) read =
  make with_positions (refill read (Bytes.create 512)) (Bytes.create 1024) ~complete:false

let from_channel ?with_positions channel =
  from_function ?with_positions (fun block count -> input channel block 0 count)

let from_string ?(with_positions = true) text =
  let no_more lexbuf = lexbuf.lex_eof_reached <- true in
  make with_positions no_more (Bytes.of_string text) ~complete:true

let set_filename lexbuf pos_fname = lexbuf.lex_curr_p <- { lexbuf.lex_curr_p with pos_fname }

let set_position lexbuf position =
  lexbuf.lex_abs_pos <- position.pos_cnum;
  lexbuf.lex_curr_p <- { position with pos_fname = lexbuf.lex_curr_p.pos_fname }

let flush_input lexbuf =
  if with_positions lexbuf then
    lexbuf.lex_curr_p <- { first_pos with pos_fname = lexbuf.lex_curr_p.pos_fname };
  lexbuf.lex_buffer_len <- 0;
  lexbuf.lex_abs_pos <- 0;
  lexbuf.lex_curr_pos <- 0

(* In actions *)

let sub_lexeme lexbuf start stop = Bytes.sub_string lexbuf.lex_buffer start (stop - start)
let sub_lexeme_char lexbuf i = Bytes.get lexbuf.lex_buffer i

let sub_lexeme_opt lexbuf start stop =
  if start < 0 then None else Some (sub_lexeme lexbuf start stop)

let sub_lexeme_char_opt lexbuf i = if i < 0 then None else Some (sub_lexeme_char lexbuf i)
let lexeme lexbuf = sub_lexeme lexbuf lexbuf.lex_start_pos lexbuf.lex_curr_pos
let lexeme_char lexbuf i = sub_lexeme_char lexbuf (lexbuf.lex_start_pos + i)
let lexeme_start_p lexbuf = lexbuf.lex_start_p
let lexeme_end_p lexbuf = lexbuf.lex_curr_p
let lexeme_start lexbuf = (lexeme_start_p lexbuf).pos_cnum
let lexeme_end lexbuf = (lexeme_end_p lexbuf).pos_cnum

let new_line lexbuf =
  let here = lexbuf.lex_curr_p in
  if with_positions lexbuf then
    lexbuf.lex_curr_p <- { here with pos_bol = here.pos_cnum; pos_lnum = here.pos_lnum + 1 }
