# jemalloc, mimalloc and tcmalloc: each block counts once, and no arena does.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"
profile() { "$CRIA" profile --rate 1e-3 -o t.ctf -- "$@"; }
build() { c++ -std=c++17 -O1 -g -fno-builtin -DOWN_ALLOCATE="$1" -DOWN_FREE="$2" "$TESTSUITE/native/allocator_user.cpp" "${@:3}" -o user; }
counts_once='all(near(total("allocated_bytes", f), 20e6) and near(total("live_at_end_bytes", f), 10e6)
    for f in ["by_malloc", "by_calloc", "by_realloc", "by_new", "by_aligned", "by_own_name"])
  and near(r["live_at_end_bytes"], 61e6) and near(r["resident"]["blocks_bytes"], 60e6)'
check() {
  exits 0 profile ./user
  if [ "$(uname -m)" != armv7l ]; then holds "$counts_once" t.ctf; else says 'not fully watched'; fi
}

build mallocx dallocx -ljemalloc
check
says "only the heaps of glibc's malloc"
build mi_malloc mi_free -lmimalloc
check
build tc_malloc tc_free -l:libtcmalloc_minimal.so.4
check
build mallocx dallocx -l:libjemalloc_pic.a -pthread
check

# Its symbols may be in a separate file. Without them, what it maps still has stacks.
objcopy --only-keep-debug user user.debug
objcopy --strip-all --add-gnu-debuglink=user.debug user
check
rm user.debug
exits 0 profile ./user
says 'The allocator of user was not fully watched, since its symbols were stripped'
holds 'r["types"][0]["name"] == "(mmap)" and r["live_at_end_bytes"] > 45e6' t.ctf
[ "$(uname -m)" != armv7l ] || exit 0

cc -O1 -g -fno-ipa-icf "$TESTSUITE/native/mimalloc_heaps.c" -lmimalloc -o heaps
exits 0 profile ./heaps
holds 'all(near(total("allocated_bytes", f), 10e6) and near(total("live_at_end_bytes", f), 5e6)
    for f in ["counted", "aligned", "regrown", "copied"])
  and near(total("allocated_bytes", "destroyed"), 10e6) and total("live_at_end_bytes", "destroyed") == 0' t.ctf

cc -O1 -g -x c - -ljemalloc -o resizer <<'C'
#include <jemalloc/jemalloc.h>
int main(void) { return xallocx(mallocx(40000000, 0), 8000000, 0, 0) > 9000000; }
C
exits 0 profile ./resizer
holds 'near(r["live_at_end_bytes"], 8e6)' t.ctf

# An allocator may come with a plugin, while threads run. Only its caller's RUNPATH leads to that.
# shellcheck disable=SC2016 # the loader expands it
cc -g -pthread -Wl,--enable-new-dtags,-rpath,'$ORIGIN/lib' -x c - -o host <<'C'
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>
void *idle(void *unused) { pause(); return unused; }
int main(void) {
    pthread_create(&(pthread_t){0}, NULL, idle, NULL);
    ((void (*)(void))dlsym(dlopen("plugin.so", RTLD_NOW), "use_own_names"))();
}
C
mkdir lib
export GLIBC_TUNABLES=glibc.rtld.optional_static_tls=20000 # for jemalloc's variables
for library in -ljemalloc -l:libjemalloc_pic.a; do
  build mallocx dallocx -shared -fPIC -Wl,--exclude-libs,ALL $library
  mv user lib/plugin.so
  exits 0 profile ./host
  holds 'near(total("allocated_blocks", "by_own_name"), 20000) and near(r["live_at_end_bytes"], 10e6)' t.ctf
done
strip lib/plugin.so
exits 0 profile ./host
says 'The allocator of plugin.so was not fully watched, since its symbols were stripped'
