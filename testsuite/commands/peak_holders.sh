# The whole of a peak has holders, though walks are few and nothing of it is left at exit.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"

# A snapshot tells nothing of blocks that die before it ends, so these programs wait for theirs.
cat >snapshot.ml <<'ML'
let has_child task = In_channel.(with_open_bin ("/proc/self/task/" ^ task ^ "/children") input_all) <> ""
let collect () =
  Gc.full_major ();
  while Array.exists has_child (Sys.readdir "/proc/self/task") do Unix.sleepf 0.01 done
ML
cat >phases.ml <<'ML'
let[@inline never] fill queue count = for _ = 1 to count do Queue.add (Bytes.create 990) queue done
let cache = Queue.create ()
let[@inline never] batch () =
  let local = Queue.create () in
  fill local 60_000;
  Snapshot.collect ();
  Queue.length local
let () =
  fill cache 15_000;
  Snapshot.collect ();
  if Sys.argv.(1) = "same" then begin
    let[@inline never] grow _ = fill cache 15_000; Snapshot.collect () in
    List.iter grow [ 1; 2; 3; 4 ]
  end else ignore (Sys.opaque_identity (batch ()));
  Queue.clear cache;
  Snapshot.collect ()
ML
"$CRIA" build -o phases snapshot.ml phases.ml
held() { echo "sum(g['live_at_peak_bytes'] for g in r['groups'] if g['name'] == '$1')"; }
export MEMTRACE=t.ctf MEMTRACE_RATE=1e-3
./phases same
holds "near($(held Phases.cache), 77e6)" t.ctf --group-by retainer --metric peak
# A window does not change who holds a block, even if it leaves out the peak or every walk.
cached="sum(g['allocated_bytes'] for g in r['retainers'] if g['name'] == 'Phases.cache')"
whole=$(figure "$cached" t.ctf)
for share in 0.3 0.6 0.9; do
  cut=$(figure "round(r['duration_s'] * $share, 6)" t.ctf)
  before=$(figure "$cached" t.ctf --to "$cut")
  holds "abs($before + $cached - $whole) <= 2" t.ctf --from "$(python3 -c "print($cut + 1e-6)")"
done
holds "[g['name'] for g in r['groups']] == ['Phases.fill']" t.ctf --group-by function --focus Phases.fill --top 99
# One line allocates for both holders, so the first must not be taken to hold it all.
./phases other
holds "near($(held Phases.cache), 15e6) and near($(held Phases.batch), 61e6)" t.ctf --group-by retainer --metric peak

# The array that Array.init is filling belongs to its caller, not to the function inlined into it.
cat >filling.ml <<'ML'
let make i = if i mod 10_000 = 0 then Snapshot.collect (); Bytes.create 990
let[@inline never] build () =
  let all = Array.init 30_000 make in
  Snapshot.collect ();
  Array.length (Sys.opaque_identity all)
let () = print_int (build ())
ML
"$CRIA" build -o filling snapshot.ml filling.ml
./filling
holds "near($(held Filling.build), 30e6)" t.ctf --group-by retainer --metric peak

# A site that drops what it has built, but for a little that it keeps for good, is no ring.
cat >leftover.ml <<'ML'
let[@inline never] fill queue count = for _ = 1 to count do Queue.add (Bytes.create 4000) queue done
let kept = Queue.create () and batch = Queue.create ()
let () =
  Gc.set { (Gc.get ()) with space_overhead = 100_000 };
  fill kept 100;
  for _ = 1 to 2 do fill batch 2000; Snapshot.collect () done;
  fill batch 3000;
  Queue.clear batch;
  for _ = 1 to 3 do Snapshot.collect () done
ML
"$CRIA" build -o leftover snapshot.ml leftover.ml
./leftover
holds "near(r['peak_live_bytes'], 28.6e6) or print(r['peak_live_bytes'])" t.ctf
