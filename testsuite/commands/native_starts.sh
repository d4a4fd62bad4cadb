# However a native program is started or built, and what its calls mean exactly.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"
profile() { "$CRIA" profile --rate 2e-3 -o t.ctf "$@"; }
cat >work.c <<'C'
#include <stdlib.h>
char *volatile sink;
static inline void keep(void) { sink = malloc(10000); sink[5000] = 1; }
int main(void) { for (int i = 0; i < 4000; i++) keep(); }
C
kept='near(total("live_at_end_bytes", "keep"), 40e6) and r["user_sites"][0]["line"] == 3'
for version in 4 5; do
  cc -O2 -gdwarf-$version -gsplit-dwarf -c work.c && cc work.o -o work
  exits 0 profile -- ./work
  holds "$kept" t.ctf
done
exits 0 profile -- "$(readelf -l work | sed -n 's/.*interpreter: \(.*\)]/\1/p')" ./work
holds "$kept and r['processes'][0]['executable'].endswith('/work')" t.ctf
exits 0 profile -- env -i ./work
holds "$kept" t.ctf
exits 0 profile -- sh -c './work; true'
says 'Add --follow'
exits 0 profile --follow -- sh -c 'env -u LD_PRELOAD ./work; true'
holds "$kept" t.ctf t.ctf.*
cc -static work.c -o static
exits 0 profile -- env ./static
says 'ran ./static by exec, which was not traced'
exits 0 profile --follow -- awk 'BEGIN { system("./static; true") }'
holds 'any("static" in note for note in r["notes"])' t.ctf t.ctf.*

# Two plugins come to one address, with frames of different sizes. The second is deep-bound.
for size in 200 3000; do
  cc -O2 -g -shared -fPIC -DSIZE=$size -Drun=run$size -x c - -o $size.so <<'C'
#include <stdlib.h>
void *volatile sink;
void run(void *given) { volatile char frame[SIZE] = {0}; sink = malloc(10000000); free(given); frame[1] = frame[0]; }
C
done
cc -D_GNU_SOURCE -O1 -g -x c - -o host <<'C'
#include <dlfcn.h>
#include <stdlib.h>
__attribute__((noinline)) void use(const char *file, const char *name, int flags) {
    void *plugin = dlopen(file, RTLD_NOW | flags);
    ((void (*)(void *))dlsym(plugin, name))(malloc(10000000));
    dlclose(plugin);
}
int main(void) { use("./200.so", "run200", 0); use("./3000.so", "run3000", RTLD_DEEPBIND); return 0; }
C
exits 0 profile -- ./host
holds 'near(total("live_at_end_bytes", "run200"), 10e6) and near(total("live_at_end_bytes", "run3000"), 10e6)
  and total("live_at_end_bytes", "use") < 1e6' t.ctf
"$CRIA" report --format folded t.ctf | grep -q 'main;use;run3000'

cc -O1 -g -x c - -o exact <<'C'
#include <stdint.h>
#include <stdlib.h>
void *volatile sink, *volatile table[100000];
volatile size_t huge = SIZE_MAX / 2;
__attribute__((noinline)) void tiny(void) { for (int i = 0; i < 3000000; i++) free(sink = malloc(3)); }
__attribute__((noinline)) void empty(void) { for (int i = 0; i < 5000000; i++) free(sink = malloc(0)); }
__attribute__((noinline)) void unmoved(void) { sink = malloc(5000000); if (realloc(sink, huge)) abort(); }
__attribute__((noinline)) void tidy(void) { for (int i = 0; i < 100000; i++) table[i] = malloc(1000); }
int main(void) { tiny(); empty(); unmoved(); tidy(); for (int i = 0; i < 100000; i++) free(table[i]); }
C
exits 0 profile -- ./exact
holds 'near(total("allocated_blocks", "tiny"), 3e6) and near(total("live_at_end_bytes", "unmoved"), 5e6)
  and near(total("allocated_blocks", "empty"), 5e6)
  and [f["kind"] for f in r["findings"] if f["function"] == "tidy"] == ["peak"]' t.ctf

# A library's constructor has whole stacks, and what its handler frees at exit is no leak.
cc -g -shared -fPIC -x c - -o libearly.so <<'C'
#include <stdlib.h>
void *make(void) { return malloc(10000000); }
void drop(int status, void *block) { free(block); }
__attribute__((constructor)) void early(void) { on_exit(drop, make()); }
C
echo 'int main(void) { return 0; }' | cc -x c - -Wl,--no-as-needed,-rpath,"$PWD" -L. -learly -o late
exits 0 profile -- ./late
holds 'near(r["allocated_bytes"], 10e6) and r["live_at_end_bytes"] < 1e6' t.ctf
"$CRIA" report --format folded t.ctf | grep -q 'early;make'
