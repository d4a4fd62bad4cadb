open CamlinternalFormatBasics

exception Scan_failure of string

module Scanning = struct
  type file_name = string

  (* [ahead] is the code of the character that was read and not consumed, or -1. Those after it are
     in [block], from [pos] up to [stop]. Then [refill] gives a new [stop]: 0 at the end. *)
  type in_channel = {
    name : string;
    block : bytes;
    refill : bytes -> int;
    close : unit -> unit;
    token : Buffer.t;
    mutable pos : int;
    mutable stop : int;
    mutable ahead : int;
    mutable chars : int;
    mutable lines : int;
    mutable tokens : int;
  }

  type scanbuf = in_channel

  let make name block ~stop refill close =
    let token = Buffer.create 64 in
    { name; block; refill; close; token; pos = 0; stop;
      ahead = -1; chars = 0; lines = 0; tokens = 0 }

  let[@inline never] next_block source =
    let stop = source.refill source.block in
    source.pos <- 0;
    source.stop <- stop

  let read_ahead source =
    if source.pos >= source.stop then next_block source;
    source.pos < source.stop
    &&
    let c = Bytes.get source.block source.pos in
    source.pos <- source.pos + 1;
    source.ahead <- Char.code c;
    if c = '\n' then source.lines <- source.lines + 1;
    true

  (* Whether there is a next character; it is then in [ahead]. *)
  let[@inline] fill source = source.ahead >= 0 || read_ahead source

  let from_function read =
    let refill block =
      match read () with
      | c ->
          Bytes.set block 0 c;
          1
      | exception End_of_file -> 0
    in
    make "unnamed function" (Bytes.create 1) ~stop:0 refill ignore

  let from_string text =
    let block = Bytes.unsafe_of_string text in
    make "unnamed character string" block ~stop:(Bytes.length block) (fun _ -> 0) ignore

  let of_channel name ~at_end channel =
    let ended = ref false in
    let refill block =
      let count = if !ended then 0 else input channel block 0 (Bytes.length block) in
      if count = 0 && not !ended then begin
        ended := true;
        at_end channel
      end;
      count
    in
    make name (Bytes.create 1024) ~stop:0 refill (fun () -> close_in channel)

  let from_channel channel = of_channel "unnamed Stdlib input channel" ~at_end:ignore channel
  let stdin = of_channel "-" ~at_end:ignore stdin
  let open_in path = if path = "-" then stdin else of_channel path ~at_end:close_in (open_in path)
  let open_in_bin = open_in
  let from_file = open_in
  let from_file_bin = open_in
  let close_in source = source.close ()
  let end_of_input source = not (fill source)
  let beginning_of_input source = source.chars = 0 && source.ahead < 0
  let name_of_input source = source.name
end

open Scanning

type ('a, 'b, 'c, 'd) scanner = ('a, Scanning.in_channel, 'b, 'c, 'a -> 'd, 'd) format6 -> 'c

type ('a, 'b, 'c, 'd) scanner_opt =
  ('a, Scanning.in_channel, 'b, 'c, 'a -> 'd option, 'd) format6 -> 'c

external cast : 'a -> 'b = "%identity"

(* Characters *)

let fail message = raise (Scan_failure message)
let shown c = "'" ^ Char.escaped c ^ "'"
let mismatch wanted found = fail ("looking for " ^ shown wanted ^ ", found " ^ shown found)
let peek source = if fill source then Char.unsafe_chr source.ahead else raise End_of_file

let skip source =
  source.ahead <- -1;
  source.chars <- source.chars + 1

let expect source wanted =
  if peek source = wanted then skip source else mismatch wanted (peek source)

let is_blank c = c = ' ' || c = '\t' || c = '\n' || c = '\r'

let match_literal source = function
  | ' ' ->
      while fill source && is_blank (peek source) do
        skip source
      done
  | '\n' ->
      if peek source = '\r' then skip source;
      expect source '\n'
  | c -> expect source c

(* Tokens. A field is a source from which at most [room] more characters may be read. *)

type field = { source : in_channel; mutable room : int }

let sees field test = field.room > 0 && fill field.source && test (peek field.source)

let drop field =
  skip field.source;
  field.room <- field.room - 1

let keep_as field c =
  Buffer.add_char field.source.token c;
  drop field

let keep field = keep_as field (peek field.source)

let accept field choices =
  let found = sees field (String.contains choices) in
  if found then keep field;
  found

let keep_while field test =
  while sees field test do
    keep field
  done

