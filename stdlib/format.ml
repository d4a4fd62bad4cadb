(* Oppen's algorithm. Items wait in a queue until their size is known or is sure not to fit. The
   size of a box is that of its contents, and the size of a hint that of the text up to the next
   hint in its box. Sizes are differences of the running total of queued lengths. *)

open CamlinternalFormatBasics
open CamlinternalPrint
module Dls = CamlinternalDls

type stag = ..
type tag = string
type stag += String_tag of tag
type geometry = { max_indent : int; margin : int }

type formatter_out_functions = {
  out_string : string -> int -> int -> unit;
  out_flush : unit -> unit;
  out_newline : unit -> unit;
  out_spaces : int -> unit;
  out_indent : int -> unit;
}

type formatter_stag_functions = {
  mark_open_stag : stag -> string;
  mark_close_stag : stag -> string;
  print_open_stag : stag -> unit;
  print_close_stag : stag -> unit;
}

type symbolic_output_item =
  | Output_flush
  | Output_newline
  | Output_string of string
  | Output_spaces of int
  | Output_indent of int

(* Text, then spaces or an offset, then text. *)
type gap = string * int * string

type token =
  | Text of string
  | Slice of { source : string; pos : int; len : int }
  | Hint of { fits : gap; breaks : gap }
  | Begin of int * block_type
  | End
  | Newline
  | If_newline
  | Begin_tabs
  | End_tabs
  | Set_tab
  | Tab_hint of int * int
  | Mark_open of stag
  | Mark_close

(* A negative [size] is not known yet: it is minus the running total when the item came. *)
type item = { token : token; length : int; mutable size : int }

(* [room] is the space that a new line of the box has. *)
type box = { kind : block_type; room : int }

type formatter = {
  (* Measuring *)
  queue : item Queue.t;
  mutable unsized : (item * int) list;  (** boxes and hints, with the total after each *)
  mutable queued_total : int;
  mutable printed_total : int;
  mutable depth : int;
  mutable open_tags : stag list;
  (* Printing *)
  mutable boxes : box list;
  mutable tab_stops : int list list;
  mutable marked_tags : stag list;
  mutable space_left : int;
  mutable indentation : int;
  mutable at_line_start : bool;
  (* Settings *)
  mutable line_width : int;
  mutable indent_limit : int;
  mutable least_room : int;
  mutable depth_limit : int;
  mutable ellipsis : string;
  mutable prints_tags : bool;
  mutable marks_tags : bool;
  mutable out : formatter_out_functions;
  mutable tags : formatter_stag_functions;
}

let pp_infinity = 1_000_000_010

(* Printing items *)

let write f text = f.out.out_string text 0 (String.length text)
let column f = f.line_width - f.space_left

let write_slice f size source pos len =
  f.space_left <- f.space_left - size;
  f.out.out_string source pos len;
  f.at_line_start <- false

let write_text f text =
  if text <> "" then write_slice f (String.length text) text 0 (String.length text)

let stay_on_line f (before, spaces, after) =
  write_text f before;
  f.space_left <- f.space_left - spaces;
  f.out.out_spaces spaces;
  write_text f after

let start_line f room (before, offset, after) =
  write_text f before;
  f.out.out_newline ();
  f.at_line_start <- true;
  f.indentation <- Int.min f.indent_limit (f.line_width - room + offset);
  f.space_left <- f.line_width - f.indentation;
  f.out.out_indent f.indentation;
  write_text f after

let no_gap = ("", 0, "")

let enter_box f size indent kind =
  (if column f > f.indent_limit then
     match f.boxes with
     | [] -> f.out.out_newline ()
     | { kind = Pp_fits | Pp_hbox; _ } :: _ -> ()
     | { room; _ } :: _ -> if room > f.space_left then start_line f room no_gap);
  let kind = if kind = Pp_vbox || size > f.space_left then kind else Pp_fits in
  f.boxes <- { kind; room = f.space_left - indent } :: f.boxes

let must_break f box size (before, offset, _) =
  let overflows = size + String.length before > f.space_left in
  match box.kind with
  | Pp_fits | Pp_hbox -> false
  | Pp_vbox | Pp_hvbox -> true
  | Pp_hovbox -> overflows
  | Pp_box ->
      (not f.at_line_start) && (overflows || f.indentation > f.line_width - box.room + offset)

