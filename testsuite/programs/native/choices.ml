(* Strings whose first words hardly differ, and a switch with many keys but few cases. *)

let strings =
  [ ""; "\000"; "\000\000"; "a"; "a\000"; "ab"; "abc"; "abc\000"; "abc\001"; "abcd"; "abcdefg";
    "abcdefg\000"; "abcdefg\001"; "abcdefgh"; "abcdefghi"; "abcdefghj"; "a\255"; "b"; "\128"; "\255" ]

let[@inline never] kind = function
  | 'a' .. 'z' | '_' -> 'l'
  | 'A' .. 'Z' -> 'u'
  | '0' .. '9' -> 'd'
  | '(' | '[' | '{' -> 'o'
  | ')' | ']' | '}' -> 'c'
  | '+' | '-' | '*' | '/' -> 'm'
  | _ -> '.'

let[@inline never] sparse = function
  | -40 | -20 | 3 -> 1
  | -35 | -7 | 12 -> 2
  | -30 | -1 | 20 -> 3
  | _ -> 0

let () =
  let agree i (a : string) j b =
    let b = Bytes.to_string (Bytes.of_string b) in
    String.compare a b = compare i j && (a = b) = (i = j) && (a <> b) = (i <> j)
    && (String.compare a b < 0) = (i < j)
  in
  let check i a j b = if not (agree i a j b) then Printf.printf "wrong: %S %S\n" a b in
  List.iteri (fun i a -> List.iteri (check i a) strings) strings;
  print_endline (String.init 100 (fun i -> kind (Char.chr (30 + i))));
  for n = -43 to 23 do print_int (sparse n) done;
  print_newline ()
