# What a C stub allocates is traced with the stub's frames, and blamed on the OCaml line that called it.
cat >stubs.c <<'C'
#include <caml/alloc.h>
#include <caml/memory.h>

static __attribute__((noinline)) value make_pair(void) {
    value pair = caml_alloc_tuple(2);
    Store_field(pair, 0, Val_int(1));
    return pair;
}

value wrapped_pair(value unit) {
    return caml_alloc_some(make_pair());
}
C
cat >main.ml <<'ML'
external wrapped_pair : unit -> (int * int) option = "wrapped_pair"
let () = for _ = 1 to 100 do ignore (wrapped_pair ()) done
ML
"$CRIA" build -o program main.ml stubs.c
MEMTRACE=trace.ctf MEMTRACE_RATE=1 ./program
"$CRIA" report --format folded trace.ctf >stacks
grep -qx 'Main;wrapped_pair;make_pair 300' stacks
"$CRIA" report --format json trace.ctf | python3 -c '
import json, sys
assert [s["samples"] for s in json.load(sys.stdin)["user_sites"] if s["file"] == "main.ml"] == [500]'
