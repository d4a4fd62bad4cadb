open CamlinternalFormatBasics

type ('b, 'c) acc =
  | Acc_formatting_lit of ('b, 'c) acc * formatting_lit
  | Acc_formatting_gen of ('b, 'c) acc * ('b, 'c) acc_formatting_gen
  | Acc_string_literal of ('b, 'c) acc * string
  | Acc_char_literal of ('b, 'c) acc * char
  | Acc_data_string of ('b, 'c) acc * string
  | Acc_data_char of ('b, 'c) acc * char
  | Acc_delay of ('b, 'c) acc * ('b -> 'c)
  | Acc_flush of ('b, 'c) acc
  | Acc_invalid_arg of ('b, 'c) acc * string
  | End_of_acc

and ('b, 'c) acc_formatting_gen = Acc_open_tag of ('b, 'c) acc | Acc_open_box of ('b, 'c) acc

external cast : 'a -> 'b = "%identity"
external format_int : string -> int -> string = "caml_format_int"
external format_int32 : string -> int32 -> string = "caml_int32_format"
external format_int64 : string -> int64 -> string = "caml_int64_format"
external format_nativeint : string -> nativeint -> string = "caml_nativeint_format"
external format_float : string -> float -> string = "caml_format_float"
external hexadecimal_float : float -> int -> char -> string = "caml_hexstring_of_float"

(* Source text *)

let c_format = function
  | Int_d | Int_Cd -> "%d"
  | Int_i | Int_Ci -> "%i"
  | Int_u | Int_Cu -> "%u"
  | Int_x -> "%x"
  | Int_X -> "%X"
  | Int_o -> "%o"
  | Int_pd -> "%+d"
  | Int_pi -> "%+i"
  | Int_sd -> "% d"
  | Int_si -> "% i"
  | Int_Cx -> "%#x"
  | Int_CX -> "%#X"
  | Int_Co -> "%#o"

let char_of_iconv conv =
  let text = c_format conv in
  text.[String.length text - 1]

let string_of_formatting_lit = function
  | Break (source, _, _) | Magic_size (source, _) -> source
  | Scan_indic c -> "@" ^ String.make 1 c
  | Escaped_at -> "@@"
  | Escaped_percent -> "@%"
  | Close_box -> "@]"
  | Close_tag -> "@}"
  | Flush_newline -> "@."
  | Force_newline -> "@\n"
  | FFlush -> "@?"

(* Folds from the right over the conversion and the number of arguments of each item. *)
let rec fold_types :
    type r a b c d e f g h i j k l.
    (string -> int -> r -> r) -> r -> (a, b, c, d, e, f, g, h, i, j, k, l) fmtty_rel -> r =
 fun add last types ->
  let item text count next = add text count (fold_types add last next) in
  let inside inner = fold_types (fun text _ rest -> text ^ rest) "" inner in
  match types with
  | End_of_fmtty -> last
  | Any_ty next -> item "%?" 1 next
  | Bool_ty next -> item "%B" 1 next
  | Char_ty next -> item "%c" 1 next
  | Float_ty next -> item "%f" 1 next
  | Int_ty next -> item "%i" 1 next
  | Int32_ty next -> item "%li" 1 next
  | Int64_ty next -> item "%Li" 1 next
  | Nativeint_ty next -> item "%ni" 1 next
  | String_ty next -> item "%s" 1 next
  | Alpha_ty next -> item "%a" 2 next
  | Theta_ty next -> item "%t" 1 next
  | Reader_ty next -> item "%r" 1 next
  | Ignored_reader_ty next -> item "%_r" 0 next
  | Format_arg_ty (inner, next) -> item ("%{" ^ inside inner ^ "%}") 1 next
  | Format_subst_ty (inner, _, next) -> item ("%(" ^ inside inner ^ "%)") 1 next

let string_of_fmtty types = fold_types (fun text _ rest -> text ^ rest) "" types

let count_readers types =
  fold_types (fun text _ rest -> if text = "%r" || text = "%_r" then rest + 1 else rest) 0 types

(* Conversions *)

(* The length of the sign or the base prefix that zeros go after. *)
let prefix_length text =
  match if text = "" then '?' else text.[0] with
  | '+' | '-' | ' ' -> 1
  | '0' when String.length text > 1 && (text.[1] = 'x' || text.[1] = 'X') -> 2
  | _ -> 0

