type split_result = Text of string | Delim of string

(* Sets of characters, a byte for each *)

let set_of test = String.init 256 (fun code -> if test (Char.chr code) then '\001' else '\000')
let[@inline] is_in set c = String.unsafe_get set (Char.code c) <> '\000'

let is_word_letter = function
  | '0' .. '9' | 'A' .. 'Z' | '_' | 'a' .. 'z' -> true
  | c -> c >= '\192' && c <> '\215' && c <> '\247'

(* Syntax *)

type anchor = Line_start | Line_end | Word_edge

type tree =
  | One_of of string
  | Anchor of anchor
  | Sequence of tree list
  | Either of tree * tree
  | Repeat of tree
  | Repeat_once_or_more of tree
  | Group of int * tree
  | Same_as of int

let class_of ~fold test =
  let either_case c = test (Char.lowercase_ascii c) || test (Char.uppercase_ascii c) in
  set_of (if fold then either_case else test)

(* The sets of single characters are shared, and made when first needed. *)
let singletons = Array.make 512 ""

let literal ~fold c =
  let i = Char.code c + if fold then 256 else 0 in
  if singletons.(i) = "" then singletons.(i) <- class_of ~fold (Char.equal c);
  One_of singletons.(i)

(* Gives the tree and the number of groups, the whole match included. *)
let parse ~fold source =
  let length = String.length source and pos = ref 0 and groups = ref 1 in
  let has i c = !pos + i < length && source.[!pos + i] = c in
  let sees text = has 0 text.[0] && (String.length text = 1 || has 1 text.[1]) in
  let accept text = sees text && (pos := !pos + String.length text; true) in
  let next () = incr pos; source.[!pos - 1] in
  let rec ranges earlier =
    if !pos = length then failwith "[ class not closed by ]"
    else if earlier <> [] && accept "]" then earlier
    else
      let low = next () in
      let is_range = !pos + 1 < length && (not (sees "-]")) && accept "-" in
      ranges ((low, if is_range then next () else low) :: earlier)
  in
  let bracket () =
    let negated = accept "^" in
    let ranges = ranges [] in
    let set =
      class_of ~fold (fun c -> List.exists (fun (low, high) -> low <= c && c <= high) ranges)
    in
    One_of (if negated then set_of (fun c -> not (is_in set c)) else set)
  in
  let rec suffixes tree =
    if accept "*" then suffixes (Repeat tree)
    else if accept "+" then suffixes (Repeat_once_or_more tree)
    else if accept "?" then suffixes (Either (tree, Sequence []))
    else tree
  in
  let rec alternatives () =
    let first = sequence [] in
    if accept "\\|" then Either (first, alternatives ()) else first
  and sequence earlier =
    if !pos = length || sees "\\|" || sees "\\)" then Sequence (List.rev earlier)
    else sequence (suffixes (atom ()) :: earlier)
  and atom () =
    match next () with
    | '.' -> One_of (set_of (fun c -> c <> '\n'))
    | '^' -> Anchor Line_start
    | '$' -> Anchor Line_end
    | '[' -> bracket ()
    | '\\' when !pos < length -> escape (next ())
    | c -> literal ~fold c
  and escape = function
    | 'b' -> Anchor Word_edge
    | '1' .. '9' as digit -> Same_as (Char.code digit - 48)
    | '(' ->
        let number = !groups in
        incr groups;
        let inside = alternatives () in
        if accept "\\)" then Group (number, inside) else failwith "\\( group not closed by \\)"
    | c -> literal ~fold c
  in
  let tree = alternatives () in
  if !pos < length then failwith "spurious \\) in regular expression";
  (tree, !groups)

