(* Programs depend on ocamlopt's order of evaluation by accident. *)
let p s = print_string s; 1
let row name f = Printf.printf "%s: " name; ignore (f ()); print_newline ()
type r = { a : int; b : int; c : int }
type t = C of int * int
let[@inline never] three x y z = x + y + z
let labelled ~a ~b ~c ~d ~e = a + b + c + d + e
let hidden = Sys.opaque_identity three

let () =
  row "tuple" (fun () -> (p "a", p "b", p "c"));
  row "record" (fun () -> { c = p "c"; a = p "a"; b = p "b" });
  row "with" (fun () -> { (ignore (p "r"); { a = 0; b = 0; c = 0 }) with a = p "a"; c = p "c" });
  row "constructor" (fun () -> C (p "a", p "b"));
  row "list" (fun () -> [ p "a"; p "b"; p "c" ]);
  row "array" (fun () -> [| p "a"; p "b" |]);
  row "call" (fun () -> three (p "a") (p "b") (p "c"));
  row "unknown call" (fun () -> hidden (p "a") (p "b") (p "c"));
  row "operators" (fun () -> (p "a" + p "b") * (p "c" / p "d"));
  row "let and" (fun () -> let x = p "a" and y = p "b" in x + y);
  row "let tuple" (fun () -> let x, y = (p "a", p "b") in x + y);
  row "match tuple" (fun () -> match (p "a", p "b") with x, y -> x + y);
  row "match exception" (fun () -> match (p "a", p "b") with x, y -> x + y | exception Exit -> 0);
  row "for" (fun () -> for _ = p "a" to p "b" do ignore (p "c") done);
  row "set" (fun () -> (ignore (p "a"); [| 1; 2 |]).(p "b") <- p "c");
  row "assign" (fun () -> (ignore (p "a"); ref 1) := p "b");
  row "left out" (fun () -> (ignore (p "f"); labelled) ~a:(p "a") ~c:(p "c") ~e:(p "e"));
  row "pipe" (fun () -> p "a" |> three (p "b") (p "c"));
  row "known function" (fun () -> (let _ = p "f" in fun x -> x) (p "a"));
  row "computed function" (fun () -> (ignore (p "f"); hidden) (p "a") (p "b") (p "c"))