let move_to_tab f stops spaces offset =
  let here = column f in
  match (List.find_opt (fun stop -> stop >= here) stops, stops) with
  | Some stop, _ -> stay_on_line f ("", stop - here + spaces, "")
  | None, [] -> stay_on_line f ("", spaces, "")
  | None, first :: _ -> start_line f f.line_width ("", first + offset, "")

let drop_next_item f =
  match Queue.take_opt f.queue with
  | None -> ()
  | Some { size; length; _ } ->
      f.printed_total <- f.printed_total - length;
      f.space_left <- f.space_left + size

let outer = function [] -> [] | _ :: enclosing -> enclosing

let print_token f size token =
  match (token, f.boxes, f.tab_stops) with
  | Text text, _, _ -> write_slice f size text 0 (String.length text)
  | Slice { source; pos; len }, _, _ -> write_slice f size source pos len
  | Begin (indent, kind), _, _ -> enter_box f size indent kind
  | End, boxes, _ -> f.boxes <- outer boxes
  | Hint { fits; breaks }, box :: _, _ ->
      if must_break f box size breaks then start_line f box.room breaks else stay_on_line f fits
  | Newline, box :: _, _ -> start_line f box.room no_gap
  | Newline, [], _ -> f.out.out_newline ()
  | If_newline, _, _ -> if column f <> f.indentation then drop_next_item f
  | Begin_tabs, _, enclosing -> f.tab_stops <- [] :: enclosing
  | End_tabs, _, stops -> f.tab_stops <- outer stops
  | Set_tab, _, stops :: enclosing ->
      f.tab_stops <- List.merge compare stops [ column f ] :: enclosing
  | Tab_hint (spaces, offset), _, stops :: _ -> move_to_tab f stops spaces offset
  | Hint _, [], _ | (Set_tab | Tab_hint _), _, [] -> ()
  | Mark_open tag, _, _ ->
      write f (f.tags.mark_open_stag tag);
      f.marked_tags <- tag :: f.marked_tags
  | Mark_close, _, _ -> (
      match f.marked_tags with
      | [] -> ()
      | tag :: enclosing ->
          f.marked_tags <- enclosing;
          write f (f.tags.mark_close_stag tag))

let rec print_ready f =
  if not (Queue.is_empty f.queue) then
    let { token; length; size } = Queue.peek f.queue in
    if size >= 0 || f.queued_total - f.printed_total >= f.space_left then begin
      Queue.drop f.queue;
      print_token f (if size >= 0 then size else pp_infinity) token;
      f.printed_total <- f.printed_total + length;
      print_ready f
    end

(* Measuring items *)

let enqueue f item =
  f.queued_total <- f.queued_total + item.length;
  Queue.add item f.queue

let enqueue_mark f token = enqueue f { token; length = 0; size = 0 }

let enqueue_sized f length token =
  enqueue f { token; length; size = length };
  print_ready f

let is_visible f = f.depth < f.depth_limit
let submit f length token = if is_visible f then enqueue_sized f length token

(* Gives the innermost unsized item its size, if it is of the kind asked for. *)
let settle f ~box =
  match f.unsized with
  | (_, total) :: _ when total < f.printed_total -> f.unsized <- [] (* all printed already *)
  | (item, _) :: enclosing when box = match item.token with Begin _ -> true | _ -> false ->
      item.size <- item.size + f.queued_total;
      f.unsized <- enclosing
  | _ -> ()

let enqueue_unsized f ~hint length token =
  let item = { token; length; size = -f.queued_total } in
  enqueue f item;
  if hint then settle f ~box:false;
  f.unsized <- (item, f.queued_total) :: f.unsized

let open_any_box f indent kind =
  f.depth <- f.depth + 1;
  if is_visible f then enqueue_unsized f ~hint:false 0 (Begin (indent, kind))
  else if f.depth = f.depth_limit then enqueue_sized f (String.length f.ellipsis) (Text f.ellipsis)

let pp_close_box f () =
  if f.depth > 1 then begin
    if is_visible f then begin
      enqueue_mark f End;
      settle f ~box:false;
      settle f ~box:true
    end;
    f.depth <- f.depth - 1
  end

