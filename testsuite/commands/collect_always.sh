# Programs give the same output when every allocation collects, on the runtime that checks the heap.
for name in effects/call_stacks memprof/every_block_lines memprof/hostile_callbacks threads/turns; do
  for engine in '' --bytecode; do
    CRIA_RUNTIME=debug "$CRIA" build ${engine:+"$engine"} -o program "$TESTSUITE/programs/$name.ml"
    OCAMLRUNPARAM=Z ./program | diff -u "$TESTSUITE/programs/$name.expected" -
  done
done

CRIA_RUNTIME=debug "$CRIA" build -o program "$TESTSUITE/programs/domains/shared_heap.ml"
MEMTRACE=t.ctf MEMTRACE_RATE=1e-2 OCAMLRUNPARAM=Z=200 ./program 10 |
  diff -u "$TESTSUITE/programs/domains/shared_heap.expected" -
