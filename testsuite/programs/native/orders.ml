(* A test of the result of a comparison becomes a comparison of its operands. *)

(* Polymorphic, so that each copy has a guarded path and a generic one, which meet at the tests. *)
let rec verdicts a = function
  | [] -> ""
  | b :: rest ->
      let three = match compare a b with 0 -> "=" | order when order < 0 -> "<" | _ -> ">" in
      let weak = if compare a b <= 0 then "l" else "g" in
      let exact = if compare a b = 1 then "1" else "_" in
      let plain = if a >= b then "+" else if a <> b then "!" else "?" in
      String.concat "" [ three; weak; exact; plain; " "; verdicts a rest ]

let[@inline] show values = List.iter (fun a -> print_endline (verdicts a values)) values

let rec naive a b i =
  if i = String.length a || i = String.length b then compare (String.length a) (String.length b)
  else if a.[i] <> b.[i] then compare a.[i] b.[i]
  else naive a b (i + 1)

(* Strings that agree until about the end of a word, where padding may pass for characters. *)
let try_strings () =
  let ends = [ ""; "\000"; "\001"; "\255"; "\000\000"; "a\000"; "\000\007"; "ab" ] in
  let texts = List.concat (List.init 26 (fun n -> List.map (( ^ ) (String.make n 'k')) ends)) in
  let agrees a b = String.compare a b = compare (naive a b 0) 0 in
  List.for_all (fun a -> List.for_all (agrees a) texts) texts

(* A remainder is known to be small, so its tag cancels; but it may be negative. *)
let[@inline never] remainders x = ((x mod 1009 * 7) + (x mod -5)) mod 3, (x mod 7) asr 1, x mod 7 < 0

let () =
  show [ min_int; -1; 0; 1; max_int ];
  show [ nan; neg_infinity; -0.; 0.; 1.5 ];
  show [ Int64.min_int; 0L; Int64.max_int ];
  show [ (0, 1.); (0, nan); (1, 0.) ];
  show [ 3; Obj.magic "placeholder" ];
  Printf.printf "strings: %b\n" (try_strings ());
  List.iter
    (fun x ->
      let a, b, c = remainders x in
      Printf.printf "%d %d %b\n" a b c)
    [ -1_000_000_007; -1009; -1; 0; 6; 1_000_000_007 ]
