# The newest rotated file alone knows what is live outside the heap too.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"

cat >stubs.c <<'C'
#include <caml/mlvalues.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
static void *blocks[20000];
value take(value index) { blocks[Long_val(index)] = malloc(1000); return Val_unit; }
value give(value index) { free(blocks[Long_val(index)]); return Val_unit; }
value map(value bytes) {
    size_t size = Long_val(bytes);
    memset(mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, size);
    return Val_unit;
}
C
cat >outside.ml <<'ML'
external take : int -> unit = "take"
external give : int -> unit = "give"
external map : int -> unit = "map"
let[@inline never] declare () = List.init 20_000 (fun _ -> Memtrace.External.alloc ~bytes:1000)
let[@inline never] churn () = for _ = 1 to 300_000 do ignore (Sys.opaque_identity (Bytes.create 1000)) done
let[@inline never] mapped () = map 10_000_000; churn ()
let () =
  for i = 0 to 19_999 do take i done;
  let tokens = declare () in
  mapped ();
  for i = 0 to 9_999 do give i done;
  List.iteri (fun i token -> if i < 10_000 then Option.iter Memtrace.External.free token) tokens;
  churn ()
ML
"$CRIA" build -o outside outside.ml stubs.c
MEMTRACE=t.ctf MEMTRACE_RATE=2e-3 CRIA_TRACE_LIMIT=128k,99 ./outside
[ -e t.ctf.4 ]
is_live='near(r["live_at_end_bytes"], 30e6) and near(total("live_at_end_bytes", "take"), 10e6)
  and near(total("live_at_end_bytes", "declare"), 10e6)'
holds "$is_live" t.ctf
holds "$is_live"' and near(total("allocated_bytes", "take"), 20e6)' t.ctf*
