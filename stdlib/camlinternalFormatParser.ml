open CamlinternalFormatBasics

type loose = (unit, unit, unit, unit, unit, unit) fmt
type loose_types = (unit, unit, unit, unit, unit, unit) fmtty

external cast : 'a -> 'b = "%identity"

let add_char set c =
  let byte = Char.code c / 8 in
  Bytes.set_uint8 set byte (Bytes.get_uint8 set byte lor (1 lsl (Char.code c mod 8)))

let complement set = String.map (fun bits -> Char.chr (255 - Char.code bits)) set

let float_letters =
  [
    ('f', Float_f); ('e', Float_e); ('E', Float_E); ('g', Float_g); ('G', Float_G);
    ('h', Float_h); ('H', Float_H); ('F', Float_F); ('F', Float_CF);
  ]

(* Types *)

let star_width : type x y. (x, y) padding -> loose_types -> loose_types =
 fun width types -> match width with Arg_padding _ -> cast (Int_ty types) | _ -> types

let star_digits : type x y. (x, y) precision -> loose_types -> loose_types =
 fun digits types -> match digits with Arg_precision -> cast (Int_ty types) | _ -> types

let rec any_types : type a x y. (a, x, y) custom_arity -> loose_types -> loose_types =
 fun arity types ->
  match arity with Custom_zero -> types | Custom_succ fewer -> cast (Any_ty (any_types fewer types))

let rec types_of : type a b c d e f. (a, b, c, d, e, f) fmt -> loose_types =
 fun fmt ->
  let field width digits types = star_width width (star_digits digits (cast types)) in
  match fmt with
  | End_of_format -> End_of_fmtty
  | String_literal (_, next) -> types_of next
  | Char_literal (_, next) -> types_of next
  | Formatting_lit (_, next) -> types_of next
  | Flush next -> types_of next
  | Char next -> cast (Char_ty (types_of next))
  | Caml_char next -> cast (Char_ty (types_of next))
  | Scan_next_char next -> cast (Char_ty (types_of next))
  | Scan_get_counter (_, next) -> cast (Int_ty (types_of next))
  | Scan_char_set (_, _, next) -> cast (String_ty (types_of next))
  | Alpha next -> cast (Alpha_ty (types_of next))
  | Theta next -> cast (Theta_ty (types_of next))
  | Reader next -> cast (Reader_ty (types_of next))
  | Bool (width, next) -> field width No_precision (Bool_ty (types_of next))
  | String (width, next) -> field width No_precision (String_ty (types_of next))
  | Caml_string (width, next) -> field width No_precision (String_ty (types_of next))
  | Int (_, width, digits, next) -> field width digits (Int_ty (types_of next))
  | Int32 (_, width, digits, next) -> field width digits (Int32_ty (types_of next))
  | Int64 (_, width, digits, next) -> field width digits (Int64_ty (types_of next))
  | Nativeint (_, width, digits, next) -> field width digits (Nativeint_ty (types_of next))
  | Float (_, width, digits, next) -> field width digits (Float_ty (types_of next))
  | Custom (arity, _, next) -> any_types arity (types_of next)
  | Format_arg (_, inner, next) -> cast (Format_arg_ty (inner, types_of next))
  | Format_subst (_, inner, next) -> cast (Format_subst_ty (cast inner, cast inner, types_of next))
  | Formatting_gen (Open_box (Format (inner, _)), next) -> types_of (concat_fmt inner next)
  | Formatting_gen (Open_tag (Format (inner, _)), next) -> types_of (concat_fmt inner next)
  | Ignored_param (Ignored_reader, next) -> cast (Ignored_reader_ty (types_of next))
  | Ignored_param (Ignored_format_subst (_, inner), next) ->
      concat_fmtty (cast inner) (types_of next)
  | Ignored_param (_, next) -> types_of next

(* The input *)

(* The part of [text] from [pos] up to [stop] is left to parse. *)
type cursor = { text : string; mutable pos : int; stop : int; legacy : bool }

