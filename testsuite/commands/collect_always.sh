# Programs give the same output when every allocation collects, on the runtime that checks the heap.
check() { # the program, the settings, then flags
  CRIA_RUNTIME=debug "$CRIA" build "${@:3}" -o program "$TESTSUITE/$1.ml"
  OCAMLRUNPARAM=$2 ./program | diff -u "$TESTSUITE/$1.expected" -
}
for name in programs/{effects/call_stacks,threads/turns} conformance/memprof/{every_block_lines,hostile_callbacks}; do
  check "$name" Z
done
check programs/effects/call_stacks Z --bytecode
check programs/threads/turns Z --bytecode

# Domains would stop the world at each allocation, so they get the least minor heap instead.
MEMTRACE=t.ctf MEMTRACE_RATE=1e-2 check programs/domains/shared_heap s=4k
