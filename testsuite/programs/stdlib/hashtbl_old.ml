(* A table in OCaml 3's layout is refused until it is rebuilt. *)

type bucket = Empty | Cons of string * int * bucket

let old : (string, int) Hashtbl.t =
  let buckets = [| Cons ("ant", 6, Cons ("owl", 2, Empty)); Empty; Cons ("cat", 4, Empty) |] in
  Marshal.from_string (Marshal.to_string (3, buckets) []) 0

let () =
  (try print_int (Hashtbl.find old "owl") with Invalid_argument message -> print_endline message);
  let table = Hashtbl.rebuild old in
  Hashtbl.replace table "bee" 6;
  List.iter (fun key -> print_int (Hashtbl.find table key)) [ "ant"; "bee"; "cat"; "owl" ];
  Printf.printf " %d\n" (Hashtbl.length table)
