# cria diff --fail-above, on real runs: noise never trips it, and a planted 20% always does.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"
cat >work.ml <<'ML'
let rounds = int_of_string Sys.argv.(1)
let steady i = Sys.opaque_identity (i, i, i)
let varying i = Sys.opaque_identity [| i; i; i; i; i; i; i |]
let () =
  for i = 1 to 1_000_000 do ignore (steady i) done;
  for i = 1 to rounds do ignore (varying i) done
ML
"$CRIA" build -o before work.ml
printf '(* Two lines *)\n(* later. *)\n' | cat - work.ml >moved && mv moved work.ml
"$CRIA" build -o after work.ml

# 8,000 samples a run, so the difference of two has a deviation of 1.6%. A quarter of the pairs
# differ by more than 1%, and only the allowance for noise lets them pass. A threshold of 10% is six
# deviations below 20%. Each run has its own seed.
trace() { CRIA_TRACE_SEED="$1 $round" MEMTRACE=$1 MEMTRACE_RATE=1e-3 "./$2" "$3"; }
for round in $(seq 50); do
  trace old.ctf before 500000
  trace same.ctf after 500000
  trace grown.ctf after 700000
  exits 0 "$CRIA" diff old.ctf same.ctf --fail-above 1
  exits 1 "$CRIA" diff old.ctf grown.ctf --fail-above 10
  says 'work.ml:5 Work.varying (was line 3)'
done

"$CRIA" report old.ctf --format json -o baseline.json
exits 1 "$CRIA" diff baseline.json grown.ctf --fail-above 10%
says 'FAIL: Bytes allocated grew'
exits 0 "$CRIA" diff baseline.json grown.ctf --fail-above 40
exits 0 "$CRIA" diff baseline.json grown.ctf
exits 0 "$CRIA" diff grown.ctf baseline.json --fail-above 0
says 'shrank'
exits 1 "$CRIA" diff baseline.json grown.ctf --fail-above 10 --format json
says '"failed": true'

# A baseline of the first format version must keep working.
cat >first.json <<'JSON'
{"format_version": 1, "sampling_rate": 1e-3, "word_size": 64, "allocated_bytes": 64000000,
 "user_sites": [{"function": "Work.varying", "file": "work.ml", "line": 3, "allocated_bytes": 32000000}]}
JSON
exits 1 "$CRIA" diff first.json grown.ctf --fail-above 10

head -c 300 baseline.json >cut.json
echo '{"name": 1}' >other.json
refuses 'the JSON is damaged' diff cut.json same.ctf
printf '{\n"user_sites": [],\n<<<<<<< HEAD\n' >conflict.json
refuses 'at line 3: the JSON is damaged' diff conflict.json same.ctf
"$CRIA" report -o text.json same.ctf
refuses 'neither a trace nor a report saved as JSON' diff text.json same.ctf
refuses 'not a report' diff other.json same.ctf
refuses 'cannot be filtered' diff baseline.json same.ctf --focus Work
refuses 'two files' diff old.ctf
refuses "not 'much'" diff old.ctf same.ctf --fail-above much

# The gate passes nothing that it has not seen.
head -c 20000 same.ctf >cut.ctf
"$CRIA" report cut.ctf --format json -o cut.json
for pair in 'old.ctf cut.ctf' 'cut.ctf old.ctf' 'old.ctf cut.json'; do
  # shellcheck disable=SC2086
  exits 2 "$CRIA" diff $pair --fail-above 10
  says 'is truncated, so it covers only part of its run'
  [ "$(grep -c '^OK' out)" = 0 ]
done
exits 2 "$CRIA" diff old.ctf cut.ctf --fail-above 10 --format json
says '"failed": true'
exits 0 "$CRIA" diff old.ctf cut.ctf
MEMTRACE=few.ctf MEMTRACE_RATE=1e-6 ./after 500000
exits 2 "$CRIA" diff few.ctf few.ctf --fail-above 10
says 'so few samples'
