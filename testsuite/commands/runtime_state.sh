# Each variable that the runtime's domains share is in testsuite/state, which says what guards it.
cd "$TESTSUITE/../runtime" || exit
for source in {core,gc,stack,memprof/sampler,prims,prims/*}/*.c; do
  object=$BUILD/runtime/$(dirname "$source")/libcria_a-$(basename "$source" .c).o
  [ -f "$object" ] || continue
  nm --format=sysv "$object" | awk -F' *[|] *' -v file="${source%.c}" \
    '$3 ~ /^[bBdD]$/ && $4 == "OBJECT" && $7 !~ /rel[.]ro/ && $1 !~ /^[._]/ { sub(/[.][0-9]+$/, "", $1); print file, $1 }'
done | sort -u >"$OLDPWD/found"
awk '/^[a-z]/ { for (i = 2; i <= NF; i++) print $1, $i }' "$TESTSUITE/state" | sort | diff - "$OLDPWD/found"
