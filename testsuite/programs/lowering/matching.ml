(* Each match is compared, on every input, with a function that tries its cases one by one. *)
type t = A | B | C | D of int | E of t * t | F of { mutable v : t; w : float }

let small = [ A; B; C; D 0; D 1; D 7 ]
let values =
  small
  @ List.concat_map (fun a -> List.map (fun b -> E (a, b)) small) small
  @ List.map (fun v -> F { v; w = 1.5 }) small

let check name compiled cases =
  let wrong = ref 0 and chosen = Hashtbl.create 8 in
  List.iter (fun a -> List.iter (fun b ->
      let expected = Option.get (List.find_map (fun case -> case (a, b)) cases) in
      Hashtbl.replace chosen expected ();
      if compiled a b <> expected then incr wrong) values) values;
  Printf.printf "%s: %d results, %d wrong\n" name (Hashtbl.length chosen) !wrong

let () =
  check "alternatives"
    (fun a b -> match a, b with
       | (A | B), (A | C) -> -1
       | D x, _ | _, D x when x > 0 -> x
       | E (D x, _), (A | E (_, B)) | (F { v = D x; _ }, E _) -> 100 + x
       | _, E ((A | D 7), (B | C)) -> -2
       | x, y when x == y -> -3
       | F { w = 1.5; _ }, _ -> -4
       | _ -> -5)
    [ (function (A | B), (A | C) -> Some (-1) | _ -> None);
      (function D x, _ -> if x > 0 then Some x else None | _, D x when x > 0 -> Some x | _ -> None);
      (function E (D x, _), (A | E (_, B)) -> Some (100 + x) | _ -> None);
      (function F { v = D x; _ }, E _ -> Some (100 + x) | _ -> None);
      (function _, E ((A | D 7), (B | C)) -> Some (-2) | _ -> None);
      (fun (x, y) -> if x == y then Some (-3) else None);
      (function F _, _ -> Some (-4) | _ -> None);
      (fun _ -> Some (-5)) ]
  [@warning "-57"]

(* A decision tree for this would have 2^16 leaves. *)
let diagonal = function
  | (Some 1 | Some 2), (Some 1 | Some 2), (Some 1 | Some 2), (Some 1 | Some 2),
    (Some 1 | Some 2), (Some 1 | Some 2), (Some 1 | Some 2), (Some 1 | Some 2),
    (Some 1 | Some 2), (Some 1 | Some 2), (Some 1 | Some 2), (Some 1 | Some 2),
    (Some 1 | Some 2), (Some 1 | Some 2), (Some (1 as x) | Some (2 as x)), (Some (3 as y) | Some y) ->
    x + y
  | _ -> 0

let () =
  let s = Some 2 in
  Printf.printf "wide: %d %d\n" (diagonal (s, s, s, s, s, s, s, s, s, s, s, s, s, s, s, Some 9))
    (diagonal (s, s, s, s, s, s, s, s, s, s, s, s, s, None, s, s))

let word = function
  | "" -> 0 | "a" -> 1 | "b" -> 2 | "ab" -> 3 | "abc" -> 4 | "abd" -> 5 | "a\000\255" -> 6
  | "function" -> 7 | "functions" -> 8 | "functional" | "functioned" -> 9
  | "a string that is too long to be compared inline" -> 10
  | _ -> -1

let number = function 0. -> 0 | -1.5 -> 1 | 2. -> 2 | 1e300 -> 3 | -1e-300 -> 4 | _ -> 5
let wide = function 0L -> 0 | -1L | 5L -> 1 | 0x7fff_ffff_ffff_ffffL -> 2 | 9L -> 3 | _ -> 4
let kind = function
  | 'a' .. 'z' as c when c <> 'q' -> 0 | 'a' .. 'z' | 'A' .. 'Z' -> 1 | '\128' .. '\255' -> 2 | _ -> 3
let tag = function `A -> 0 | `B 1 -> 1 | `B _ | `C _ -> 2 | `Zebra -> 3 | _ -> 4
let items = function [||] -> 0 | [| 1. |] -> 1 | [| x |] | [| _; x; _ |] -> truncate x | _ -> -1
let show f inputs = print_endline (String.concat " " (List.map (fun x -> string_of_int (f x)) inputs))

let () =
  show word [ ""; "a"; "b"; "c"; "ab"; "bb"; "abc"; "abd"; "bbd"; "a\000\255"; "function"; "functiom";
              "functions"; "functioned"; "gunctioned"; "a string that is too long to be compared inline";
              "a string that is too long to be compared online" ];
  show number [ 0.; -0.; -1.5; 2.; 1e300; -1e-300; nan; 1. ];
  show wide [ 0L; -1L; 5L; Int64.max_int; 9L; Int64.min_int ];
  show kind [ 'a'; 'q'; 'Z'; '\200'; '0' ];
  show tag [ `A; `B 1; `B 2; `C (); `Zebra; `Other; `Another 1 ];
  show items [ [||]; [| 1. |]; [| 7. |]; [| 1.; 8.; 3. |]; [| 1.; 2. |] ]

type _ ty = Int : int ty | Str : string ty | Pair : (float * int) ty
let typed : type a. a ty * a ty * a -> int = function
  | _, Int, 0 -> 0
  | Str, _, "a" -> 1
  | Pair, _, (2.5, n) -> n
  | Int, _, n -> n
  | _ -> -1

let () =
  Printf.printf "typed: %d %d %d %d %d\n" (typed (Int, Int, 0)) (typed (Str, Str, "a"))
    (typed (Pair, Pair, (2.5, 7))) (typed (Int, Int, 4)) (typed (Str, Str, "b"))

let () =
  let noisy name v = lazy (print_string name; v) in
  let choose = function lazy 0, _ -> "x" | _, lazy 1 -> "y" | lazy _, lazy _ -> "z" in
  List.iter (fun (a, b) -> print_string (choose (noisy "a" a, noisy "b" b))) [ (0, 1); (1, 1); (2, 2) ];
  print_newline ()

(* A guard that changes the subject must not lead to a read of the wrong constructor. *)
let () =
  let cell = ref (Some 1) in
  match (match (true, cell) with
      | _, { contents = None } -> 0
      | _ when cell := None; false -> 1
      | _, { contents = Some n } -> n) with
  | 1 | (exception Match_failure _) -> print_endline "safe"
  | _ -> print_endline "unsafe"

let Some first, [ second; third ] = (Some 1, [ 2; 3 ]) [@@warning "-8"]
let (Ok either | Error either) = if first > 0 then Ok 4 else Error 5
let () =
  let quotient, rest = if third > 2 then (third / 2, third mod 2) else Sys.opaque_identity (0, 0) in
  let a, b = try if rest > 0 then raise Exit; (1, 2) with Exit -> (3, 4) in
  show Fun.id [ first; second; third; either; quotient; rest; a; b ]
