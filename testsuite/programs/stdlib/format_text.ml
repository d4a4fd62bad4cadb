(* Formats that are parsed at run time, printed with, and scanned with. *)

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

let spec letters =
  "%" ^ phrase 3 [ "-"; "0"; "+"; " "; "#" ] ^ pick [ ""; "1"; "9" ] ^ pick [ ""; ".0"; ".4" ]
  ^ pick letters

let print_with letters model values =
  for _ = 1 to 1500 do
    let text = spec letters in
    note "\n%s " text;
    attempt (fun () -> note (Scanf.format_from_string text model) (pick values))
  done

let scan_with texts model show parts =
  for _ = 1 to 1500 do
    let text = pick texts and input = phrase 6 parts in
    note "\n%s %S " text input;
    attempt (fun () ->
        let format = Scanf.format_from_string text model ^^ "%n" in
        Scanf.sscanf input format (fun v count -> note show v; note " %d" count))
  done

let () =
  section "printing" (fun () ->
      print_with [ "d"; "i"; "u"; "x"; "X"; "o" ] "%d" [ 0; 7; 1234567; 255 ];
      print_with [ "ld"; "lu"; "lx" ] "%ld" [ -1l; -123456l; 1000l ];
      print_with [ "f"; "e"; "G"; "F"; "h"; "H" ] "%f" [ 0.; -1.5; 1e20; nan; neg_infinity; 100. ];
      print_with [ "s"; "S" ] "%s" [ ""; "a\"b"; "-1" ]);
  section "parsing" (fun () ->
      let parts =
        [ "%"; "%"; "%"; "@"; "d"; "s"; "c"; "l"; "_"; "0"; "5"; "."; "*"; "["; "]"; "{"; "}"; "(";
          ")"; "<"; ">"; " "; ";"; "a"; "-"; "^"; "!"; "r"; "F" ]
      in
      for _ = 1 to 6000 do
        let text = phrase 8 parts in
        note "\n%s " text;
        match CamlinternalFormat.fmt_ebb_of_string text with
        | Fmt_EBB fmt -> note "%S" (Marshal.to_string fmt [ No_sharing ])
        | exception Failure _ -> note "refused"
      done);
  section "scanning" (fun () ->
      scan_with [ "%d"; "%i"; "%x"; "%o"; "%u"; "%2d"; " %d "; "%3i"; "%_d-%d"; "%d\n" ] "%d" "%d"
        [ "0"; "1"; "9"; "x"; "f"; "-"; "+"; "_"; " "; "b"; "\n"; "\r" ];
      scan_with [ "%f"; "%4f"; "%.1f"; "%e" ] "%f" "%h" [ "0"; "12"; "."; "e"; "-"; "_"; " " ];
      scan_with [ "%s"; "%2s"; "%s@:"; "%[a-b]"; "%[^:]@:"; "%S"; "%s@ a"; "%s%!" ] "%s" "%S"
        [ "a"; "b"; ":"; " "; "\""; "\""; "\\"; "n"; "065"; "x4"; "\n" ];
      scan_with [ "%c"; "%C"; " %c" ] "%c" "%C" [ "'"; "'"; "a"; "\\"; "t"; "300" ];
      scan_with [ "%B" ] "%B" "%B" [ "true"; "false"; "t"; " "; "x" ])