let quoted text = "\"" ^ String.escaped text ^ "\""
let quoted_char c = "'" ^ Char.escaped c ^ "'"
let fail input problem = failwith ("invalid format " ^ quoted input.text ^ ": " ^ problem)

let fail_at input pos problem =
  fail input ("at character number " ^ string_of_int pos ^ ", " ^ problem)

let ended input = input.pos >= input.stop
let advance input = input.pos <- input.pos + 1

let peek input =
  if ended input then fail_at input input.stop "unexpected end of format"
  else input.text.[input.pos]

let sees input c = (not (ended input)) && peek input = c
let since input start = String.sub input.text start (input.pos - start)

let next input =
  let c = peek input in
  advance input;
  c

let accept input c =
  let found = sees input c in
  if found then advance input;
  found

let is_digit c = c >= '0' && c <= '9'

let rec natural input total =
  if not (is_digit (peek input)) then total
  else
    let total = (10 * total) + Char.code (next input) - 48 in
    if total <= Sys.max_string_length then natural input total
    else
      fail input
        ("integer " ^ string_of_int total ^ " is greater than the limit "
        ^ string_of_int Sys.max_string_length)

(* Conversions *)

type amount = Absent | Given of int | Star

(* What stands between a percent sign, at [start], and its letter. *)
type spec = { start : int; skip : bool; flags : string; width : amount; digits : amount }

let rec read_flags input seen =
  match peek input with
  | ('0' | '-' | '+' | '#' | ' ') as c ->
      if String.contains seen c && not input.legacy then
        fail_at input input.pos ("duplicate flag " ^ quoted_char c);
      advance input;
      read_flags input (seen ^ String.make 1 c)
  | _ -> seen

let read_amount input =
  if accept input '*' then Star
  else if is_digit (peek input) then Given (natural input 0) else Absent

let read_spec input start =
  let skip = accept input '_' in
  let flags = read_flags input "" in
  let width = read_amount input in
  (* A 0 that no width follows was the width. *)
  let flags, width =
    if width = Absent && String.contains flags '0' && not (String.contains flags '-') then
      (String.concat "" (String.split_on_char '0' flags), Given 0)
    else (flags, width)
  in
  if not (accept input '.') then { start; skip; flags; width; digits = Absent }
  else
    let minus = input.legacy && (not (accept input '+')) && accept input '-' in
    let flags = if minus && width = Absent then flags ^ "-" else flags in
    match read_amount input with
    | Absent when not input.legacy -> fail_at input (input.pos - 1) "'.' without precision"
    | digits ->
        { start; skip; flags; width; digits = (if digits = Absent then Given 0 else digits) }

let has spec flag = String.contains spec.flags flag

let incompatible input spec letter what =
  fail_at input spec.start
    (what ^ " is incompatible with " ^ quoted_char letter ^ " in sub-format "
    ^ quoted (since input spec.start))

(* Refuses, unless the syntax is the legacy one, the flags and amounts that [letter] has no use for.
   In [allowed], [w] stands for a width and [p] for a precision. *)
let allow input spec letter allowed =
  let check present key what =
    if present && not (String.contains allowed key) then incompatible input spec letter what
  in
  check spec.skip '_' "'_'";
  if not input.legacy then begin
    String.iter (fun flag -> check true flag (quoted_char flag)) spec.flags;
    check (spec.width <> Absent) 'w' "`padding'";
    check (spec.digits <> Absent) 'p' "`precision'";
    if has spec '0' && has spec '-' then incompatible input spec '-' "0";
    if has spec '+' && has spec ' ' then incompatible input spec ' ' "'+'";
    if has spec '-' && spec.width = Absent then fail_at input spec.start "'-' without padding";
    String.iter (fun flag -> check (spec.skip && has spec flag) '?' (quoted_char flag)) "+-0"
  end