(* Drops all pending text, and opens the outermost box, which only a flush closes. *)
let restart f =
  Queue.clear f.queue;
  f.unsized <- [];
  f.boxes <- [];
  f.tab_stops <- [];
  f.open_tags <- [];
  f.marked_tags <- [];
  f.queued_total <- 1;
  f.printed_total <- 1;
  f.indentation <- 0;
  f.space_left <- f.line_width;
  f.depth <- 0;
  open_any_box f 0 Pp_hovbox

let pp_open_stag f tag =
  if f.prints_tags then begin
    f.open_tags <- tag :: f.open_tags;
    f.tags.print_open_stag tag
  end;
  if f.marks_tags then enqueue_mark f (Mark_open tag)

let pp_close_stag f () =
  if f.marks_tags then enqueue_mark f Mark_close;
  match f.open_tags with
  | tag :: enclosing when f.prints_tags ->
      f.open_tags <- enclosing;
      f.tags.print_close_stag tag
  | _ -> ()

let drain f ~newline =
  List.iter (fun _ -> pp_close_stag f ()) f.open_tags;
  while f.depth > 1 do
    pp_close_box f ()
  done;
  f.queued_total <- pp_infinity;
  print_ready f;
  if newline then f.out.out_newline ();
  restart f

(* The operations *)

let pp_print_flush f () =
  drain f ~newline:false;
  f.out.out_flush ()

let pp_print_newline f () =
  drain f ~newline:true;
  f.out.out_flush ()

let pp_print_as f width text = submit f width (Text text)
let pp_print_substring_as ~pos ~len f width source = submit f width (Slice { source; pos; len })
let pp_print_substring ~pos ~len f source = pp_print_substring_as ~pos ~len f len source
let pp_print_string f text = pp_print_as f (String.length text) text
let pp_print_bytes f data = pp_print_string f (Bytes.to_string data)
let pp_print_char f c = pp_print_string f (String.make 1 c)
let pp_print_bool f b = pp_print_string f (string_of_bool b)
let pp_print_int f n = pp_print_string f (string_of_int n)
let pp_print_float f x = pp_print_string f (string_of_float x)
let pp_print_nothing _ () = ()
let pp_open_box f indent = open_any_box f indent Pp_box
let pp_open_hovbox f indent = open_any_box f indent Pp_hovbox
let pp_open_hvbox f indent = open_any_box f indent Pp_hvbox
let pp_open_vbox f indent = open_any_box f indent Pp_vbox
let pp_open_hbox f () = open_any_box f 0 Pp_hbox
let pp_force_newline f () = submit f 0 Newline
let pp_print_if_newline f () = submit f 0 If_newline
let submit_hint f length token = if is_visible f then enqueue_unsized f ~hint:true length token

let pp_print_custom_break f ~fits ~breaks =
  let before, spaces, after = fits in
  submit_hint f (String.length before + spaces + String.length after) (Hint { fits; breaks })

let pp_print_break f spaces offset =
  submit_hint f spaces (Hint { fits = ("", spaces, ""); breaks = ("", offset, "") })

let pp_print_space f () = pp_print_break f 1 0
let pp_print_cut f () = pp_print_break f 0 0
let pp_print_tbreak f spaces offset = submit_hint f spaces (Tab_hint (spaces, offset))
let pp_print_tab f () = pp_print_tbreak f 0 0
let pp_set_tab f () = submit f 0 Set_tab

let pp_open_tbox f () =
  f.depth <- f.depth + 1;
  submit f 0 Begin_tabs

let pp_close_tbox f () =
  if f.depth > 1 && is_visible f then begin
    enqueue_sized f 0 End_tabs;
    f.depth <- f.depth - 1
  end

(* Settings *)

let finite n = Int.min n (pp_infinity - 1)

let pp_set_max_indent f limit =
  if limit > 1 && limit < f.line_width then begin
    f.indent_limit <- limit;
    f.least_room <- f.line_width - limit;
    restart f
  end

