# No file includes a header, or uses a symbol, of a layer above its own.
source=$TESTSUITE/..
python3 "$TESTSUITE/layering.py" "$source" "$BUILD"

# The check itself sees a planted call, though no include gives it away.
mkdir -p planted/testsuite planted/top/{low,high}
printf '[top]\nlow\nhigh\n' >planted/testsuite/layers
echo 'void high(void); void low(void) { high(); }' >planted/top/low/low.c
echo 'void low(void); void high(void) { low(); }' >planted/top/high/high.c
for name in low high; do gcc -c -o planted/top/$name/$name.o planted/top/$name/$name.c; done
if python3 "$TESTSUITE/layering.py" planted planted 2>faults; then exit 1; fi
diff - faults <<<'top/low/low.c -> top/high/high.c: uses high, which points upward'
