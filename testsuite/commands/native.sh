# cria profile on C and C++ programs.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"
cp "$TESTSUITE/native/subject.c" .
cc -D_GNU_SOURCE -O2 -g -pthread subject.c -o subject
profile() { "$CRIA" profile --rate 2e-3 -o t.ctf "$@"; }
leaked='near(total("live_at_end_bytes", "checked_malloc"), 10e6) and not r["truncated"]'

exits 0 profile --metric end --details 2 -- ./subject all
says "$(./subject all)"
says 'void *block = malloc(size);'
holds "$leaked" t.ctf
holds 'near(total("allocated_bytes", "churn_6mb"), 6e6) and total("live_at_end_bytes", "churn") == 0
  and near(total("allocated_bytes", "churn_in_thread"), 20e6) and r["processes"][0]["threads"] == 5
  and near(total("allocated_bytes", "align_12mb"), 12e6)
  and near(total("allocated_bytes", "grow_to_1mb"), 50.5e6)
  and "increasing_sizes" in r["user_sites"][0]["marks"]' t.ctf
holds 'near(total("live_at_end_bytes", "leak_10mb"), 10e6)' t.ctf --hide checked_malloc

# However it ends, nothing is lost.
exits 7 profile -- ./subject daemon
holds "$leaked" t.ctf
exits 137 profile -- ./subject killed
holds "$leaked" t.ctf
"$CRIA" profile --rate 2e-3 -o t.ctf -- ./subject waiting >out 2>err &
until [ -e ready ]; do sleep 0.05; done
kill -TERM $!
wait $! || [ $? = 143 ]
says 'subject.c:18 holds'

exits 0 profile -- ./subject family
holds "$leaked and total('samples', 'align_12mb') == 0" t.ctf
[ "$(echo t.ctf*)" = t.ctf ]
exits 0 profile --follow -- sh -c 'exec ./subject family'
says 'subject leak'
holds 'len(r["processes"]) == 3 and near(total("live_at_end_bytes", "checked_malloc"), 20e6)
  and near(total("allocated_bytes", "align_12mb"), 12e6)' t.ctf t.ctf.*

cat >shapes.cpp <<'CPP'
#include <cstdio>
#include <stdexcept>
#include <vector>
namespace shapes {
template <typename T> struct Store {
    std::vector<std::vector<T>> rows;
    [[gnu::noinline]] void add() { rows.emplace_back(250); if (rows.size() == 20000) throw std::length_error("full"); }
};
}
int main() {
    shapes::Store<int> store;
    try { for (;;) store.add(); } catch (const std::exception &error) { std::puts(error.what()); }
}
CPP
c++ -O2 -g shapes.cpp -o shapes
exits 0 profile -- ./shapes
says full
holds 'r["user_sites"][0]["function"] == "shapes::Store<int>::add" and r["user_sites"][0]["line"] == 7
  and near(r["user_sites"][0]["allocated_bytes"], 21.5e6)' t.ctf

strip subject
exits 0 profile -- ./subject
holds 'r["user_sites"][0]["function"].startswith("subject+0x")' t.ctf

echo 'int main(void) { return 0; }' >empty.c
cc -static empty.c -o static
echo 'void *__libc_malloc(unsigned long); void *malloc(unsigned long n) { return __libc_malloc(n); }' |
  cc -rdynamic empty.c -x c - -o own
refuses 'statically linked' profile -- ./static
exits 0 profile --follow -- sh -c './own; true'
says 'The allocator of own was not fully watched'
cc -fsanitize=address empty.c -o sanitized
refuses "a sanitizer's allocator" profile -- ./sanitized
exits 0 profile -- env -i ASAN_OPTIONS=detect_leaks=0 ./sanitized
says "sanitized has a sanitizer's allocator"
refuses 'cannot run ./absent' profile -- ./absent
printf '#!/absent\n' >broken && chmod +x broken
refuses 'cannot run ./broken' profile -- ./broken
refuses "not '2'" profile --rate 2 -- ./subject
refuses 'cannot write absent/t.ctf' profile -o absent/t.ctf -- ./subject
refuses 'would replace' profile -o subject -- ./subject
