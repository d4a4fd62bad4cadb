(* Str, Filename, Buffer and Unicode on random text. *)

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

let strings list = List.iter (note "%S;") list

let () =
  section "regular expressions" (fun () ->
      let syntax =
        [ "a"; "b"; "A"; "."; "*"; "+"; "?"; "\\|"; "\\("; "\\)"; "\\(a*\\)"; "\\(b\\|a\\)"; "[ab]";
          "[^a]"; "[]-b]"; "^"; "$"; "\\b"; " " ]
      in
      for _ = 1 to 2500 do
        let source = phrase 6 syntax and text = phrase 8 [ "a"; "a"; "b"; " "; "\n"; "A" ] in
        note "\n%S %S " source text;
        attempt (fun () ->
            let r = pick [ Str.regexp; Str.regexp; Str.regexp_case_fold ] source in
            note "%b " (Str.string_partial_match r text 0);
            strings (Str.split r text);
            strings (Str.bounded_split_delim r text 3);
            List.iter (function Str.Text t -> note "T%S" t | Delim d -> note "D%S" d) (Str.full_split r text);
            note "%S " (Str.global_replace r "<\\0>" text);
            note "%d " (Str.search_backward r text (String.length text));
            note "%S" (Str.matched_group 1 text))
      done);
  section "file names" (fun () ->
      for _ = 1 to 800 do
        let name = phrase 6 [ "/"; "."; "a"; "'" ] in
        strings Filename.[ name; basename name; dirname name; extension name; quote name; concat name "x" ];
        note "%b\n" (Filename.is_implicit name)
      done);
  section "substitution" (fun () ->
      for _ = 1 to 1500 do
        let text = phrase 7 [ "$"; "\\"; "a"; "("; ")"; "{"; "}"; " " ] in
        note "\n%S " text;
        attempt (fun () -> Buffer.add_substitute log (fun name -> "<" ^ name ^ ">") text)
      done);
  section "unicode" (fun () ->
      let bytes =
        [ "a"; "\x80"; "\xBF"; "\xC2"; "\xE0"; "\xED"; "\xA0"; "\xF0"; "\xF4"; "\x90"; "\xD8"; "\xDC" ]
      in
      for _ = 1 to 2000 do
        let text = pick bytes ^ phrase 5 bytes in
        note "\n%S" text;
        List.iter
          (fun decode ->
            let d = decode text 0 in
            note " %x/%d" (Uchar.to_int (Uchar.utf_decode_uchar d)) (Uchar.utf_decode_length d);
            Buffer.add_utf_8_uchar log (Uchar.utf_decode_uchar d);
            Buffer.add_utf_16le_uchar log (Uchar.utf_decode_uchar d))
          String.[ get_utf_8_uchar; get_utf_16be_uchar; get_utf_16le_uchar ]
      done);
  section "arguments" (fun () ->
      let options =
        Arg.align
          [ ("-n", Arg.Int (note "%d"), "<n> A number"); ("-v", Arg.Unit ignore, " Verbose");
            ("-s", Arg.Symbol ([ "a"; "b" ], note "%s"), " A symbol"); ("-hidden", Arg.Rest (note "%s"), "");
            ("-pair", Arg.Tuple [ Arg.Bool (note "%b"); Arg.Float (note "%f") ], "<b> <f>\tTwo");
            ("--", Arg.Rest_all strings, "Rest"); ("-bad", Arg.String (fun s -> raise (Arg.Bad s)), " No") ]
      in
      let words =
        [ "-n"; "-v"; "-s"; "a"; "1"; "true"; "-pair"; "--"; "-n=2"; "-v=1"; "-s=c"; "-help"; "-x"; "-bad"; "-hidden" ]
      in
      for _ = 1 to 600 do
        let argv = Array.init (Random.int 5) (fun _ -> pick words) and current = ref 0 in
        strings (Array.to_list argv);
        attempt (fun () -> Arg.parse_argv ~current argv options (note "[%s]") "usage");
        note " %d\n" !current
      done)