let token { source; _ } =
  let text = Buffer.contents source.token in
  Buffer.clear source.token;
  source.tokens <- source.tokens + 1;
  text

let too_short what =
  fail ("scanning of " ^ what ^ " failed: the specified length was too short for token")

(* The next character of something that is not finished. *)
let demand field what =
  if field.room = 0 then too_short what;
  if fill field.source then peek field.source
  else fail ("scanning of " ^ what ^ " failed: premature end of file occurred before end of token")

(* Numbers *)

let digit_value = function
  | '0' .. '9' as c -> Char.code c - 48
  | ('a' .. 'f' | 'A' .. 'F') as c -> (Char.code c land 7) + 9
  | _ -> 16

let more_digits field base =
  while sees field (fun c -> c = '_' || digit_value c < base) do
    if peek field.source = '_' then drop field else keep field
  done

let digits field base =
  if field.room = 0 then too_short (if base = 10 then "decimal digits" else "digits");
  let first = peek field.source in
  if digit_value first >= base then begin
    let name =
      List.assoc base
        [ (2, "valid binary"); (8, "valid octal"); (10, "decimal"); (16, "valid hexadecimal") ]
    in
    fail ("character " ^ shown first ^ " is not a " ^ name ^ " digit")
  end;
  more_digits field base

let sign field = match peek field.source with '+' | '-' -> keep field | _ -> ()

let integer_token conv field =
  let letter = CamlinternalPrint.char_of_iconv conv in
  let based prefix base =
    digits field base;
    if prefix = "" then token field else prefix ^ token field
  in
  if letter = 'd' || letter = 'i' then sign field;
  match letter with
  | 'x' | 'X' -> based "0x" 16
  | 'o' -> based "0o" 8
  | 'u' -> based "0u" 10
  | 'i' when accept field "0" ->
      if accept field "xX" then digits field 16
      else if accept field "o" then digits field 8
      else if accept field "b" then digits field 2
      else more_digits field 10;
      token field
  | _ -> based "" 10

let exponent field letters =
  let found = accept field letters in
  if found then begin
    sign field;
    digits field 10
  end;
  found

(* Reads at most [precision] digits after a dot, and tells whether there was a dot. *)
let fraction field precision base =
  let found = accept field "." in
  if found then begin
    let part = { field with room = min field.room precision } in
    let allowed = part.room in
    if sees part (fun c -> digit_value c < base) then more_digits part base;
    field.room <- field.room - (allowed - part.room)
  end;
  found

let decimal_float precision field =
  sign field;
  more_digits field 10;
  ignore (fraction field precision 10);
  ignore (exponent field "eE")

let hexadecimal_body precision field =
  more_digits field 16;
  ignore (fraction field precision 16);
  ignore (exponent field "pP")

let hexadecimal_float precision field =
  let need found = if not found then fail "not a valid float in hexadecimal notation" in
  let spell =
    String.iter (fun c -> need (sees field (fun x -> Char.lowercase_ascii x = c)); keep field)
  in
  need (sees field (fun _ -> true));
  sign field;
  if accept field "nN" then spell "an"
  else if accept field "iI" then spell "nfinity"
  else begin
    spell "0x";
    hexadecimal_body precision field
  end

let literal_float precision field =
  let need found = if not found then fail "no dot or exponent part found in float token" in
  need (sees field (fun _ -> true));
  sign field;
  need (sees field (fun c -> digit_value c < 10));
  if accept field "0" && accept field "xX" then hexadecimal_body precision field
  else begin
    more_digits field 10;
    let has_dot = fraction field precision 10 in
    need (exponent field "eE" || has_dot)
  end

let float_token kind precision field =
  (match kind with
  | Float_F | Float_CF -> literal_float precision field
  | Float_h | Float_H -> hexadecimal_float precision field
  | Float_f | Float_e | Float_E | Float_g | Float_G -> decimal_float precision field);
  float_of_string (token field)

(* Words and literals *)

let word terminator field =
  (match terminator with
  | None -> keep_while field (fun c -> not (is_blank c))
  | Some stop ->
      keep_while field (( <> ) stop);
      if sees field (( = ) stop) then drop field);
  token field

let set_token set terminator field =
  keep_while field (fun c -> CamlinternalFormat.is_in_char_set set c && Some c <> terminator);
  (match terminator with Some stop when fill field.source -> expect field.source stop | _ -> ());
  token field

let boolean field =
  let first = peek field.source in
  if first <> 't' && first <> 'f' then
    fail ("the character " ^ shown first ^ " cannot start a boolean");
  let text = word None { field with room = (if first = 't' then 4 else 5) } in
  match bool_of_string_opt text with Some b -> b | None -> fail ("invalid boolean '" ^ text ^ "'")

