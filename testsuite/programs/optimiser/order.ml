(* Each line shows the order in which the parts of one expression are evaluated. *)
let p s x = print_string s; x
let line name = print_endline (" " ^ name)
let[@inline never] add a b = a + b
let[@inline never] staged a = print_string "<1>"; fun b -> print_string "<2>"; a + b
let[@inline never] labelled ~a ?(b = 0) ~c () = a + b + c
let unknown = Sys.opaque_identity add
let alias = add
let counter = let calls = ref 0 in fun a b -> incr calls; a + b

module Members = struct let known = add let hidden = Sys.opaque_identity add end

type r = { mutable x : int; y : int; f : int -> int -> int }
type fl = { mutable u : float; v : float }
type t = C of int * int | I of { m : int; n : int }
exception E of int * int
let r = Sys.opaque_identity { x = 0; y = 0; f = add }
let o = object method m a b = a + b end
let use x = ignore (Sys.opaque_identity x)
let run () =
  use ((let z = p "l" 1 in use z; add) (p "a" 1) (p "b" 2)); line "let, known";
  use ((let z = p "l" 1 in use z; unknown) (p "a" 1) (p "b" 2)); line "let, unknown";
  use ((let z = p "l" 1 in fun a b -> a + b + z) (p "a" 1) (p "b" 2)); line "let, fun";
  use ((let z = p "l" 1 in add z) (p "a" 1)); line "let, partial";
  use ((let z = p "l" 1 in let g a b = a + b + z in g) (p "a" 1) (p "b" 2)); line "let, local";
  use ((let g = p "l" add in g) (p "a" 1) (p "b" 2)); line "let, computed";
  use ((let z = p "l" 1 in use z; alias) (p "a" 1) (p "b" 2)); line "let, alias";
  use ((let z = p "l" 1 in use z; counter) (p "a" 1) (p "b" 2)); line "let, closure";
  use ((let z = p "l" 1 in use z; r.f) (p "a" 1) (p "b" 2)); line "let, unknown field";
  use ((let z = p "l" 1 in use z; Members.known) (p "a" 1) (p "b" 2)); line "let, known member";
  use ((let z = p "l" 1 in use z; Members.hidden) (p "a" 1) (p "b" 2)); line "let, unknown member";
  use ((let g = add (p "l" 1) in g) (p "a" 1)); line "let, named partial";
  use ((let g = staged (p "l" 1) in g) (p "a" 1)); line "let, result";
  use ((let z = p "l" 1 in unknown (p "z" z)) (p "a" 1)); line "let, unknown partial";
  use ((print_string "s"; add) (p "a" 1) (p "b" 2)); line "sequence, known";
  use ((print_string "s"; unknown) (p "a" 1) (p "b" 2)); line "sequence, unknown";
  use ((print_string "s"; fun a b -> a + b) (p "a" 1) (p "b" 2)); line "sequence, fun";
  use ((print_string "s"; staged) (p "a" 1) (p "b" 2)); line "sequence, over";
  use ((print_string "s"; add) (p "a" 1)); line "sequence, under";
  use ((print_string "s"; add (p "a" 1)) (p "b" 2)); line "sequence, partial";
  use ((if p "t" true then add else unknown) (p "a" 1) (p "b" 2)); line "if";
  use ((match p "t" 0 with 0 -> add | _ -> unknown) (p "a" 1) (p "b" 2)); line "match";
  use ((p "f" add) (p "a" 1) (p "b" 2)); line "computed";
  use ((p "r" r).f (p "a" 1) (p "b" 2)); line "field";
  use (staged (p "a" 1) (p "b" 2)); line "over";
  use ((staged (p "a" 1)) (p "b" 2)); line "nested";
  use ((p "o" o)#m (p "a" 1) (p "b" 2)); line "method";
  use (p "a" 1 |> p "f" succ); line "revapply";
  use (p "f" succ @@ p "a" 1); line "apply";
  use (p "a" 1 |> add (p "b" 1)); line "revapply, partial";
  use (p "a" 1 |> (p "r" r).f (p "b" 1)); line "revapply, field";
  use (p "a" 1 |> (print_string "s"; unknown 1)); line "revapply, sequence";
  use (p "a" 1 |> (if p "t" true then succ else pred)); line "revapply, if";
  use ((if p "t" true then succ else pred) @@ p "a" 1); line "apply, if";
  use (labelled ~c:(p "c" 1) ~b:(p "b" 1) ~a:(p "a" 1) (p "u" ())); line "labels";
  use (labelled ~c:(p "c" 1) ~b:(p "b" 1)); line "labels left out";
  use ((p "f" labelled) ~c:(p "c" 1) ~b:(p "b" 1)); line "labels left out, computed";
  use (p "a" 1, p "b" 2); line "tuple";
  use (C (p "a" 1, p "b" 2)); line "constructor";
  use (I { n = p "n" 1; m = p "m" 2 }); line "inline record";
  use (E (p "a" 1, p "b" 2)); line "exception";
  use { (p "r" r) with y = p "y" 1; x = p "x" 1 }; line "with";
  use { v = p "v" 1.; u = p "u" 1. }; line "floats";
  use [ p "a" 1; p "b" 2 ]; line "list";
  use [| p "a" 1; p "b" 2 |]; line "array";
  use [| p "a" 1.; p "b" 2. |]; line "float array";
  (p "r" r).x <- p "v" 1; line "set field";
  (p "r" { u = 1.; v = 1. }).u <- p "v" 1.; line "set float field";
  p "r" (ref 0) := p "v" 1; line "assign";
  p "r" (ref "") := p "v" ""; line "assign pointer";
  use (p "a" [| 1 |]).(p "i" 0); line "get";
  use (p "a" [| 1. |]).(p "i" 0); line "get float";
  use (Array.unsafe_get (p "a" [| 1 |]) (p "i" 0)); line "unsafe get";
  use (Array.unsafe_get (p "a" [| 1. |]) (p "i" 0)); line "unsafe get float";
  (p "a" [| 1 |]).(p "i" 0) <- p "v" 1; line "set";
  (p "a" [| "" |]).(p "i" 0) <- p "v" ""; line "set pointer";
  (p "a" [| 1. |]).(p "i" 0) <- p "v" 1.; line "set float";
  Array.unsafe_set (p "a" [| 1 |]) (p "i" 0) (p "v" 1); line "unsafe set";
  Array.unsafe_set (p "a" [| "" |]) (p "i" 0) (p "v" ""); line "unsafe set pointer";
  Array.unsafe_set (p "a" [| 1. |]) (p "i" 0) (p "v" 1.); line "unsafe set float";
  use (p "s" "a").[p "i" 0]; line "string get";
  use (String.unsafe_get (p "s" "a") (p "i" 0)); line "unsafe string get";
  let b = Bytes.create 16 in
  Bytes.set (p "b" b) (p "i" 0) (p "v" 'a'); line "bytes set";
  Bytes.unsafe_set (p "b" b) (p "i" 0) (p "v" 'a'); line "unsafe bytes set";
  use (Bytes.get_uint16_ne (p "b" b) (p "i" 0)); line "get 16";
  Bytes.set_int64_ne (p "b" b) (p "i" 0) (p "v" 1L); line "set 64";
  use (p "a" 1 + p "b" 1); use (p "a" 1 - p "b" 1); use (p "a" 1 * p "b" 1); line "arithmetic";
  use (p "a" 1 / p "b" 1); use (p "a" 1 mod p "b" 1); line "division";
  use (Int64.div (p "a" 1L) (p "b" 1L)); use (Int32.rem (p "a" 1l) (p "b" 1l)); line "boxed division";
  use (p "a" 1 lsl p "b" 1); use (p "a" 1 land p "b" 1); line "bits";
  use (p "a" 1. +. p "b" 1.); use (p "a" 1. ** p "b" 1.); line "floats";
  use (p "a" 1 < p "b" 1); use (p "a" 1. < p "b" 1.); use (p "a" [ 1 ] < p "b" []); line "tests";
  use (compare (p "a" 1) (p "b" 1)); use (compare (p "a" 1.) (p "b" 1.)); line "compare";
  use (compare (p "a" 1L) (p "b" 1L)); use (compare (p "a" "") (p "b" "")); line "compare boxes";
  for _ = p "a" 1 to p "b" 0 do () done; line "for";
  (let a = p "a" 1 and b = p "b" 1 in use (a + b)); line "let and";
  (let a, b = (p "a" 1, p "b" 1) in use (a + b)); line "let tuple";
  (let (a, b), c = ((p "a" 1, p "b" 1), p "c" 1) in use (a + b + c)); line "let nested tuple";
  (match (p "a" 1, p "b" 1) with a, b -> use (a + b)); line "match tuple";
  (let rec a = p "a" 1 :: b and b = p "b" 1 :: a and c = p "c" 1 in use (a, c)); line "let rec";
  use (Atomic.compare_and_set (p "r" (Atomic.make 0)) (p "a" 0) (p "b" 1)); line "atomic";
  let open Bigarray in
  let b1 = Array1.create float64 c_layout 1 and b2 = Array2.create int c_layout 1 1 in
  let b3 = Array3.create int fortran_layout 1 1 1 in
  use (p "b" b1).{p "i" 0}; line "bigarray get";
  (p "b" b1).{p "i" 0} <- p "v" 1.; line "bigarray set";
  use (p "b" b2).{p "i" 0, p "j" 0}; line "bigarray get 2";
  (p "b" b2).{p "i" 0, p "j" 0} <- p "v" 1; line "bigarray set 2";
  use (p "b" b3).{p "i" 1, p "j" 1, p "k" 1}; line "fortran get";
  (p "b" b3).{p "i" 1, p "j" 1, p "k" 1} <- p "v" 1; line "fortran set";
  use (Array2.unsafe_get (p "b" b2) (p "i" 0) (p "j" 0)); line "unsafe bigarray get";
  Array2.unsafe_set (p "b" b2) (p "i" 0) (p "j" 0) (p "v" 1); line "unsafe bigarray set";
  let generic b v = (p "b" b).{p "i" 0} <- p "v" v in
  generic b1 1.; line "generic bigarray set";
  Printf.printf "%d" (r.x + (r.x <- 7; 10)); Printf.printf " %d" ((r.x <- 8; 10) + r.x); line "mutable field"
let () = run ()
let a, b = (p "a" 1, p "b" 1)
let () = line "top-level tuple"
module F (X : sig end) (Y : sig end) = struct end
module M = F (struct let () = print_string "x" end) (struct let () = print_string "y" end)
let () = line "functor"

(* Callees that a pattern binds, or that a local reference holds. *)
let (nested, _), _ = ((add, 1), 2)
let make () = (add, 1)
let made, _ = make ()
let { f = mutable_record; _ } = r

type fixed = { g : int -> int -> int; size : int }

let { g = in_record; _ } = { g = add; size = 1 }
let () =
  use ((print_string "s"; nested) (p "a" 1) 2); line "in a nested tuple";
  use ((print_string "s"; made) (p "a" 1) 2); line "in a result";
  use ((print_string "s"; in_record) (p "a" 1) 2); line "in a record";
  use ((print_string "s"; mutable_record) (p "a" 1) 2); line "in an unknown record";
  let f = ref succ in
  print_int (!f (f := pred; 5)); line "in a variable"

(* Under [@tail_mod_cons], the first block is built in another order than the rest. *)
type chain = End | Link of int * int * chain * int

let[@tail_mod_cons] rec links n = if n = 0 then End else Link (p "a" n, p "b" n, links (p "n" (n - 1)), p "c" n)
let[@tail_mod_cons] rec triples n = if n = 0 then [] else p "a" n :: p "b" n :: p "c" n :: triples (p "n" (n - 1))

let[@tail_mod_cons] rec branches n =
  if n = 0 then [] else p "a" n :: (if p "t" true then p "b" n :: branches (p "n" (n - 1)) else [])

let () =
  use (links 2); line "one constructor";
  use (triples 2); line "nested constructors";
  use (branches 2); line "a constructor in a branch"
