# What the library makes has the user's type, and the heap never looks smaller than what it held.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"
cat >types.ml <<'ML'
type point = { x : int }
module Points = Set.Make (struct type t = point let compare = compare end)
let n = Array.length Sys.argv * 1000
let made = Array.make n { x = 0 }
let created = Bytes.create n
let joined = Bytes.unsafe_to_string created ^ "x"
let copied = Array.copy made
let listed = Array.to_list made
let matrix = Array.make_matrix 10 n 0
let set = Points.singleton (Sys.opaque_identity made.(0))
let () = ignore (Sys.opaque_identity (joined, copied, listed, matrix, set))
ML
for flags in --verify --no-optimise --bytecode; do
  exits 0 "$CRIA" profile --rate 1 $flags types.ml
  for expected in '4 point array' '5 bytes' '6 string' '7 point array' '8 point list' \
    "9 'a array" "10 'a Set.tree"; do
    holds "\"$expected\" in ('%d %s' % (s['line'], s.get('type')) for s in r['user_sites'])" types.ctf
  done
done

# The peak is an estimate, which half of the seeds put above the truth.
echo 'let kept = List.init 40 (fun _ -> Bytes.create 1_000_000)
let () = at_exit (fun () -> ignore (Sys.opaque_identity kept))' >full.ml
"$CRIA" build -o full full.ml
for seed in 1 2 3 4 5 6 7 8; do
  CRIA_TRACE_SEED=$seed exits 0 "$CRIA" profile --rate 2e-5 -- ./full
  python3 -c '
import re
report = open("out").read()
peak, heap = re.search(r"peak ([\d.]+) MB.*heap up to \D*([\d.]+) MB", report, re.S).groups()
assert float(heap) >= float(peak), report'
done

echo 'let kept = Bigarray.(Array1.create char c_layout 50_000_000)
let () = at_exit (fun () -> ignore (Sys.opaque_identity kept))' >outside.ml
exits 0 "$CRIA" profile --rate 1e-2 outside.ml
says 'MB outside it)'

# A heap that grows and shrinks between two of the tracer's looks at it.
echo 'let () = ignore (Sys.opaque_identity (Bytes.create 6_000_000)); Gc.compact ()' >spike.ml
exits 0 "$CRIA" profile spike.ml
holds 'r["processes"][0]["most_heap_bytes"] > 6e6' spike.ctf