let bad_escape c = fail ("illegal escape character " ^ shown c)

(* Leaves the last digit unconsumed. *)
let numeric_escape field base count =
  let digit i =
    if i > 0 then skip field.source;
    let c = if fill field.source then peek field.source else '\000' in
    if digit_value c < base then c else bad_escape c
  in
  let text = String.init count digit in
  match String.fold_left (fun code c -> (code * base) + digit_value c) 0 text with
  | code when code < 256 -> Char.chr code
  | _ -> fail ("bad character decimal encoding \\" ^ text)

let escape field =
  keep_as field
    (match demand field "a Char" with
    | 'n' -> '\n'
    | 't' -> '\t'
    | 'r' -> '\r'
    | 'b' -> '\b'
    | ('\\' | '\'' | '"' | ' ') as c -> c
    | '0' .. '9' -> numeric_escape field 10 3
    | 'x' ->
        skip field.source;
        numeric_escape field 16 2
    | c -> bad_escape c)

let char_literal field =
  expect field.source '\'';
  if demand field "a Char" <> '\\' then keep field
  else begin
    drop field;
    escape field
  end;
  ignore (demand field "a Char");
  expect field.source '\'';
  (token field).[0]

let string_literal field =
  let next () = demand field "a String" in
  let after_backslash () =
    let continues = next () = '\r' || next () = '\n' in
    if not continues then escape field
    else begin
      if next () = '\r' then drop field;
      if next () <> '\n' then Buffer.add_char field.source.token '\r'
      else begin
        drop field;
        while next () = ' ' do
          drop field
        done
      end
    end
  in
  expect field.source '"';
  field.room <- field.room - 1;
  while next () <> '"' do
    if next () <> '\\' then keep field
    else begin
      drop field;
      after_backslash ()
    end
  done;
  drop field;
  token field

(* Formats. The values read have types that only the format knows, so they are kept untyped. *)

let bad_conversion text = invalid_arg ("scanf: bad conversion \"%" ^ text ^ "\"")

let width_of : type x y. (x, y) padding -> int = function
  | No_padding -> max_int
  | Lit_padding (Left, _) -> bad_conversion "-"
  | Lit_padding (_, columns) -> columns
  | Arg_padding _ -> bad_conversion "*"

let precision_of : type x y. (x, y) precision -> int = function
  | No_precision -> max_int
  | Lit_precision count -> count
  | Arg_precision -> bad_conversion "*"

(* The character of an indication [@c] at the start of a format, and what is left to match. *)
let split_terminator :
    type a b c d e f. (a, b, c, d, e, f) fmt -> char option * (a, b, c, d, e, f) fmt = function
  | Formatting_lit (indication, next) ->
      let text = CamlinternalPrint.string_of_formatting_lit indication in
      (Some text.[1], String_literal (String.sub text 2 (String.length text - 2), next))
  | Formatting_gen (Open_box (Format (inner, _)), next) -> (Some '[', concat_fmt inner next)
  | Formatting_gen (Open_tag (Format (inner, _)), next) -> (Some '{', concat_fmt inner next)
  | fmt -> (None, fmt)

let read_format types field =
  let text = string_literal field in
  try CamlinternalFormat.format_of_string_fmtty text (erase_rel types)
  with Failure message -> fail message

