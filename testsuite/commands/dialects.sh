# OCaml's -rectypes and -nolabels.

# refuses TEXT ARGUMENT...
refuses() {
  local status=0
  "$CRIA" check "${@:2}" 2>message || status=$?
  [ $status = 2 ]
  grep -F -- "$1" message
}

mkdir cycles loose
cat >cycles/cycles.ml <<'EOF'
[@@@warning "-5"]
type 'a stream = unit -> 'a * 'a stream
type tree = tree list
type 'a node = ('a * 'a node) option
let rec from n : int stream = fun () -> (n, from (n + 1))
let rec take k (s : 'a stream) = if k = 0 then [] else let x, s = s () in x :: take (k - 1) s
let rec size (t : tree) = List.fold_left (fun n t -> n + size t) 1 t
let fix f = (fun x -> f (fun v -> x x v)) (fun x -> f (fun v -> x x v))
let factorial = fix (fun self n -> if n = 0 then 1 else n * self (n - 1))
let rec swallow n = print_int n; swallow
let rec length = function None -> 0 | Some (_, rest) -> 1 + length rest
let rec pairs = (1, pairs)
module M : sig val skip : (int -> 'a) as 'a type t = t array val empty : t end = struct
  let rec skip _ = skip
  type t = t array
  let empty = [||]
end
let both (a : (int -> 'a) as 'a) (b : (int -> int -> 'b) as 'b) = if true then a else b
let widen x = (x : ([ `A ] * 'a) as 'a :> ([ `A | `B ] * 'b) as 'b)
let () =
  List.iter (Printf.printf "%d ") (take 4 (from 7));
  Printf.printf "%d %d\n" (size [ []; [ []; [] ] ]) (factorial 10);
  let _ = swallow 1 2 3 and _ = both M.skip swallow 4 5 in
  let chain : string node = Some ("a", Some ("b", None)) in
  Printf.printf " %d %d %d\n" (length chain) (fst (snd (snd pairs))) (Array.length [| M.empty |])
EOF
printf '%s\n' '7 8 9 10 5 3628800' '123 2 1 1' >expected
"$CRIA" run --verify --rectypes cycles | diff expected -
refuses 'is cyclic' cycles

# A cycle must still go through something that is surely not its own argument.
for source in 'type t = t' "type 'a id = 'a type t = t id" \
  "module F (X : sig type 'a t end) = struct type u = u X.t end"; do
  echo "$source" >empty.ml
  refuses 'is cyclic' --rectypes empty.ml
done

echo "val map : f:('a -> 'b) -> 'a list -> 'b list" >loose/loose.mli
cat >loose/loose.ml <<'EOF'
let map = List.map
let twice ~f ?(from = 0) () = f (f from)
let () = print_int (twice succ ())
EOF
refuses 'Error' loose
[ "$("$CRIA" run --nolabels loose)" = 2 ]