let insert_filler text pos count filler =
  let padded = Bytes.make (String.length text + count) filler in
  String.blit text 0 padded 0 pos;
  String.blit text pos padded (pos + count) (String.length text - pos);
  Bytes.unsafe_to_string padded

let pad side width text =
  let missing = abs width - String.length text in
  if missing <= 0 then text
  else
    match if width < 0 then Left else side with
    | Left -> insert_filler text (String.length text) missing ' '
    | Right -> insert_filler text 0 missing ' '
    | Zeros -> insert_filler text (prefix_length text) missing '0'

let rec group_thousands text =
  let cut = String.length text - 3 in
  if cut <= prefix_length text then text
  else group_thousands (String.sub text 0 cut) ^ "_" ^ String.sub text cut 3

let show_integer format conv digits n =
  let text = format (c_format conv) n in
  let text = match conv with Int_Cd | Int_Ci | Int_Cu -> group_thousands text | _ -> text in
  if digits = 0 then text else pad Zeros (abs digits + prefix_length text) text

(* The C library is slow for the commonest conversion. *)
let format_plain_int spec n = if spec = "%d" then string_of_int n else format_int spec n

let float_spec sign digits letter =
  if sign = "" && digits >= 0 && digits < 10 then
    let digit = Char.unsafe_chr (48 + digits) in
    String.init 4 (function 0 -> '%' | 1 -> '.' | 2 -> digit | _ -> letter.[0])
  else "%" ^ sign ^ "." ^ string_of_int digits ^ letter

let show_float (flag, kind) digits x =
  let sign = match flag with Float_flag_ -> "" | Float_flag_p -> "+" | Float_flag_s -> " " in
  let decimal letter = format_float (float_spec sign (abs digits) letter) x in
  let hexadecimal () = hexadecimal_float x digits (if sign = "" then '-' else sign.[0]) in
  match kind with
  | Float_f -> decimal "f"
  | Float_e -> decimal "e"
  | Float_E -> decimal "E"
  | Float_g -> decimal "g"
  | Float_G -> decimal "G"
  | Float_h -> hexadecimal ()
  | Float_H -> String.uppercase_ascii (hexadecimal ())
  | (Float_F | Float_CF) when x <> x -> "nan"
  | (Float_F | Float_CF) when abs_float x = infinity ->
      if x > 0. then "infinity" else "neg_infinity"
  | Float_CF -> hexadecimal ()
  | Float_F ->
      let text = decimal "g" in
      if String.exists (fun c -> c = '.' || c = 'e') text then text else text ^ "."

(* A negative precision tells hexadecimal conversions to use as many digits as they need. *)
let default_digits (_, kind) = if kind = Float_F then 12 else -6
let quote mark text = mark ^ text ^ mark

(* Taking the arguments *)

let with_width : type x y. (x, y) padding -> (padty -> int -> y) -> x =
 fun width continue ->
  match width with
  | No_padding -> continue Right 0
  | Lit_padding (side, columns) -> continue side columns
  | Arg_padding side -> fun columns -> continue side columns

let with_digits : type y z. (y, z) precision -> int -> (int -> z) -> y =
 fun precision default continue ->
  match precision with
  | No_precision -> continue default
  | Lit_precision digits -> continue digits
  | Arg_precision -> continue

