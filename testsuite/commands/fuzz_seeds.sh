# Each harness for the fuzzer gets through its seeds.
for harness in baseline control marshal syntax trace tree typing units; do
  [ $harness != control ] || grep -q 'CRIA_MEMPROF_ENABLED 1' "$BUILD/config.h" || continue
  mkdir $harness
  (cd $harness && "$TESTSUITE/fuzz/seeds" "$BUILD" $harness)
  FUZZ_HOME=$BUILD/lib/cria "$BUILD/testsuite/fuzz/$harness" $harness/*
done
