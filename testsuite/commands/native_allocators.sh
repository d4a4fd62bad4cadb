# jemalloc, mimalloc and tcmalloc: each block counts once, and no arena does.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"
profile() { "$CRIA" profile --rate 1e-3 -o t.ctf -- "$@"; }
build() { c++ -O1 -g -fno-builtin -DOWN_ALLOCATE="$1" -DOWN_FREE="$2" "$TESTSUITE/native/allocator_user.cpp" "${@:3}" -o user; }
counts_once='all(near(total("allocated_bytes", f), 20e6) and near(total("live_at_end_bytes", f), 10e6)
    for f in ["by_malloc", "by_calloc", "by_realloc", "by_new", "by_own_name"])
  and near(r["live_at_end_bytes"], 52e6) and near(r["resident"]["blocks_bytes"], 50e6)'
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

# Without its symbols, what it maps still has stacks.
strip user
exits 0 profile ./user
says 'The allocator of user was not fully watched, since its symbols were stripped'
holds 'r["types"][0]["name"] == "(mmap)" and r["live_at_end_bytes"] > 45e6' t.ctf
