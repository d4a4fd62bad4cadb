(* Each operator here builds the text of its own application, so the output shows the tree. *)
let show op a b = Printf.sprintf "(%s %s %s)" a op b
let a, b, c, d = ("a", "b", "c", "d")

module Operators = struct
  let ( + ) = show "+" and ( - ) = show "-" and ( * ) = show "*" and ( % ) = show "%"
  let ( ** ) = show "**" and ( lsl ) = show "lsl" and ( mod ) = show "mod" and ( += ) = show "+="
  let ( @ ) = show "@" and ( ^ ) = show "^" and ( = ) = show "=" and ( != ) = show "!="
  let ( |> ) = show "|>" and ( $ ) = show "$" and ( && ) = show "&&" and ( || ) = show "||"
  let ( & ) = show "&" and ( or ) = show "or" and ( := ) = show ":=" and ( #+ ) = show "#+"
  let ( ~- ) = show "-" "" and ( ! ) = show "!" "" and ( ?+ ) = show "?+" ""
  let ( .%() ) = show ".%()"
  let ( .%()<- ) x i = show "<-" (show ".%()" x i)
  let ( .%{;..} ) x is = show ".%{}" x (String.concat ";" (Array.to_list is))
  let f = show "f" ""
end

let () =
  let open Operators in
  List.iter print_endline
    [ a - b - c + d; a + b * c % d; a ** b lsl c mod d; a @ b ^ c += d; a = b != c |> d $ a;
      a || b && c & d or a; a := b := c || d; - a ** b; a * - b + c; - f a; f !a #+ b #+ c;
      !a.%(b); ?+ a #+ b.%(c); a + b.%(c) <- d := a; a.%{b; c}.%(d); a + if true then b else c + d;
      a + (let x = b in x + c) * d; a + b [@note] * c; (if false then a else b := c);
      begin a + match b with x -> x + c end ]

let () =
  let first = function (x :: _ as whole), _ | _, (x :: _ as whole) -> x + List.length whole | _ -> 0 in
  let nested = function Some Some -1 | None -> "minus" | Some _ -> "other" in
  Printf.printf "%d %d %s\n" (first ([ 5 ], [])) (first ([], [ 1; 2; ])) (nested (Some (Some (-1))));
  if false then print_string "no"; print_endline "after if";
  let pair = 1, if true then 2, 3 else 4, 5 in
  Printf.printf "%d %d\n" (snd (snd pair)) (- (1) - -2)
