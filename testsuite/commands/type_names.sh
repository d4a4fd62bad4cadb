# Types have the full names that a user would write, whichever unit makes the block.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"
echo 'type t = { id : int; age : int }
let make i = { id = i; age = i }' >shop__User.ml
cat >dune__exe__Main.ml <<'ML'
module User = Shop__User
module Order = struct type t = { items : int } module Line = struct type t = Line of int end end
module Make (X : sig type t end) = struct type t = Box of X.t let box x = Box x end
module Boxes = Make (Int)
type packed = Packed : 'a * ('a -> int) -> packed
let n = Array.length Sys.argv
let keep x = ignore (Sys.opaque_identity x)
let () = keep (Sys.opaque_identity User.make n)
let () = keep { User.id = n; age = n }
let () = keep { Order.items = n }
let () = keep (Order.Line.Line n)
let () = keep (Boxes.box n)
let () = match Sys.opaque_identity (Packed (n, succ)) with Packed (x, _) -> keep [ x ]
let () = keep (let module Inner = struct type t = Inner of int end in Obj.repr (Inner.Inner n))
let () = keep (List.cons n [], Queue.create ())
let table = ref (Some (Order.{ items = n }, n))
module type Sized = sig val size : int end
let () = keep [ (module struct let size = n end : Sized) ]
let tree = let module M = Map.Make (Int) in Obj.repr (M.singleton n (ref n))
ML
for flags in --verify --bytecode; do
  exits 0 "$CRIA" profile --rate 1 $flags -o t.ctf shop__User.ml dune__exe__Main.ml
  for expected in '2 Shop.User.t' '9 Shop.User.t' '10 Main.Order.t' '11 Main.Order.Line.t' \
    '3 Main.Make.t' '13 _ list' '14 Main.Inner.t' '15 int list' "15 'a Queue.t" \
    '18 (module Main.Sized) list'; do
    holds "\"$expected\" in ('%d %s' % (s['line'], s.get('type')) for s in r['user_sites'])" t.ctf
  done
  holds "['Main.table', 'ref.contents', 'Some'] in [s.get('retained_by') for s in r['user_sites']]" t.ctf
  holds "not any('__' in group['name'] for group in r['types'] + r['retainers'])" t.ctf
  holds "['Main.tree', 'Map.Node.d'] in [s.get('retained_by') for s in r['user_sites']]" t.ctf
  holds "{'Shop.User.make', 'Main.Make.box', 'Stdlib.Queue.create'} <= {s['function'] for s in r['sites']}" t.ctf
  for format in json folded svg text; do
    exits 0 "$CRIA" report --format $format t.ctf
    if grep -E '(Dune|Shop|Stdlib)__' out; then exit 1; fi
  done
done

# A baseline with the names of units still has the same sites.
"$CRIA" report --format json t.ctf | sed 's/"function": *"Main/"function": "Dune__exe__Main/' >old.json
grep -q Dune__exe__Main.Make old.json
exits 0 "$CRIA" diff old.json t.ctf --metric allocated
says "No site's bytes allocated changed"

# What a pattern takes apart is no root without a name.
cat >bound.ml <<'ML'
let[@inline never] make () = (ref [], ref 0)
let cell, size = make ()
let () = for _ = 1 to 100 do cell := Bytes.create 1000 :: !cell; incr size done
ML
exits 0 "$CRIA" profile --rate 1 -o bound.ctf bound.ml
holds "r['retainers'][0]['name'] == 'Bound.cell' and all(root['name'] for root in r['retainers'])" bound.ctf
