(* Draws format strings from a seed, and asks the library's parser what it makes of each.

   Those that it accepts go into accepted.ml, which compares its result with the compiler's.
   Each of the first few that it refuses goes into refused_N.ml.

   random_formats SEED COUNT REFUSALS *)

let state = Random.State.make [| int_of_string Sys.argv.(1) |]
let pick choices = choices.(Random.State.int state (Array.length choices))
let letter letters = String.make 1 letters.[Random.State.int state (String.length letters)]

let several most draw =
  String.concat "" (List.init (Random.State.int state (most + 1)) (fun _ -> draw ()))

let member () = pick [| "^"; "-"; "a"; "z"; "]"; "%%"; "%@"; "%" |]
let amount () = pick [| ""; ""; ""; "*"; "0"; "3"; "12"; "-4" |]

let prefix () =
  "%" ^ pick [| ""; ""; ""; "_" |] ^ several 2 (fun () -> pick [| ""; letter "0-+# " |]) ^ amount ()
  ^ pick [| ""; ""; "." ^ amount () |]

let description () =
  pick [| ""; "<" ^ several 4 (fun () -> pick [| " "; "1"; "-2"; "hov"; "%d" |]) ^ ">" |]

let rec item depth =
  match Random.State.int state (if depth = 0 then 9 else 10) with
  | 0 -> letter "ab <>[]{}()\n"
  | 1 | 2 | 3 -> prefix () ^ letter "diuxXofeEgGhHFsSbBcClnLNrat!%@,"
  | 4 -> prefix () ^ letter "lnL" ^ letter "diuxXo"
  | 5 -> prefix () ^ "[" ^ several 5 member ^ "]"
  | 6 -> "@" ^ letter "]}?.\n@, %<a"
  | 7 -> "@" ^ letter "[{;" ^ description ()
  | 8 -> pick [| "@" ^ description (); letter "%@"; "text" |]
  | _ -> prefix () ^ pick [| "{" ^ format (depth - 1) ^ "%}"; "(" ^ format (depth - 1) ^ "%)" |]

and format depth = several 3 (fun () -> item depth)

let write name text = Out_channel.with_open_text name (fun file -> output_string file text)

let prelude =
  {|let check (CamlinternalFormatBasics.Format (compiled, text)) =
  let (Fmt_EBB parsed) = CamlinternalFormat.fmt_ebb_of_string ~legacy_behavior:false text in
  if Obj.repr parsed <> Obj.repr compiled then Printf.printf "the parsers differ on %S\n" text
|}

let () =
  let accepted = Buffer.create 4096 and refusals = ref 0 in
  for _ = 1 to int_of_string Sys.argv.(2) do
    let text = format 2 in
    match CamlinternalFormat.fmt_ebb_of_string ~legacy_behavior:false text with
    | _ -> Printf.bprintf accepted "let () = check %S\n" text
    | exception Failure _ ->
        incr refusals;
        if !refusals <= int_of_string Sys.argv.(3) then
          write (Printf.sprintf "refused_%d.ml" !refusals)
            (Printf.sprintf "let _ = format_of_string %S\n" text)
  done;
  write "accepted.ml" (prelude ^ Buffer.contents accepted)
