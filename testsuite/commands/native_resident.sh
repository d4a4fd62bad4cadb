# The allocator's spare room, threads' stacks and a plugin's data have the calls that caused them.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"
cc -shared -fPIC -x c - -o table.so <<'C'
#include <string.h>
char table[12000000];
__attribute__((constructor)) void fill(void) { memset(table, 1, sizeof table); }
C
cause() { echo "sum(c['bytes'] for c in r['resident']['causes'] if (c['kind'], c.get('function')) == ('$1', '$2'))"; }

for allocator in -lc -ljemalloc -lmimalloc -l:libtcmalloc_minimal.so.4; do
  cc -O1 -g -fno-builtin -pthread "$TESTSUITE/native/spender.c" -Wl,--no-as-needed $allocator -o spender
  exits 0 "$CRIA" profile --rate 2e-3 -o t.ctf -- ./spender
  holds "near($(cause blocks passing), 20.4e6) and near($(cause threads start_8mb_of_stacks), 8e6)
    and near($(cause module load_12mb_of_data), 12e6) and 5e6 < r['resident']['blocks_bytes'] < 12e6
    and 0.9 < r['resident']['anonymous']['with_stacks_bytes'] / r['resident']['anonymous']['bytes'] < 1
    or print(r['resident'])" t.ctf
done
says 'is spare where spender.c:16 passing had blocks'
says 'is the static data of table.so, which spender.c:55 load_12mb_of_data loaded'
holds '[f["function"] for f in r["resident"]["causes"][0]["stack"][:3]] == ["passing", "leave_20mb_of_holes", "main"]' t.ctf
holds "near($(cause blocks leave_20mb_of_holes), 20.4e6)" t.ctf --hide '^passing$'