let padding ~zeros spec amount =
  let side = if has spec '-' then Left else if zeros && has spec '0' then Zeros else Right in
  match amount with
  | Given columns -> cast (Lit_padding (side, columns))
  | Star -> cast (Arg_padding side)
  | Absent -> cast No_padding

let precision = function
  | Absent -> cast No_precision
  | Given count -> cast (Lit_precision count)
  | Star -> cast Arg_precision

let limit input spec letter = function
  | Absent -> None
  | Given columns -> Some columns
  | Star -> incompatible input spec letter "'*'"

let int_conv spec letter =
  let signed plain plus space grouped =
    if has spec '+' then plus
    else if has spec ' ' then space
    else if has spec '#' then grouped
    else plain
  in
  let unsigned plain alternate = if has spec '#' then alternate else plain in
  match letter with
  | 'd' -> signed Int_d Int_pd Int_sd Int_Cd
  | 'i' -> signed Int_i Int_pi Int_si Int_Ci
  | 'x' -> unsigned Int_x Int_Cx
  | 'X' -> unsigned Int_X Int_CX
  | 'o' -> unsigned Int_o Int_Co
  | _ -> signed Int_u Int_u Int_u Int_Cu

(* The parsers of items give a function that puts the item before the rest of the format. *)
let ignoring skipped (rest : loose) : loose = cast (Ignored_param (cast skipped, rest))

let integer input spec size letter : loose -> loose =
  let sign = if (letter = 'd' || letter = 'i') && not (has spec '#') then "+ " else "" in
  let digits = if spec.skip then "" else "p" and zeros = if spec.digits = Absent then "0" else "" in
  allow input spec letter ("_-#w" ^ sign ^ digits ^ zeros);
  let conv = int_conv spec letter in
  if spec.skip then
    let width = limit input spec '_' spec.width in
    match size with
    | 'l' -> ignoring (Ignored_int32 (conv, width))
    | 'L' -> ignoring (Ignored_int64 (conv, width))
    | 'n' -> ignoring (Ignored_nativeint (conv, width))
    | _ -> ignoring (Ignored_int (conv, width))
  else
    let width = padding ~zeros:(spec.digits = Absent) spec spec.width in
    let digits () = precision spec.digits in
    match size with
    | 'l' -> fun rest -> cast (Int32 (conv, cast width, digits (), rest))
    | 'L' -> fun rest -> cast (Int64 (conv, cast width, digits (), rest))
    | 'n' -> fun rest -> cast (Nativeint (conv, cast width, digits (), rest))
    | _ -> fun rest -> cast (Int (conv, cast width, digits (), rest))

let float input spec letter : loose -> loose =
  allow input spec letter "_0-#wp+ ";
  let sign =
    if has spec '+' then Float_flag_p else if has spec ' ' then Float_flag_s else Float_flag_
  in
  let kind = if letter = 'F' && has spec '#' then Float_CF else List.assoc letter float_letters in
  if spec.skip then
    ignoring (Ignored_float (limit input spec '_' spec.width, limit input spec '_' spec.digits))
  else fun rest ->
    cast (Float ((sign, kind), padding ~zeros:true spec spec.width, precision spec.digits, rest))

(* For these, a precision alone counts as a width. *)
let word input spec letter : loose -> loose =
  allow input spec letter "_-w";
  let amount = if spec.width = Absent then spec.digits else spec.width in
  let width () = padding ~zeros:false spec amount and most () = limit input spec '_' amount in
  match (letter, spec.skip) with
  | 's', true -> ignoring (Ignored_string (most ()))
  | 'S', true -> ignoring (Ignored_caml_string (most ()))
  | _, true -> ignoring (Ignored_bool (most ()))
  | 's', false -> fun rest -> cast (String (width (), rest))
  | 'S', false -> fun rest -> cast (Caml_string (width (), rest))
  | _, false -> fun rest -> cast (Bool (width (), rest))