let pp_set_margin f width =
  if width >= 1 then begin
    let width = finite width in
    f.line_width <- width;
    pp_set_max_indent f
      (if f.indent_limit <= width then f.indent_limit
       else Int.max (width - f.least_room) (width / 2))
  end

let geometry_fault { max_indent; margin } =
  if max_indent < 2 then Some "max_indent < 2"
  else if margin <= max_indent then Some "margin <= max_indent"
  else if margin >= pp_infinity then Some "margin >= pp_infinity"
  else None

let check_geometry geometry = geometry_fault geometry = None
let pp_get_geometry f () = { max_indent = f.indent_limit; margin = f.line_width }

let pp_update_geometry f update =
  let wanted = update (pp_get_geometry f ()) in
  pp_set_margin f wanted.margin;
  pp_set_max_indent f wanted.max_indent

let pp_safe_set_geometry f ~max_indent ~margin =
  if check_geometry { max_indent; margin } then
    pp_update_geometry f (fun _ -> { max_indent; margin })

let pp_set_geometry f ~max_indent ~margin =
  match geometry_fault { max_indent; margin } with
  | Some fault -> invalid_arg ("Format.pp_set_geometry: " ^ fault)
  | None -> pp_safe_set_geometry f ~max_indent ~margin

let pp_get_margin f () = f.line_width
let pp_get_max_indent f () = f.indent_limit
let pp_set_max_boxes f limit = if limit > 1 then f.depth_limit <- limit
let pp_get_max_boxes f () = f.depth_limit
let pp_over_max_boxes f () = f.depth = f.depth_limit
let pp_set_ellipsis_text f text = f.ellipsis <- text
let pp_get_ellipsis_text f () = f.ellipsis
let pp_set_print_tags f enabled = f.prints_tags <- enabled
let pp_set_mark_tags f enabled = f.marks_tags <- enabled
let pp_get_print_tags f () = f.prints_tags
let pp_get_mark_tags f () = f.marks_tags

let pp_set_tags f enabled =
  f.prints_tags <- enabled;
  f.marks_tags <- enabled

let pp_set_formatter_stag_functions f functions = f.tags <- functions
let pp_get_formatter_stag_functions f () = f.tags
let pp_set_formatter_out_functions f functions = f.out <- functions
let pp_get_formatter_out_functions f () = f.out

let pp_set_formatter_output_functions f out_string out_flush =
  f.out <- { f.out with out_string; out_flush }

let pp_get_formatter_output_functions f () = (f.out.out_string, f.out.out_flush)

(* Destinations *)

let blanks = "                                                                                "

let rec write_blanks f count =
  if count > 0 then begin
    f.out.out_string blanks 0 (Int.min count (String.length blanks));
    write_blanks f (count - String.length blanks)
  end

(* Newlines and spaces go through whichever [out_string] the formatter has at the time. *)
let redirect f out_string out_flush =
  let out_spaces = write_blanks f and out_newline () = write f "\n" in
  f.out <- { out_string; out_flush; out_newline; out_spaces; out_indent = out_spaces }

let default_tags =
  let mark opening = function String_tag name -> opening ^ name ^ ">" | _ -> "" in
  let mark_open_stag tag = mark "<" tag and mark_close_stag tag = mark "</" tag in
  { mark_open_stag; mark_close_stag; print_open_stag = ignore; print_close_stag = ignore }

let formatter_of_out_functions out =
  let f =
    {
      queue = Queue.create ();
      unsized = [];
      queued_total = 0;
      printed_total = 0;
      depth = 0;
      open_tags = [];
      boxes = [];
      tab_stops = [];
      marked_tags = [];
      space_left = 0;
      indentation = 0;
      at_line_start = true;
      line_width = 78;
      indent_limit = 68;
      least_room = 10;
      depth_limit = max_int;
      ellipsis = ".";
      prints_tags = false;
      marks_tags = false;
      out;
      tags = default_tags;
    }
  in
  restart f;
  f

let make_formatter out_string out_flush =
  let out =
    { out_string; out_flush; out_newline = ignore; out_spaces = ignore; out_indent = ignore }
  in
  let f = formatter_of_out_functions out in
  redirect f out_string out_flush;
  f

let pp_set_formatter_out_channel f channel =
  redirect f (output_substring channel) (fun () -> flush channel)

