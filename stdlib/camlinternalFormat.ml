(* A format that is parsed at run time has no static type. This file handles formats at one
   arbitrary type, and checks them by comparing the lists of their arguments. *)

open CamlinternalFormatBasics
include CamlinternalPrint

type mutable_char_set = bytes

type ('a, 'b, 'c, 'd, 'e, 'f) param_format_ebb =
  | Param_format_EBB :
      ('x -> 'a, 'b, 'c, 'd, 'e, 'f) fmt -> ('a, 'b, 'c, 'd, 'e, 'f) param_format_ebb

type ('a, 'b) heter_list =
  | Cons : 'c * ('a, 'b) heter_list -> ('c -> 'a, 'b) heter_list
  | Nil : ('b, 'b) heter_list

type ('b, 'c, 'e, 'f) fmt_ebb = Fmt_EBB : ('a, 'b, 'c, 'd, 'e, 'f) fmt -> ('b, 'c, 'e, 'f) fmt_ebb

type loose = CamlinternalFormatParser.loose

exception Type_mismatch

external cast : 'a -> 'b = "%identity"

let is_in_char_set set c = Char.code set.[Char.code c / 8] land (1 lsl (Char.code c mod 8)) <> 0
let rev_char_set = CamlinternalFormatParser.complement
let create_char_set () = Bytes.make 32 '\000'
let add_in_char_set = CamlinternalFormatParser.add_char
let freeze_char_set = Bytes.to_string

(* Both readings of a relation have the same constructors, so only types change. *)
let symm relation = cast relation
let trans first _ = cast first
let recast fmt _ = cast fmt

let param_format_of_ignored_format : type a b c d y x e f.
    (a, b, c, d, y, x) ignored -> (x, b, c, y, e, f) fmt -> (a, b, c, d, e, f) param_format_ebb =
 fun skipped next ->
  let width = function Some columns -> Lit_padding (Right, columns) | None -> No_padding in
  let digits = function Some count -> Lit_precision count | None -> No_precision in
  let ordinary fmt = Param_format_EBB (cast fmt) in
  match skipped with
  | Ignored_char -> ordinary (Char next)
  | Ignored_caml_char -> ordinary (Caml_char next)
  | Ignored_scan_next_char -> ordinary (Scan_next_char next)
  | Ignored_reader -> ordinary (Reader next)
  | Ignored_bool w -> ordinary (Bool (width w, next))
  | Ignored_string w -> ordinary (String (width w, next))
  | Ignored_caml_string w -> ordinary (Caml_string (width w, next))
  | Ignored_int (conv, w) -> ordinary (Int (conv, width w, No_precision, next))
  | Ignored_int32 (conv, w) -> ordinary (Int32 (conv, width w, No_precision, next))
  | Ignored_int64 (conv, w) -> ordinary (Int64 (conv, width w, No_precision, next))
  | Ignored_nativeint (conv, w) -> ordinary (Nativeint (conv, width w, No_precision, next))
  | Ignored_float (w, p) -> ordinary (Float ((Float_flag_, Float_f), width w, digits p, next))
  | Ignored_scan_char_set (w, set) -> ordinary (Scan_char_set (w, set, next))
  | Ignored_scan_get_counter which -> ordinary (Scan_get_counter (which, next))
  | Ignored_format_arg (w, types) -> ordinary (Format_arg (w, types, next))
  | Ignored_format_subst (w, types) -> ordinary (Format_subst (w, cast types, next))

(* Parsing and checking *)

let fmt_ebb_of_string ?(legacy_behavior = true) text =
  Fmt_EBB (cast (CamlinternalFormatParser.parse ~legacy:legacy_behavior text))

let signature (fmt : loose) = string_of_fmtty (CamlinternalFormatParser.types_of fmt)

let type_format fmt types =
  if signature (cast fmt) = string_of_fmtty types then cast fmt else raise Type_mismatch

let quoted text = "\"" ^ String.escaped text ^ "\""

let parse_as text wanted shown =
  let fmt = CamlinternalFormatParser.parse ~legacy:true text in
  if signature fmt = wanted then Format (cast fmt, text)
  else failwith ("bad input: format type mismatch between " ^ quoted text ^ " and " ^ quoted shown)

let format_of_string_fmtty text types =
  parse_as text (string_of_fmtty types) (string_of_fmtty types)

let format_of_string_format text (Format (model, shown)) =
  parse_as text (signature (cast model)) shown

let open_box_of_string description =
  let invalid () = failwith ("invalid box description " ^ quoted description) in
  let rec span test i =
    if i < String.length description && test description.[i] then span test (i + 1) else i
  in
  let blanks = span (fun c -> c = ' ' || c = '\t') in
  let word test start =
    let stop = span test start in
    (String.sub description start (stop - start), blanks stop)
  in
  let name, i = word (function 'a' .. 'z' -> true | _ -> false) (blanks 0) in
  let number, i = word (function '0' .. '9' | '-' -> true | _ -> false) i in
  let kinds =
    [ ("b", Pp_box); ("h", Pp_hbox); ("v", Pp_vbox); ("hv", Pp_hvbox); ("hov", Pp_hovbox) ]
  in
  let name = if name = "" then "b" else name in
  match (int_of_string_opt (if number = "" then "0" else number), List.assoc_opt name kinds) with
  | Some indent, Some kind when i = String.length description -> (indent, kind)
  | _ -> invalid ()

