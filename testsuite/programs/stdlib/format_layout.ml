(* Random documents, laid out by Format. *)

(* Each section prints a digest of its log; run with any argument to see the log itself. *)
let log = Buffer.create 4096
let note format = Printf.bprintf log format

let section name body =
  Random.init 42;
  Buffer.clear log;
  body ();
  if Array.length Sys.argv > 1 then print_string (Buffer.contents log);
  Printf.printf "%s: %s\n" name (Digest.to_hex (Digest.string (Buffer.contents log)))

let attempt f = try f () with exn -> note "%s" (Printexc.to_string exn)
let pick choices = List.nth choices (Random.int (List.length choices))
let phrase most parts = String.concat "" (List.init (Random.int most) (fun _ -> pick parts))

open Format

let operation f =
  let small () = Random.int 5 in
  match Random.int 30 with
  | 0 -> pp_open_box f (small ())
  | 1 -> pp_open_hovbox f (small ())
  | 2 -> pp_open_hvbox f (small ())
  | 3 -> pick [ (fun () -> pp_open_vbox f 1); pp_open_hbox f ] ()
  | 4 | 5 | 6 -> pp_close_box f ()
  | 7 | 8 | 9 | 10 -> pp_print_space f ()
  | 11 | 12 -> pp_print_break f 2 (small () - 2)
  | 13 -> pp_print_custom_break f ~fits:(";", 1, "") ~breaks:(",", small (), "|")
  | 14 -> pick [ pp_force_newline; pp_print_cut; pp_print_if_newline ] f ()
  | 15 -> pick [ pp_open_tbox; pp_close_tbox; pp_set_tab; pp_set_tab; pp_print_tab ] f ()
  | 16 -> pp_print_tbreak f 1 (small ())
  | 17 -> pp_open_stag f (String_tag "t")
  | 18 -> pp_close_stag f ()
  | 19 -> pp_print_text f (phrase 6 [ " "; "\n"; "word" ])
  | 20 -> fprintf f "@[<hov %d>@<1>%s@;<2 1>%a@]@@" (small ()) "wide" pp_print_int 42
  | _ -> pp_print_string f (String.make (Random.int 9) 'x')

let () =
  section "layout" (fun () ->
      for _ = 1 to 1500 do
        let f = formatter_of_buffer log in
        pp_set_margin f (Random.int 50);
        if Random.bool () then pp_set_max_indent f (Random.int 30);
        if Random.int 5 = 0 then pp_set_max_boxes f (Random.int 6);
        pp_set_tags f (Random.bool ());
        note "%d %d\n" (pp_get_margin f ()) (pp_get_max_indent f ());
        for _ = 1 to 50 do
          operation f
        done;
        pp_print_newline f ()
      done)