let formatter_of_out_channel channel =
  make_formatter (output_substring channel) (fun () -> flush channel)

let formatter_of_buffer buffer = make_formatter (Buffer.add_substring buffer) ignore

let take_contents buffer f =
  drain f ~newline:false;
  let text = Buffer.contents buffer in
  Buffer.reset buffer;
  text

let holding_formatter out_string out_flush =
  let held = Buffer.create 512 in
  let release () =
    let text = Buffer.contents held in
    Buffer.clear held;
    out_string text 0 (String.length text);
    out_flush ()
  in
  make_formatter (Buffer.add_substring held) release

let make_synchronized_formatter out_string out_flush =
  Dls.new_key (fun () -> holding_formatter out_string out_flush)

let synchronized_formatter_of_out_channel channel =
  make_synchronized_formatter (output_substring channel) (fun () -> flush channel)

let per_domain first create =
  Dls.new_key (fun () -> if Dls.is_main_domain () then first else create ())

let standard_key first channel =
  per_domain first (fun () ->
      let f = holding_formatter (output_substring channel) (fun () -> flush channel) in
      Dls.at_exit (pp_print_flush f);
      f)

let std_formatter = formatter_of_out_channel stdout
let err_formatter = formatter_of_out_channel stderr
let stdbuf = Buffer.create 512
let str_formatter = formatter_of_buffer stdbuf
let std_key = standard_key std_formatter stdout
let err_key = standard_key err_formatter stderr
let stdbuf_key = per_domain stdbuf (fun () -> Buffer.create 512)
let get_stdbuf () = Dls.get stdbuf_key
let str_key = per_domain str_formatter (fun () -> formatter_of_buffer (get_stdbuf ()))
let get_std_formatter () = Dls.get std_key
let get_err_formatter () = Dls.get err_key
let get_str_formatter () = Dls.get str_key
let flush_str_formatter () = take_contents (get_stdbuf ()) (get_str_formatter ())

let () =
  at_exit (fun () ->
      pp_print_flush (get_std_formatter ()) ();
      pp_print_flush (get_err_formatter ()) ())

type symbolic_output_buffer = { mutable latest_first : symbolic_output_item list }

let make_symbolic_output_buffer () = { latest_first = [] }
let clear_symbolic_output_buffer record = record.latest_first <- []
let get_symbolic_output_buffer record = List.rev record.latest_first
let add_symbolic_output_item record item = record.latest_first <- item :: record.latest_first

let flush_symbolic_output_buffer record =
  let calls = get_symbolic_output_buffer record in
  clear_symbolic_output_buffer record;
  calls

let formatter_of_symbolic_output_buffer record =
  let add = add_symbolic_output_item record in
  formatter_of_out_functions
    {
      out_string = (fun text pos len -> add (Output_string (String.sub text pos len)));
      out_flush = (fun () -> add Output_flush);
      out_newline = (fun () -> add Output_newline);
      out_spaces = (fun count -> add (Output_spaces count));
      out_indent = (fun count -> add (Output_indent count));
    }

(* Collections *)

let pp_print_iter ?(pp_sep = pp_print_cut) iter print f collection =
  let started = ref false in
  let print_element x =
    if !started then pp_sep f () else started := true;
    print f x
  in
  iter print_element collection

let pp_print_list ?pp_sep print f list = pp_print_iter ?pp_sep List.iter print f list
let pp_print_array ?pp_sep print f array = pp_print_iter ?pp_sep Array.iter print f array
let pp_print_seq ?pp_sep print f seq = pp_print_iter ?pp_sep Seq.iter print f seq

let pp_print_option ?(none = pp_print_nothing) print f = function
  | Some x -> print f x
  | None -> none f ()

let pp_print_result ~ok ~error f = function Ok x -> ok f x | Error problem -> error f problem

let pp_print_either ~left ~right f = function
  | Either.Left x -> left f x
  | Either.Right y -> right f y

let pp_print_text f text =
  let start = ref 0 in
  let word stop =
    pp_print_substring ~pos:!start ~len:(stop - !start) f text;
    start := stop + 1
  in
  let visit i c =
    if c = ' ' || c = '\n' then begin
      word i;
      if c = ' ' then pp_print_space f () else pp_force_newline f ()
    end
  in
  String.iteri visit text;
  if !start < String.length text then word (String.length text)