(* Source text *)

let width_text : type x y. (x, y) padding -> string =
  let flag = function Left -> "-" | Right -> "" | Zeros -> "0" in
  function
  | No_padding -> ""
  | Lit_padding (side, columns) -> flag side ^ string_of_int columns
  | Arg_padding side -> flag side ^ "*"

let digits_text : type x y. (x, y) precision -> string = function
  | No_precision -> ""
  | Lit_precision count -> "." ^ string_of_int count
  | Arg_precision -> ".*"

let limit_text = function Some columns -> string_of_int columns | None -> ""

let integer_text size conv width digits =
  let flag =
    match conv with
    | Int_pd | Int_pi -> "+"
    | Int_sd | Int_si -> " "
    | Int_Cd | Int_Ci | Int_Cu | Int_Cx | Int_CX | Int_Co -> "#"
    | Int_d | Int_i | Int_u | Int_x | Int_X | Int_o -> ""
  in
  flag ^ width_text width ^ digits_text digits ^ size ^ String.make 1 (char_of_iconv conv)

let float_text (flag, kind) width digits =
  let sign = match flag with Float_flag_ -> "" | Float_flag_p -> "+" | Float_flag_s -> " " in
  let letter = fst (List.find (fun (_, k) -> k = kind) CamlinternalFormatParser.float_letters) in
  let flags = if kind = Float_CF then sign ^ "#" else sign in
  flags ^ width_text width ^ digits_text digits ^ String.make 1 letter

let literal_text text = String.concat "%%" (String.split_on_char '%' text)

(* A closing bracket must come first in a set, and a dash last. *)
let char_set_text set =
  let negated = is_in_char_set set '\000' in
  let has code = code < 256 && is_in_char_set set (Char.chr code) <> negated in
  let is_plain code = has code && code <> Char.code ']' && code <> Char.code '-' in
  let show code = match Char.chr code with '%' -> "%%" | '@' -> "%@" | c -> String.make 1 c in
  let rec run_end code = if is_plain (code + 1) then run_end (code + 1) else code in
  let rec ranges first =
    if first > 255 then ""
    else if not (is_plain first) then ranges (first + 1)
    else if run_end first < first + 2 then show first ^ ranges (first + 1)
    else show first ^ "-" ^ show (run_end first) ^ ranges (run_end first + 1)
  in
  let alone c = if has (Char.code c) then String.make 1 c else "" in
  (if negated then "[^" else "[") ^ alone ']' ^ ranges 1 ^ alone '-' ^ "]"

let rec any_text : type a x y. (a, x, y) custom_arity -> string = function
  | Custom_zero -> ""
  | Custom_succ fewer -> "%?" ^ any_text fewer

(* [percent] starts the first conversion: it has the flag [_] if that is ignored. *)
let rec text_of : type a b c d e f. string -> (a, b, c, d, e, f) fmt -> string =
 fun percent fmt ->
  let conversion text next = percent ^ text ^ text_of "%" next in
  match fmt with
  | End_of_format -> ""
  | String_literal (text, next) -> literal_text text ^ text_of "%" next
  | Char_literal (c, next) -> literal_text (String.make 1 c) ^ text_of "%" next
  | Formatting_lit (hint, next) -> literal_text (string_of_formatting_lit hint) ^ text_of "%" next
  | Formatting_gen (Open_box (Format (_, text)), next) -> "@[" ^ text ^ text_of "%" next
  | Formatting_gen (Open_tag (Format (_, text)), next) -> "@{" ^ text ^ text_of "%" next
  | Custom (arity, _, next) -> any_text arity ^ text_of "%" next
  | Char next -> conversion "c" next
  | Caml_char next -> conversion "C" next
  | Scan_next_char next -> conversion "0c" next
  | Alpha next -> conversion "a" next
  | Theta next -> conversion "t" next
  | Reader next -> conversion "r" next
  | Flush next -> conversion "!" next
  | Bool (width, next) -> conversion (width_text width ^ "B") next
  | String (width, next) -> conversion (width_text width ^ "s") next
  | Caml_string (width, next) -> conversion (width_text width ^ "S") next
  | Int (conv, width, digits, next) -> conversion (integer_text "" conv width digits) next
  | Int32 (conv, width, digits, next) -> conversion (integer_text "l" conv width digits) next
  | Int64 (conv, width, digits, next) -> conversion (integer_text "L" conv width digits) next
  | Nativeint (conv, width, digits, next) -> conversion (integer_text "n" conv width digits) next
  | Float (conv, width, digits, next) -> conversion (float_text conv width digits) next
  | Scan_char_set (limit, set, next) -> conversion (limit_text limit ^ char_set_text set) next
  | Scan_get_counter (Line_counter, next) -> conversion "l" next
  | Scan_get_counter (Char_counter, next) -> conversion "n" next
  | Scan_get_counter (Token_counter, next) -> conversion "N" next
  | Format_arg (limit, types, next) ->
      conversion (limit_text limit ^ "{" ^ string_of_fmtty types ^ "%}") next
  | Format_subst (limit, types, next) ->
      conversion (limit_text limit ^ "(" ^ string_of_fmtty (erase_rel types) ^ "%)") next
  | Ignored_param (skipped, next) ->
      let (Param_format_EBB ordinary) = param_format_of_ignored_format skipped next in
      text_of "%_" ordinary

let string_of_fmt fmt = text_of "%" fmt
