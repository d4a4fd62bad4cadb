# Stacks are merged once there are too many. A time window's figures stay exact, though most of the
# stacks then belong to blocks outside it, some of them still live.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"
cat >paths.ml <<'ML'
let kept = Array.make 100_000 (ref 0)
let[@inline never] rec descend depth path =
  if depth = 0 then ref path
  else if path land 1 = 0 then Sys.opaque_identity (descend (depth - 1) (path lsr 1))
  else Sys.opaque_identity (descend (depth - 1) (path lsr 1 + 1))
let () = for i = 0 to 599_999 do kept.(i mod 100_000) <- descend 20 i done
ML
"$CRIA" build -o paths paths.ml
MEMTRACE=t.ctf MEMTRACE_RATE=0.5 ./paths
middle=$(figure "r['duration_s'] / 2" t.ctf)
for window in --from --to; do
  "$CRIA" view --no-open -o page.html t.ctf $window "$middle"
  grep -q "\"allocated_bytes\": *$(figure "r['allocated_bytes']" t.ctf $window "$middle")," page.html
done