(* Formats *)

let obey f = function
  | Break (_, spaces, offset) -> pp_print_break f spaces offset
  | Close_box -> pp_close_box f ()
  | Close_tag -> pp_close_stag f ()
  | Force_newline -> pp_force_newline f ()
  | Flush_newline -> pp_print_newline f ()
  | FFlush -> pp_print_flush f ()
  | Escaped_at -> pp_print_char f '@'
  | Escaped_percent -> pp_print_char f '%'
  | Scan_indic c -> String.iter (pp_print_char f) ("@" ^ String.make 1 c)
  | Magic_size _ -> ()

(* Prints a text, at the width that the piece before it gives, if any. *)
let print_after earlier f text =
  match earlier with
  | Acc_formatting_lit (_, Magic_size (_, width)) -> pp_print_as f width text
  | _ -> pp_print_string f text

(* [run earlier f printer] prints a [%a] or [%t] piece. *)
let rec replay run f acc =
  match acc with
  | End_of_acc -> ()
  | Acc_string_literal (earlier, text) | Acc_data_string (earlier, text) ->
      replay run f earlier;
      print_after earlier f text
  | Acc_char_literal (earlier, c) | Acc_data_char (earlier, c) ->
      replay run f earlier;
      print_after earlier f (String.make 1 c)
  | Acc_delay (earlier, printer) ->
      replay run f earlier;
      run earlier f printer
  | Acc_formatting_lit (earlier, indication) ->
      replay run f earlier;
      obey f indication
  | Acc_formatting_gen (earlier, Acc_open_tag name) ->
      replay run f earlier;
      pp_open_stag f (String_tag (description run name))
  | Acc_formatting_gen (earlier, Acc_open_box box) ->
      replay run f earlier;
      let indent, kind = CamlinternalFormat.open_box_of_string (description run box) in
      open_any_box f indent kind
  | Acc_flush earlier ->
      replay run f earlier;
      pp_print_flush f ()
  | Acc_invalid_arg (earlier, message) ->
      replay run f earlier;
      invalid_arg message

and render run acc =
  let buffer = Buffer.create 64 in
  let f = formatter_of_buffer buffer in
  replay run f acc;
  take_contents buffer f

(* The text between the angle brackets of a box or a tag. *)
and description run acc =
  let text =
    match acc with
    | End_of_acc -> ""
    | Acc_string_literal (End_of_acc, text) -> text
    | _ -> render run acc
  in
  if String.length text < 2 then text else String.sub text 1 (String.length text - 2)

let run_printer _ f (printer : formatter -> unit) = printer f
let run_converter earlier f convert = print_after earlier f (convert ())
let collect finish (Format (fmt, _)) = make_printf finish End_of_acc fmt

let kdprintf continue format =
  collect (fun acc -> continue (fun f -> replay run_printer f acc)) format

let kasprintf continue format = collect (fun acc -> continue (render run_printer acc)) format
let ksprintf continue format = collect (fun acc -> continue (render run_converter acc)) format

let kfprintf continue f format =
  let finish acc =
    replay run_printer f acc;
    continue f
  in
  collect finish format

let ikfprintf continue f (Format (fmt, _)) = make_iprintf continue f fmt
let[@cria.keeps_caller] fprintf f format = collect (replay run_printer f) format
let[@cria.keeps_caller] printf format =
  collect (fun acc -> replay run_printer (get_std_formatter ()) acc) format
let[@cria.keeps_caller] eprintf format =
  collect (fun acc -> replay run_printer (get_err_formatter ()) acc) format
let ifprintf f format = ikfprintf ignore f format
let[@cria.keeps_caller] dprintf format = kdprintf (fun print -> print) format
let[@cria.keeps_caller] asprintf format = collect (render run_printer) format
let[@cria.keeps_caller] sprintf format = collect (render run_converter) format

(* The standard formatter *)