(* Programs. Jumps are relative. Registers hold groups' bounds, then where loops began a turn. *)

type instruction =
  | Take of string
  | Take_many of string
  | Check of anchor
  | Take_group of int
  | Save of int
  | Forget of int
  | Check_moved of int
  | Try_else of int
  | Jump of int
  | Accept

(* A match must start with a character of [first], unless that is [None]. *)
type regexp = { code : instruction array; first : string option; groups : int; registers : int }

let rec first_characters = function
  | One_of set -> Some set
  | Sequence (Anchor _ :: rest) -> first_characters (Sequence rest)
  | Sequence (tree :: _) | Repeat_once_or_more tree | Group (_, tree) -> first_characters tree
  | Either (left, right) -> (
      match (first_characters left, first_characters right) with
      | Some a, Some b -> Some (set_of (fun c -> is_in a c || is_in b c))
      | _ -> None)
  | Sequence [] | Anchor _ | Repeat _ | Same_as _ -> None

(* An optional turn of a loop that matches nothing fails, or the loop would never end. *)
let compile (tree, groups) =
  let registers = ref (2 * groups) in
  let fresh_register () =
    incr registers;
    !registers - 1
  in
  let rec emit = function
    | One_of set -> [ Take set ]
    | Anchor anchor -> [ Check anchor ]
    | Same_as group -> [ Take_group group ]
    | Sequence trees -> List.concat_map emit trees
    | Group (number, tree) -> (Save (2 * number) :: emit tree) @ [ Save ((2 * number) + 1) ]
    | Either (first, second) ->
        let first = emit first and second = emit second in
        (Try_else (List.length first + 2) :: first) @ (Jump (List.length second + 1) :: second)
    | Repeat (One_of set) -> [ Take_many set ]
    | Repeat_once_or_more (One_of set) -> [ Take set; Take_many set ]
    | Repeat tree ->
        let began = fresh_register () in
        let body = (Save began :: emit tree) @ [ Check_moved began ] in
        (Try_else (List.length body + 2) :: body) @ [ Jump (-List.length body - 1) ]
    | Repeat_once_or_more tree ->
        let began = fresh_register () in
        let body = emit tree @ [ Check_moved began; Save began; Try_else 2 ] in
        (Forget began :: body) @ [ Jump (-List.length body) ]
  in
  let code = Array.of_list (emit (Group (0, tree)) @ [ Accept ]) in
  { code; first = first_characters tree; groups; registers = !registers }

let regexp source = compile (parse ~fold:false source)
let regexp_case_fold source = compile (parse ~fold:true source)

let exactly ~fold text =
  compile (Sequence (List.map (literal ~fold) (List.of_seq (String.to_seq text))), 1)

let regexp_string text = exactly ~fold:false text
let regexp_string_case_fold text = exactly ~fold:true text

let quote text =
  let quoted = Buffer.create (String.length text) in
  let add c =
    if String.contains "$^\\.*+?[]" c then Buffer.add_char quoted '\\';
    Buffer.add_char quoted c
  in
  String.iter add text;
  Buffer.contents quoted

(* Matching *)

type attempt = { regexp : regexp; text : string; marks : int array; partial : bool }

let holds anchor text pos =
  let is_word i = i >= 0 && i < String.length text && is_word_letter text.[i] in
  match anchor with
  | Line_start -> pos = 0 || text.[pos - 1] = '\n'
  | Line_end -> pos = String.length text || text.[pos] = '\n'
  | Word_edge -> is_word (pos - 1) <> is_word pos

let rec span set text pos =
  if pos < String.length text && is_in set text.[pos] then span set text (pos + 1) else pos

let out_of_text a =
  if a.partial then a.marks.(1) <- String.length a.text;
  a.partial

(* On failure, the marks are as they were. *)
let rec run a pc pos =
  match a.regexp.code.(pc) with
  | Accept -> true
  | Take _ when pos = String.length a.text -> out_of_text a
  | Take set -> is_in set a.text.[pos] && run a (pc + 1) (pos + 1)
  | Take_many set when a.partial && span set a.text pos = String.length a.text -> out_of_text a
  | Take_many set -> giving_back a (pc + 1) pos (span set a.text pos)
  | Check Word_edge when a.text = "" -> out_of_text a
  | Check anchor -> holds anchor a.text pos && run a (pc + 1) pos
  | Check_moved register -> a.marks.(register) <> pos && run a (pc + 1) pos
  | Jump offset -> run a (pc + offset) pos
  | Try_else offset -> run a (pc + 1) pos || run a (pc + offset) pos
  | Take_group group ->
      let is_set = group < a.regexp.groups && a.marks.((2 * group) + 1) >= 0 in
      is_set && repeating a (pc + 1) pos a.marks.(2 * group) a.marks.((2 * group) + 1)
  | Save register -> marking a (pc + 1) pos register pos
  | Forget register -> marking a (pc + 1) pos register (-1)

and marking a pc pos register mark =
  let before = a.marks.(register) in
  a.marks.(register) <- mark;
  run a pc pos || (a.marks.(register) <- before; false)

and giving_back a pc least pos = run a pc pos || (pos > least && giving_back a pc least (pos - 1))

and repeating a pc pos from stop =
  if from >= stop then run a pc pos
  else if pos = String.length a.text then out_of_text a
  else a.text.[pos] = a.text.[from] && repeating a pc (pos + 1) (from + 1) stop

(* The bounds of the groups of the latest match; empty after a failure. *)
let latest : int array CamlinternalDls.key = CamlinternalDls.new_key (fun () -> [||])

(* The next position, up to [last], that has a character of [set] or none at all. *)
let rec skip set text pos step last =
  if pos = last || pos >= String.length text || is_in set (String.unsafe_get text pos) then pos
  else skip set text (pos + step) step last

(* Tries the positions from [start] to [last], and gives the first that matches, or -1. *)
let search caller ?(partial = false) regexp text start last =
  if start < 0 || start > String.length text then invalid_arg ("Str." ^ caller);
  let a = { regexp; text; marks = Array.make regexp.registers (-1); partial } in
  let step = if last < start then -1 else 1 in
  let rec from pos =
    let pos = match regexp.first with Some set -> skip set text pos step last | None -> pos in
    if run a 0 pos then pos else if pos = last then -1 else from (pos + step)
  in
  let found = from start in
  let count = 2 * regexp.groups in
  CamlinternalDls.set latest
    (if found < 0 then [||]
     else if count = regexp.registers then a.marks
     else Array.sub a.marks 0 count);
  found

let or_raise pos = if pos < 0 then raise Not_found else pos
let next_match regexp text start = search "search_forward" regexp text start (String.length text)
let string_match regexp text pos = search "string_match" regexp text pos pos >= 0

let string_partial_match regexp text pos =
  search "string_partial_match" ~partial:true regexp text pos pos >= 0

let search_forward regexp text start = or_raise (next_match regexp text start)
let search_backward regexp text start = or_raise (search "search_backward" regexp text start 0)

let bounds caller group =
  let marks = CamlinternalDls.get latest in
  if group < 0 || group >= Array.length marks / 2 then invalid_arg ("Str." ^ caller);
  (or_raise marks.(2 * group), or_raise marks.((2 * group) + 1))

let between text start stop = String.sub text start (stop - start)
let group_beginning group = fst (bounds "group_beginning" group)
let group_end group = snd (bounds "group_end" group)
let match_beginning () = group_beginning 0
let match_end () = group_end 0

let matched_group group text =
  let start, stop = bounds "matched_group" group in
  between text start stop

let matched_string text = matched_group 0 text
let string_before text pos = String.sub text 0 pos
let string_after text pos = between text pos (String.length text)
let first_chars = string_before
let last_chars text count = String.sub text (String.length text - count) count

(* Replacing *)

let replace_matched template text =
  let filled = Buffer.create (String.length template) in
  let expansion = function
    | '\\' -> "\\"
    | '0' .. '9' as digit -> (
        try matched_group (Char.code digit - 48) text
        with Not_found | Invalid_argument _ -> failwith "Str.replace: reference to unmatched group")
    | c -> "\\" ^ String.make 1 c
  in
  let step escaped c =
    if escaped then Buffer.add_string filled (expansion c)
    else if c <> '\\' then Buffer.add_char filled c;
    c = '\\' && not escaped
  in
  if String.fold_left step false template then failwith "Str.replace: illegal backslash sequence";
  Buffer.contents filled

let substitute ~all regexp replacement text =
  let length = String.length text in
  let result = Buffer.create length in
  let rec copy_from copied start =
    match if start > length then -1 else next_match regexp text start with
    | -1 -> Buffer.add_substring result text copied (length - copied)
    | pos ->
        let stop = match_end () in
        Buffer.add_substring result text copied (pos - copied);
        Buffer.add_string result (replacement text);
        copy_from stop (if not all then max_int else if stop = pos then stop + 1 else stop)
  in
  copy_from 0 0;
  Buffer.contents result

let global_substitute regexp replacement text = substitute ~all:true regexp replacement text
let substitute_first regexp replacement text = substitute ~all:false regexp replacement text
let global_replace regexp template text = global_substitute regexp (replace_matched template) text
let replace_first regexp template text = substitute_first regexp (replace_matched template) text

(* Splitting *)

(* The next match that ends after [start]. *)
let next_delimiter regexp text start =
  let pos = next_match regexp text start in
  if pos < 0 || match_end () > start then pos
  else if start < String.length text then next_match regexp text (start + 1)
  else -1

(* Pieces alternate with delimiters; the first and the last are pieces, which may be empty. *)
let[@tail_mod_cons] rec cut regexp text start limit =
  match if limit = 1 then -1 else next_delimiter regexp text start with
  | -1 -> [ Text (string_after text start) ]
  | pos ->
      let stop = match_end () in
      let delimiter = Delim (between text pos stop) in
      Text (between text start pos) :: delimiter :: cut regexp text stop (limit - 1)

let pieces parts = List.filter_map (function Text piece -> Some piece | Delim _ -> None) parts

let bounded_split regexp text limit =
  let start = if string_match regexp text 0 then match_end () else 0 in
  match List.rev (pieces (cut regexp text start limit)) with
  | "" :: latest_first | latest_first -> List.rev latest_first

let bounded_split_delim regexp text limit =
  if text = "" then [] else pieces (cut regexp text 0 limit)

let bounded_full_split regexp text limit = List.filter (( <> ) (Text "")) (cut regexp text 0 limit)
let split regexp text = bounded_split regexp text 0
let split_delim regexp text = bounded_split_delim regexp text 0
let full_split regexp text = bounded_full_split regexp text 0