(* A function that drops this many arguments before it calls [continue]. *)
let rec dropping : 'a 'b. int -> (unit -> 'a) -> 'b =
 fun count continue ->
  if count = 0 then cast (continue ()) else cast (fun _ -> dropping (count - 1) continue)

let ignored_arguments : type a b c d e f. (a, b, c, d, e, f) ignored -> int = function
  | Ignored_format_subst (_, types) -> fold_types (fun _ count rest -> count + rest) 0 types
  | _ -> 0

let rec make_printf :
    type a b c d e f. ((b, c) acc -> f) -> (b, c) acc -> (a, b, c, d, e, f) fmt -> a =
 fun finish acc fmt ->
  match fmt with
  | End_of_format -> finish acc
  | String_literal (text, next) -> make_printf finish (Acc_string_literal (acc, text)) next
  | Char_literal (c, next) -> make_printf finish (Acc_char_literal (acc, c)) next
  | Flush next -> make_printf finish (Acc_flush acc) next
  | Formatting_lit (hint, next) -> make_printf finish (Acc_formatting_lit (acc, hint)) next
  | Char next -> fun c -> make_printf finish (Acc_data_char (acc, c)) next
  | Scan_next_char next -> fun c -> make_printf finish (Acc_data_char (acc, c)) next
  | Caml_char next -> fun c -> data finish acc next (quote "'" (Char.escaped c))
  | String (No_padding, next) -> fun text -> data finish acc next text
  | String (width, next) -> field finish acc next width No_precision 0 (fun _ text -> text)
  | Caml_string (width, next) ->
      field finish acc next width No_precision 0 (fun _ text -> quote "\"" (String.escaped text))
  | Bool (width, next) -> field finish acc next width No_precision 0 (fun _ b -> string_of_bool b)
  | Int (Int_d, No_padding, No_precision, next) -> fun n -> data finish acc next (string_of_int n)
  | Int (conv, width, digits, next) ->
      field finish acc next width digits 0 (show_integer format_plain_int conv)
  | Int32 (conv, width, digits, next) ->
      field finish acc next width digits 0 (show_integer format_int32 conv)
  | Int64 (conv, width, digits, next) ->
      field finish acc next width digits 0 (show_integer format_int64 conv)
  | Nativeint (conv, width, digits, next) ->
      field finish acc next width digits 0 (show_integer format_nativeint conv)
  | Float (conv, width, digits, next) ->
      field finish acc next width digits (default_digits conv) (show_float conv)
  | Scan_get_counter (_, next) -> fun n -> data finish acc next (format_int "%u" n)
  | Alpha next -> fun print x -> make_printf finish (Acc_delay (acc, fun out -> print out x)) next
  | Theta next -> fun print -> make_printf finish (Acc_delay (acc, print)) next
  | Custom (arity, print, next) -> custom finish acc next arity (print ())
  | Format_arg (_, types, next) -> fun _ -> data finish acc next (string_of_fmtty types)
  | Format_subst (_, _, next) ->
      (* The type checker has matched the argument with the expected types. *)
      fun (Format (inner, _)) -> make_printf finish acc (concat_fmt (cast inner) next)
  | Formatting_gen (Open_box (Format (inner, _)), next) ->
      let resume box = make_printf finish (Acc_formatting_gen (acc, Acc_open_box box)) next in
      make_printf resume End_of_acc inner
  | Formatting_gen (Open_tag (Format (inner, _)), next) ->
      let resume tag = make_printf finish (Acc_formatting_gen (acc, Acc_open_tag tag)) next in
      make_printf resume End_of_acc inner
  | Scan_char_set (_, _, next) -> fun _ -> refuse finish acc next "%["
  | Reader next -> fun _ -> refuse finish acc next "%r"
  | Ignored_param (skipped, next) ->
      dropping (ignored_arguments skipped) (fun () -> refuse finish acc next "%_")

and data :
    type a b c d e f. ((b, c) acc -> f) -> (b, c) acc -> (a, b, c, d, e, f) fmt -> string -> a =
 fun finish acc next text -> make_printf finish (Acc_data_string (acc, text)) next

and refuse :
    type a b c d e f. ((b, c) acc -> f) -> (b, c) acc -> (a, b, c, d, e, f) fmt -> string -> a =
 fun finish acc next conversion ->
  make_printf finish (Acc_invalid_arg (acc, "Printf: bad conversion " ^ conversion)) next

and field :
    type x y v a b c d e f.
    ((b, c) acc -> f) -> (b, c) acc -> (a, b, c, d, e, f) fmt ->
    (x, y) padding -> (y, v -> a) precision -> int -> (int -> v -> string) -> x =
 fun finish acc next width precision default show ->
  with_width width (fun side columns ->
      with_digits precision default (fun digits ->
          fun v -> data finish acc next (pad side columns (show digits v))))

and custom :
    type x y a b c d e f.
    ((b, c) acc -> f) -> (b, c) acc -> (a, b, c, d, e, f) fmt -> (a, x, y) custom_arity -> x -> y =
 fun finish acc next arity print ->
  match arity with
  | Custom_zero -> data finish acc next print
  | Custom_succ fewer -> fun x -> custom finish acc next fewer (print x)

let width_arguments : type x y. (x, y) padding -> int = function Arg_padding _ -> 1 | _ -> 0
let digit_arguments : type x y. (x, y) precision -> int = function Arg_precision -> 1 | _ -> 0

let rec custom_arguments : type a x y. (a, x, y) custom_arity -> int = function
  | Custom_zero -> 0
  | Custom_succ fewer -> 1 + custom_arguments fewer

let rec make_iprintf : type s a b c d e f. (s -> f) -> s -> (a, b, c, d, e, f) fmt -> a =
 fun finish state fmt ->
  let drop count next = dropping count (fun () -> make_iprintf finish state next) in
  let number width digits next = drop (width_arguments width + digit_arguments digits + 1) next in
  match fmt with
  | End_of_format -> finish state
  | String_literal (_, next) -> make_iprintf finish state next
  | Char_literal (_, next) -> make_iprintf finish state next
  | Flush next -> make_iprintf finish state next
  | Formatting_lit (_, next) -> make_iprintf finish state next
  | Char next -> drop 1 next
  | Caml_char next -> drop 1 next
  | Theta next -> drop 1 next
  | Reader next -> drop 1 next
  | Scan_next_char next -> drop 1 next
  | Scan_get_counter (_, next) -> drop 1 next
  | Scan_char_set (_, _, next) -> drop 1 next
  | Format_arg (_, _, next) -> drop 1 next
  | Alpha next -> drop 2 next
  | String (width, next) -> number width No_precision next
  | Caml_string (width, next) -> number width No_precision next
  | Bool (width, next) -> number width No_precision next
  | Int (_, width, digits, next) -> number width digits next
  | Int32 (_, width, digits, next) -> number width digits next
  | Int64 (_, width, digits, next) -> number width digits next
  | Nativeint (_, width, digits, next) -> number width digits next
  | Float (_, width, digits, next) -> number width digits next
  | Custom (arity, _, next) -> drop (custom_arguments arity) next
  | Ignored_param (skipped, next) -> drop (ignored_arguments skipped) next
  | Format_subst (_, _, next) ->
      fun (Format (inner, _)) -> make_iprintf finish state (concat_fmt (cast inner) next)
  | Formatting_gen (Open_box (Format (inner, _)), next) ->
      make_iprintf finish state (concat_fmt inner next)
  | Formatting_gen (Open_tag (Format (inner, _)), next) ->
      make_iprintf finish state (concat_fmt inner next)

(* Printing. Outside Format, pretty-printing indications stand for their own text. *)

let rec replay put_string put_char run flush out acc =
  let earlier acc = replay put_string put_char run flush out acc in
  match acc with
  | End_of_acc -> ()
  | Acc_string_literal (acc, text) | Acc_data_string (acc, text) -> earlier acc; put_string out text
  | Acc_char_literal (acc, c) | Acc_data_char (acc, c) -> earlier acc; put_char out c
  | Acc_delay (acc, print) -> earlier acc; run out print
  | Acc_flush acc -> earlier acc; flush out
  | Acc_invalid_arg (acc, message) -> earlier acc; invalid_arg message
  | Acc_formatting_lit (acc, hint) -> earlier acc; put_string out (string_of_formatting_lit hint)
  | Acc_formatting_gen (acc, Acc_open_box box) -> earlier acc; put_string out "@["; earlier box
  | Acc_formatting_gen (acc, Acc_open_tag tag) -> earlier acc; put_string out "@{"; earlier tag

let output_acc channel acc = replay output_string output_char ( |> ) flush channel acc
let bufput_acc buffer acc = replay Buffer.add_string Buffer.add_char ( |> ) ignore buffer acc

let strput_acc buffer acc =
  let run buffer print = Buffer.add_string buffer (print ()) in
  replay Buffer.add_string Buffer.add_char run ignore buffer acc

(* The length of pieces that are all plain text, or -1. *)
let rec plain_length total = function
  | End_of_acc -> total
  | Acc_string_literal (acc, text) | Acc_data_string (acc, text) ->
      plain_length (total + String.length text) acc
  | Acc_char_literal (acc, _) | Acc_data_char (acc, _) -> plain_length (total + 1) acc
  | _ -> -1

let rec fill_backwards target stop = function
  | Acc_string_literal (acc, text) | Acc_data_string (acc, text) ->
      let start = stop - String.length text in
      String.unsafe_blit text 0 target start (String.length text);
      fill_backwards target start acc
  | Acc_char_literal (acc, c) | Acc_data_char (acc, c) ->
      Bytes.unsafe_set target (stop - 1) c;
      fill_backwards target (stop - 1) acc
  | _ -> Bytes.unsafe_to_string target

let string_of_acc acc =
  match plain_length 0 acc with
  | -1 ->
      let buffer = Buffer.create 64 in
      strput_acc buffer acc;
      Buffer.contents buffer
  | total -> fill_backwards (Bytes.create total) total acc
