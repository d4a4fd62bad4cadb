# What C code takes from malloc is in the program's trace, once, under the OCaml frames that called it.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"
cp -R --no-preserve=mode "$TESTSUITE/native/stubs" src
export MEMTRACE_RATE=2e-3
live() { echo "total('live_at_end_bytes', '$1')"; }
counts_once="near($(live keep_small), 10e6) and near($(live leak_noalloc), 10e6)
  and near($(live leak_in_libc), 10e6) and near($(live leak_unlocked), 10e6)
  and near($(live leak_10mb_in_thread), 10e6) and near($(live leak_beside_bigarray), 10e6)
  and near(total('allocated_bytes', 'hand_10mb'), 10e6) and $(live hand_10mb) < 0.1e6
  and near($(live Main.in_parts), 11e6) and $(live declared_in_parts) < 0.5e6
  and near($(live Main.whole), 11e6) and $(live declared_whole) == 0
  and near(total('allocated_bytes', 'Main.in_heap'), 10e6) and total('samples', 'large_string') == 0
  and near(r['malloc']['live_at_end_bytes'], 60e6) and near(r['malloc']['allocated_bytes'], 70e6)"

has_stacks() {
  "$CRIA" report --format folded t.ctf >stacks
  for stack in 'Main.repeat;Main.plain;leak;keep_small' 'Main.repeat;Main.noalloc;leak_noalloc;caml_stat_' \
    'Main.repeat;Main.unlocked;leak_unlocked' 'Main.plain;leak_in_libc;[_A-Z]*strdup'; do
    grep -q "$stack" stacks || { cat stacks; return 1; }
  done
}

for engine in '' --bytecode; do
  "$CRIA" build ${engine:+"$engine"} -o program src
  [ "$(MEMTRACE=t.ctf ./program all)" = "done" ]
  holds "$counts_once" t.ctf
  has_stacks
  exits 0 "$CRIA" report --focus keep_small t.ctf
  says 'kept = malloc(SMALL); // the leak'
  says 'of which from malloc'
  LD_BIND_NOW=1 MEMTRACE=t.ctf ./program coroutine
  holds "near($(live allocate_on_coroutine), 10e6)" t.ctf
  MEMTRACE=t.ctf ./program sparse
  holds "near(r['live_at_end_bytes'], 9e6)" t.ctf
  MEMTRACE=t.ctf ./program map
  holds "near(r['live_at_end_bytes'], 31.5e6) and near(r['allocated_bytes'], 52.4e6)" t.ctf
  holds "near(r['live_at_end_bytes'], 10.5e6) and r['types'][0]['name'] == '(mmap)'" t.ctf --focus Main.half_used
done
for target in $CROSS_TARGETS; do
  exits 0 "$CRIA" profile --target "$target" -o t.ctf src -- all
  if [ "$target" = arm ]; then # its libc has no unwind tables, so a stack ends where it enters that
    holds "${counts_once/leak_in_libc/strdup}" t.ctf
  else
    holds "$counts_once" t.ctf
    has_stacks
  fi
done

# Without the program a trace has the names of its functions, and one that cria made has their lines.
"$CRIA" build -o program src
MEMTRACE=bare.ctf ./program all
MEMTRACE=late.ctf ./program late
MEMTRACE=fork.%p.ctf ./program fork
CRIA_CONTROL=socket ./program serve &
trap 'touch stop' EXIT
until [ -S socket ]; do sleep 0.05; done
for _ in first second; do
  exits 0 "$CRIA" attach --seconds 0.5 --rate 1e-2 -o attached.ctf socket
done
touch stop
wait
exits 0 "$CRIA" profile -o t.ctf -- ./program all
rm program
holds "$counts_once" t.ctf
has_lines='any(s["function"] == "keep_small" and s["line"] == 19 for s in r["user_sites"])'
holds "$has_lines" t.ctf
holds "$has_lines" attached.ctf
holds "not $has_lines and near(sum(s['live_at_end_bytes'] for s in r['user_sites'] if s['function'] == 'leak'), 10e6)" bare.ctf
holds 'near(r["live_at_end_bytes"], 10e6) and near(r["peak_live_bytes"], 10e6)' late.ctf
holds "len(r['processes']) == 2 and near(r['malloc']['live_at_end_bytes'], 30e6)" fork.*.ctf

cat >foreign.ml <<'ML'
let strdup = Foreign.(foreign "strdup" (string @-> returning (ptr char)))
let () = for _ = 1 to 10_000 do ignore (strdup (String.make 999 'x')) done
ML
exits 0 "$CRIA" profile foreign.ml
says 'foreign.ml:2 holds'
holds 'near(r["malloc"]["live_at_end_bytes"], 10e6)' foreign.ctf

# A program keeps an allocator of its own, and is told that its C is not seen.
cat >own.c <<'C'
#include <stdio.h>
void *__libc_malloc(size_t size);
static int calls;
void *malloc(size_t size) { calls++; return __libc_malloc(size); }
__attribute__((destructor)) static void tell(void) { puts(calls > 10000 ? "own" : "unused"); }
C
exits 0 "$CRIA" profile -o t.ctf src own.c -- all
says 'done own'
says 'its own allocator'
exits 0 "$CRIA" profile -o t.ctf --cclib -static src -- all
ASAN_OPTIONS=detect_leaks=0 exits 0 "$CRIA" profile -o t.ctf --cclib -fsanitize=address src -- all
says 'its own allocator'
"$CRIA" build -o program src
ASAN_OPTIONS=detect_leaks=0 LD_PRELOAD=$(cc -print-file-name=libasan.so) MEMTRACE=t.ctf ./program all
holds "near($(live keep_small), 10e6)" t.ctf

# A loop that only calls C has no safe point, and its Bigarrays may be freed before the next.
cat >buffers.c <<'C'
#include <caml/bigarray.h>
#include <stdlib.h>
value buffer(value size) {
    return caml_ba_alloc_dims(CAML_BA_CHAR | CAML_BA_MANAGED, 1, malloc(Long_val(size)), Long_val(size));
}
C
cat >loop.ml <<'ML'
external buffer : int -> Obj.t = "buffer"
let () = for _ = 1 to 200 do ignore (buffer 500_000) done
ML
"$CRIA" build -o loop loop.ml buffers.c
MEMTRACE=loop.ctf ./loop
holds 'near(r["allocated_bytes"], 100e6)' loop.ctf