let open_box x = pp_open_box (get_std_formatter ()) x
let close_box () = pp_close_box (get_std_formatter ()) ()
let open_hbox () = pp_open_hbox (get_std_formatter ()) ()
let open_vbox x = pp_open_vbox (get_std_formatter ()) x
let open_hvbox x = pp_open_hvbox (get_std_formatter ()) x
let open_hovbox x = pp_open_hovbox (get_std_formatter ()) x
let print_string x = pp_print_string (get_std_formatter ()) x
let print_substring ~pos ~len x = pp_print_substring ~pos ~len (get_std_formatter ()) x
let print_bytes x = pp_print_bytes (get_std_formatter ()) x
let print_as x y = pp_print_as (get_std_formatter ()) x y
let print_substring_as ~pos ~len x y = pp_print_substring_as ~pos ~len (get_std_formatter ()) x y
let print_int x = pp_print_int (get_std_formatter ()) x
let print_float x = pp_print_float (get_std_formatter ()) x
let print_char x = pp_print_char (get_std_formatter ()) x
let print_bool x = pp_print_bool (get_std_formatter ()) x
let print_space () = pp_print_space (get_std_formatter ()) ()
let print_cut () = pp_print_cut (get_std_formatter ()) ()
let print_break x y = pp_print_break (get_std_formatter ()) x y
let force_newline () = pp_force_newline (get_std_formatter ()) ()
let print_if_newline () = pp_print_if_newline (get_std_formatter ()) ()
let print_flush () = pp_print_flush (get_std_formatter ()) ()
let print_newline () = pp_print_newline (get_std_formatter ()) ()
let set_margin x = pp_set_margin (get_std_formatter ()) x
let get_margin () = pp_get_margin (get_std_formatter ()) ()
let set_max_indent x = pp_set_max_indent (get_std_formatter ()) x
let get_max_indent () = pp_get_max_indent (get_std_formatter ()) ()
let set_geometry ~max_indent ~margin = pp_set_geometry (get_std_formatter ()) ~max_indent ~margin

let safe_set_geometry ~max_indent ~margin =
  pp_safe_set_geometry (get_std_formatter ()) ~max_indent ~margin

let update_geometry x = pp_update_geometry (get_std_formatter ()) x
let get_geometry () = pp_get_geometry (get_std_formatter ()) ()
let set_max_boxes x = pp_set_max_boxes (get_std_formatter ()) x
let get_max_boxes () = pp_get_max_boxes (get_std_formatter ()) ()
let over_max_boxes () = pp_over_max_boxes (get_std_formatter ()) ()
let open_tbox () = pp_open_tbox (get_std_formatter ()) ()
let close_tbox () = pp_close_tbox (get_std_formatter ()) ()
let set_tab () = pp_set_tab (get_std_formatter ()) ()
let print_tab () = pp_print_tab (get_std_formatter ()) ()
let print_tbreak x y = pp_print_tbreak (get_std_formatter ()) x y
let set_ellipsis_text x = pp_set_ellipsis_text (get_std_formatter ()) x
let get_ellipsis_text () = pp_get_ellipsis_text (get_std_formatter ()) ()
let open_stag x = pp_open_stag (get_std_formatter ()) x
let close_stag () = pp_close_stag (get_std_formatter ()) ()
let set_tags x = pp_set_tags (get_std_formatter ()) x
let set_print_tags x = pp_set_print_tags (get_std_formatter ()) x
let set_mark_tags x = pp_set_mark_tags (get_std_formatter ()) x
let get_print_tags () = pp_get_print_tags (get_std_formatter ()) ()
let get_mark_tags () = pp_get_mark_tags (get_std_formatter ()) ()
let set_formatter_out_channel x = pp_set_formatter_out_channel (get_std_formatter ()) x

let set_formatter_output_functions x y =
  pp_set_formatter_output_functions (get_std_formatter ()) x y

let get_formatter_output_functions () = pp_get_formatter_output_functions (get_std_formatter ()) ()
let set_formatter_out_functions x = pp_set_formatter_out_functions (get_std_formatter ()) x
let get_formatter_out_functions () = pp_get_formatter_out_functions (get_std_formatter ()) ()
let set_formatter_stag_functions x = pp_set_formatter_stag_functions (get_std_formatter ()) x
let get_formatter_stag_functions () = pp_get_formatter_stag_functions (get_std_formatter ()) ()