let char_set input =
  let set = Bytes.make 32 '\000' and negated = accept input '^' in
  let member ~ends_range =
    match next input with
    | '%' when peek input = '%' || sees input '@' -> next input
    | '%' when ends_range || not (sees input '-' || sees input ']') ->
        fail input
          ("'%' alone is not accepted in character sets, use %% instead at position "
          ^ string_of_int input.pos ^ ".")
    | c -> c
  in
  (* Neither an escaped character nor a dash, unless it comes first, starts a range. *)
  let rec members ~is_first =
    let start = input.pos in
    let first = member ~ends_range:false in
    let after = input.pos in
    let is_range =
      after = start + 1 && (is_first || first <> '-') && accept input '-' && peek input <> ']'
    in
    if not is_range then input.pos <- after;
    let last = if is_range then member ~ends_range:true else first in
    for code = Char.code first to Char.code last do
      add_char set (Char.chr code)
    done;
    if not (accept input ']') then members ~is_first:false
  in
  members ~is_first:true;
  if negated then complement (Bytes.to_string set) else Bytes.to_string set

(* Moves past the [closing] conversion of a nested format, and gives the position of its percent. *)
let rec skip_nested input closing =
  if ended input then
    fail input
      ("unclosed sub-format, expected \"%" ^ String.make 1 closing ^ "\" at character number "
     ^ string_of_int input.stop);
  let percent = input.pos in
  if next input <> '%' then skip_nested input closing
  else begin
    ignore (accept input '_');
    match next input with
    | c when c = closing -> percent
    | ('}' | ')') as c ->
        fail_at input (input.pos - 1)
          ("character " ^ quoted_char closing ^ " expected, read " ^ quoted_char c)
    | c ->
        if c = '{' || c = '(' then ignore (skip_nested input (if c = '{' then '}' else ')'));
        skip_nested input closing
  end

(* The integers of a description such as [<1 2>]. If there is none, the input does not move. *)
let bracketed_integers input =
  let start = input.pos in
  let rec integers () =
    if accept input ' ' then integers ()
    else if accept input '>' then []
    else
      let negative = accept input '-' in
      if not (is_digit (peek input)) then failwith "not an integer";
      let n = natural input 0 in
      (if negative then -n else n) :: integers ()
  in
  let found = try if accept input '<' then integers () else [] with Failure _ -> [] in
  if found = [] then input.pos <- start;
  found

let hint lit (rest : loose) : loose = Formatting_lit (lit, rest)
let character c (rest : loose) : loose = Char_literal (c, rest)

let rec parse_items input : loose =
  if ended input then End_of_format
  else
    let start = input.pos in
    let item =
      match next input with
      | '%' -> conversion input (read_spec input start)
      | '@' when not (ended input) -> indication input start
      | '@' -> character '@'
      | c ->
          while not (ended input || sees input '%' || sees input '@') do
            advance input
          done;
          let text = since input start in
          if String.length text = 1 then character c else fun rest -> String_literal (text, rest)
    in
    item (parse_items input)

