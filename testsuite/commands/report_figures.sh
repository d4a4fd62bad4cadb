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
  for expected in '4 Types.point array' '5 bytes' '6 string' '7 Types.point array' \
    '8 Types.point list' "9 'a array" "10 'a Set.t"; do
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

# A buffer that grows all the time is a leak, though it is one block. One that is filled in a burst is not.
cat >buffers.ml <<'ML'
let log = Buffer.create 16 and page = Buffer.create 16 and words = ref []
let () =
  for i = 1 to 100_000 do
    let line = Sys.opaque_identity (String.make 1000 'x') in
    Buffer.add_substring log line 0 100;
    if i mod 4 = 0 then words := String.split_on_char ' ' (line ^ " ") :: !words
  done;
  let line = String.make 100 'y' in
  for _ = 1 to 70_000 do Buffer.add_string page line done
ML
exits 0 "$CRIA" profile buffers.ml
holds '{s["line"] for s in r["user_sites"] if "growing" in s["findings"]} == {5, 6}
  and all(s["type"] == "string" for s in r["user_sites"] if s["line"] == 6 and s["live_at_end_bytes"] > 5e6)' buffers.ctf

# The advice names a lazy value only if it is not yet forced.
cat >thunks.ml <<'ML'
let total = ref (lazy 0) and table = lazy (Queue.create ())
let () = Gc.minor ()
let () = for _ = 1 to 10_000 do
    let text = Bytes.create 1000 and before = !total in
    total := lazy (Lazy.force before + Bytes.length text);
    Queue.add (Bytes.create 1000) (Lazy.force table)
  done
ML
exits 0 "$CRIA" profile thunks.ml
holds '{f["line"]: "Lazy" in f["advice"] for f in r["findings"]} == {4: True, 6: False}' thunks.ctf

# Of two sites of churn, the larger leads, though the smaller has more live at once.
cat >churn.ml <<'ML'
let () = for _ = 1 to 20 do ignore (Sys.opaque_identity (Bytes.create 5_000_000)); Gc.full_major () done
let () = for _ = 1 to 300_000 do ignore (Sys.opaque_identity (Bytes.create 1000)) done
ML
exits 0 "$CRIA" profile churn.ml
says 'churn.ml:2 makes'