let rec scan : type a b c d e f. in_channel -> Obj.t list -> (a, b, c, d, e, f) fmt -> Obj.t list =
 fun source readers fmt ->
  let yield v next = Obj.repr v :: scan source readers next in
  let within limit = { source; room = Option.value limit ~default:max_int } in
  let field width = { source; room = width_of width } in
  let integer conv width digits =
    ignore (precision_of digits);
    integer_token conv (field width)
  in
  let literal text next =
    String.iter (match_literal source) text;
    scan source readers next
  in
  match fmt with
  | End_of_format -> []
  | String_literal (text, next) -> literal text next
  | Char_literal (c, next) ->
      match_literal source c;
      scan source readers next
  | Formatting_lit (hint, next) -> literal (CamlinternalPrint.string_of_formatting_lit hint) next
  | Formatting_gen (Open_box (Format (inner, _)), next) -> literal "@[" (concat_fmt inner next)
  | Formatting_gen (Open_tag (Format (inner, _)), next) -> literal "@{" (concat_fmt inner next)
  | Flush next -> if fill source then fail "end of input not found" else scan source readers next
  | Scan_next_char next -> yield (peek source) next
  | Char next ->
      let one = within None in
      keep one;
      yield (token one).[0] next
  | Caml_char next -> yield (char_literal (within None)) next
  | Caml_string (width, next) -> yield (string_literal (field width)) next
  | Bool (width, next) -> yield (boolean (field width)) next
  | String (width, next) ->
      let terminator, next = split_terminator next in
      yield (word terminator (field width)) next
  | Scan_char_set (limit, set, (Formatting_lit _ as next)) ->
      let terminator, next = split_terminator next in
      yield (set_token set terminator (within limit)) next
  | Scan_char_set (limit, set, next) -> yield (set_token set None (within limit)) next
  | Int (conv, width, digits, next) -> yield (int_of_string (integer conv width digits)) next
  | Int32 (conv, width, digits, next) -> yield (Int32.of_string (integer conv width digits)) next
  | Int64 (conv, width, digits, next) -> yield (Int64.of_string (integer conv width digits)) next
  | Nativeint (conv, width, digits, next) ->
      yield (Nativeint.of_string (integer conv width digits)) next
  | Float ((_, kind), width, digits, next) ->
      yield (float_token kind (precision_of digits) (field width)) next
  | Scan_get_counter (Line_counter, next) -> yield source.lines next
  | Scan_get_counter (Char_counter, next) -> yield source.chars next
  | Scan_get_counter (Token_counter, next) -> yield source.tokens next
  | Reader next -> (
      match readers with
      | [] -> invalid_arg "scanf: missing reader"
      | reader :: others ->
          let v : Obj.t = Obj.obj reader source in
          v :: scan source others next)
  | Format_arg (limit, types, next) -> yield (read_format types (within limit)) next
  | Format_subst (limit, types, next) ->
      let (Format (inner, _) as format) = read_format types (within limit) in
      yield format (concat_fmt (cast inner) next)
  | Ignored_param (skipped, next) ->
      let (Param_format_EBB ordinary) =
        CamlinternalFormat.param_format_of_ignored_format skipped next
      in
      List.tl (scan source readers ordinary)
  | Alpha _ -> bad_conversion "a"
  | Theta _ -> bad_conversion "t"
  | Custom _ -> invalid_arg "scanf: bad conversion \"%?\" (custom converter)"

let rec with_readers : 'a. int -> Obj.t list -> (Obj.t list -> Obj.t) -> 'a =
 fun count taken continue ->
  if count = 0 then cast (continue (List.rev taken))
  else cast (fun reader -> (with_readers (count - 1) (reader :: taken) continue : Obj.t))

let run source (Format (fmt, text)) ~failed ~succeeded =
  let scan_for readers receiver =
    Buffer.clear source.token;
    match scan source readers fmt with
    | values -> succeeded (List.fold_left (fun f v -> Obj.obj f v) receiver values)
    | exception ((Scan_failure _ | Failure _ | End_of_file) as exn) -> failed source exn
    | exception Invalid_argument problem ->
        invalid_arg (problem ^ " in format \"" ^ String.escaped text ^ "\"")
  in
  let types = CamlinternalFormatParser.types_of (cast fmt) in
  let count = CamlinternalPrint.count_readers types in
  with_readers count [] (fun readers -> Obj.repr (scan_for readers))

let report source = function
  | Scan_failure problem | Failure problem ->
      fail ("scanf: bad input at char number " ^ string_of_int source.chars ^ ": " ^ problem)
  | exn -> raise exn

let kscanf source (failed : in_channel -> exn -> 'd) : ('a, 'b, 'c, 'd) scanner =
 fun format -> run source format ~failed ~succeeded:Obj.obj
let bscanf_opt source format = run source format ~failed:(fun _ _ -> None) ~succeeded:Option.some
let bscanf source format = kscanf source report format
let ksscanf text failed format = kscanf (from_string text) failed format
let sscanf text format = bscanf (from_string text) format
let sscanf_opt text format = bscanf_opt (from_string text) format
let scanf format = bscanf stdin format
let scanf_opt format = bscanf_opt stdin format

let format_from_string text model =
  try CamlinternalFormat.format_of_string_format text model with Failure message -> fail message

let bscanf_format source model receiver =
  Buffer.clear source.token;
  receiver (format_from_string (string_literal { source; room = max_int }) model)

let sscanf_format text model receiver = bscanf_format (from_string text) model receiver
let unescaped text = sscanf ("\"" ^ text ^ "\"") "%S%!" (fun plain -> plain)