and conversion input spec : loose -> loose =
  let letter = next input in
  let plain skipped item =
    allow input spec letter "_";
    if spec.skip then ignoring skipped else fun rest -> cast (item rest)
  in
  let bare item =
    allow input spec letter "";
    fun rest -> cast (item rest)
  in
  let literal item =
    if not input.legacy then allow input spec letter "";
    item
  in
  let counter which =
    plain (Ignored_scan_get_counter which) (fun rest -> Scan_get_counter (which, rest))
  in
  let most () =
    allow input spec letter "_w";
    limit input spec letter spec.width
  in
  match letter with
  | 'd' | 'i' | 'u' | 'x' | 'X' | 'o' -> integer input spec ' ' letter
  | ('l' | 'n' | 'L') when (not (ended input)) && String.contains "diuxXo" (peek input) ->
      integer input spec letter (next input)
  | 'f' | 'e' | 'E' | 'g' | 'G' | 'h' | 'H' | 'F' -> float input spec letter
  | 's' | 'S' | 'b' | 'B' -> word input spec letter
  | 'l' -> counter Line_counter
  | 'n' -> counter Char_counter
  | 'L' | 'N' -> counter Token_counter
  | 'c' when spec.width = Given 0 ->
      allow input spec letter "_w";
      if spec.skip then ignoring Ignored_scan_next_char else fun rest -> cast (Scan_next_char rest)
  | 'c' when spec.width = Star -> incompatible input spec 'c' "'*'"
  | 'c' -> plain Ignored_char (fun rest -> Char rest)
  | 'C' -> plain Ignored_caml_char (fun rest -> Caml_char rest)
  | 'r' -> plain Ignored_reader (fun rest -> Reader rest)
  | 'a' -> bare (fun rest -> Alpha rest)
  | 't' -> bare (fun rest -> Theta rest)
  | '!' -> literal (fun rest -> Flush rest)
  | '%' | '@' -> literal (character letter)
  | ',' -> literal (fun rest -> rest)
  | '[' ->
      let set = char_set input in
      let width = most () in
      if spec.skip then ignoring (Ignored_scan_char_set (width, set))
      else fun rest -> cast (Scan_char_set (width, set, rest))
  | '{' | '(' -> nested input spec letter most
  | '0' | '-' | '+' | '#' | ' ' | '_' ->
      fail_at input spec.start
        ("flag " ^ quoted_char letter
       ^ " is only allowed after the '%', before padding and precision")
  | _ -> fail_at input (input.pos - 1) ("invalid conversion \"%" ^ String.make 1 letter ^ "\"")

and nested input spec opening most : loose -> loose =
  let pos = input.pos in
  let stop = skip_nested input (if opening = '{' then '}' else ')') in
  let types = types_of (parse_items { input with pos; stop }) in
  let width = most () in
  match (opening, spec.skip) with
  | '{', true -> ignoring (Ignored_format_arg (width, types))
  | '{', false -> fun rest -> cast (Format_arg (width, types, rest))
  | _, true -> ignoring (Ignored_format_subst (width, types))
  | _, false -> fun rest -> cast (Format_subst (width, types, rest))

and indication input start : loose -> loose =
  let after_letter = start + 2 in
  match next input with
  | '[' -> opening input (fun description -> Open_box description)
  | '{' -> opening input (fun description -> Open_tag description)
  | ']' -> hint Close_box
  | '}' -> hint Close_tag
  | '?' -> hint FFlush
  | '.' -> hint Flush_newline
  | '\n' -> hint Force_newline
  | '@' -> hint Escaped_at
  | ',' -> hint (Break ("@,", 0, 0))
  | ' ' -> hint (Break ("@ ", 1, 0))
  | '%' when accept input '%' -> hint Escaped_percent
  | '%' ->
      input.pos <- start + 1;
      character '@'
  | ';' -> (
      match bracketed_integers input with
      | [ spaces ] -> hint (Break (since input start, spaces, 0))
      | [ spaces; offset ] -> hint (Break (since input start, spaces, offset))
      | _ ->
          input.pos <- after_letter;
          hint (Break ("@;", 1, 0)))
  | '<' -> (
      input.pos <- start + 1;
      match bracketed_integers input with
      | [ size ] -> hint (Magic_size (since input start, size))
      | _ ->
          input.pos <- after_letter;
          hint (Scan_indic '<'))
  | c -> hint (Scan_indic c)

and opening input kind : loose -> loose =
  let start = input.pos in
  (match if sees input '<' then String.index_from_opt input.text start '>' else None with
  | Some closing when closing < input.stop -> input.pos <- closing + 1
  | _ -> ());
  let description =
    Format (parse_items { input with pos = start; stop = input.pos }, since input start)
  in
  fun rest -> Formatting_gen (kind description, rest)

let parse ~legacy text = parse_items { text; pos = 0; stop = String.length text; legacy }
