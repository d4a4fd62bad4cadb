# The whole of a peak has holders, though walks are few and nothing of it is left at exit.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"

cat >phases.ml <<'ML'
let[@inline never] fill queue count = for _ = 1 to count do Queue.add (Bytes.create 990) queue done
let cache = Queue.create ()
let[@inline never] batch () =
  let local = Queue.create () in
  fill local 60_000;
  Gc.full_major ();
  Queue.length local
let () =
  fill cache 15_000;
  Gc.full_major ();
  if Sys.argv.(1) = "same" then begin
    let[@inline never] grow _ = fill cache 15_000; Gc.full_major () in
    List.iter grow [ 1; 2; 3; 4 ]
  end else ignore (Sys.opaque_identity (batch ()));
  Queue.clear cache;
  Gc.full_major ()
ML
"$CRIA" build -o phases phases.ml
held() { echo "sum(g['live_at_peak_bytes'] for g in r['groups'] if g['name'] == '$1')"; }
export MEMTRACE=t.ctf MEMTRACE_RATE=1e-3
./phases same
holds "near($(held Phases.cache), 77e6)" t.ctf --group-by retainer --metric peak
# One line allocates for both holders, so the first must not be taken to hold it all.
./phases other
holds "near($(held Phases.cache), 15e6) and near($(held Phases.batch), 61e6)" t.ctf --group-by retainer --metric peak

# The array that Array.init is filling belongs to its caller, not to the function inlined into it.
cat >filling.ml <<'ML'
let make i = if i mod 10_000 = 0 then Gc.full_major (); Bytes.create 990
let[@inline never] build () = Array.length (Sys.opaque_identity (Array.init 30_000 make))
let () = print_int (build ())
ML
"$CRIA" build -o filling filling.ml
./filling
holds "near($(held Filling.build), 30e6)" t.ctf --group-by retainer --metric peak
