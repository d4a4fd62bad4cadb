# Programs give the same output when every allocation collects, on the runtime that checks the heap.
check() { # the program, the settings, then flags
  CRIA_RUNTIME=debug "$CRIA" build "${@:3}" -o program "$TESTSUITE/programs/$1.ml"
  OCAMLRUNPARAM=$2 ./program | diff -u "$TESTSUITE/programs/$1.expected" -
}
for name in effects/call_stacks memprof/every_block_lines memprof/hostile_callbacks threads/turns; do
  check "$name" Z
done
check effects/call_stacks Z --bytecode
check threads/turns Z --bytecode

# Domains would stop the world at each allocation, so they get the least minor heap instead.
MEMTRACE=t.ctf MEMTRACE_RATE=1e-2 check domains/shared_heap s=4k
