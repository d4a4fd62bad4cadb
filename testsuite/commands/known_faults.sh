# Faults that other profilers have had, where no other test shows Cria free of them. For the
# others, see tracing.sh (shared traces), native.sh (unseen children), attach.sh (daemons) and
# unit/trace_test.c (long and varied runs).
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"
cat >subject.ml <<'ML'
let keep x = ignore (Sys.opaque_identity x)
let[@inline never] triples count = for i = 1 to count do keep (i, i) done
let[@inline never] rec descend depth = if depth = 0 then (triples 100_000; 0) else 1 + descend (depth - 1)

let in_parallel () =
  let work () = for _ = 1 to 20 do triples 1000; Thread.yield () done in
  let domains = List.init 3 (fun _ -> Domain.spawn work) in
  List.iter Thread.join (List.init 3 (fun _ -> Thread.create work ()));
  List.iter Domain.join domains

let decode_stacks () =
  let decode (a : Gc.Memprof.allocation) = keep (Printexc.raw_backtrace_to_string a.callstack); None in
  keep (Gc.Memprof.start ~sampling_rate:1e-3 { Gc.Memprof.null_tracker with alloc_minor = decode });
  keep (descend 20);
  Gc.Memprof.stop ()

let slice = ref None
let[@inline never] map_file () =
  let file = Unix.openfile "mapped" [ O_RDWR; O_CREAT ] 0o600 in
  let whole = Unix.map_file file Bigarray.char Bigarray.c_layout true [| 800_000_000 |] in
  Bigarray.Genarray.(fill (sub_left whole 0 8_000_000) 'x');
  slice := Some (Bigarray.Genarray.sub_left whole 0 1)

let first_words () =
  let seen = ref 0 in
  let tracker = { Gc.Memprof.null_tracker with alloc_minor = (fun a -> seen := !seen + a.n_samples; None) } in
  for _ = 1 to 20_000 do
    let profile = Gc.Memprof.start ~sampling_rate:0.1 ~callstack_size:0 tracker in
    triples 1;
    Gc.Memprof.stop ();
    Gc.Memprof.discard profile
  done;
  assert (abs (!seen - 6000) < 400)

let () =
  match Sys.argv.(1) with
  | "parallel" -> in_parallel ()
  | "decode" -> decode_stacks ()
  | "map" -> map_file (); Gc.full_major ()
  | "first" -> first_words ()
  | depth -> keep (descend (int_of_string depth))
ML
cat >asks.ml <<'ML'
let () = Memtrace.trace_if_requested ~sampling_rate:1e-3 (); ignore (Sys.opaque_identity (Array.make 99 0))
ML

for engine in '' --bytecode; do
  "$CRIA" build ${engine:+"$engine"} -o subject subject.ml
  traced() { MEMTRACE=t.ctf MEMTRACE_RATE=1 ./subject "$1"; }

  # Threads and domains break the tracer.
  traced parallel
  holds 'total("samples", "triples") == 360000 and r["processes"][0]["threads"] >= 7' t.ctf

  # A callback that decodes its stack crashes the program.
  traced decode
  holds 'near(total("samples", "triples"), 300000) and total("samples", "stacks.decode") > 0' t.ctf

  # A mapped file is missed, counted where it is untouched, or freed while a slice of it lives.
  MEMTRACE=t.ctf MEMTRACE_RATE=1e-2 ./subject map
  holds 'near(total("live_at_end_bytes", "map_file"), 8e6)' t.ctf

  # The first words after a start are sampled too much or too little.
  ./subject first

  # Cost grows with depth: these samples would walk 10^11 frames, and write 10^9.
  traced 1
  shallow=$(stat -c %s t.ctf)
  traced 1000000
  [ "$(stat -c %s t.ctf)" -lt $((2 * shallow)) ]
  holds 'total("samples", "triples") == 300000' t.ctf
done

# One odd timestamp costs the whole trace.
traced 1
for change in 'back 8' 'back 16' 'ahead 8' 'ahead 16'; do
  python3 - "$change" <<'PY'
import sys
way, field = sys.argv[1].split()
data, at = bytearray(open("t.ctf", "rb").read()), 0
for _ in range(5):
    at += int.from_bytes(data[at + 4 : at + 8], "little") // 8
data[at + int(field) + 5] += 1 if way == "ahead" else -1
open("odd.ctf", "wb").write(data)
PY
  holds 'total("samples", "triples") == 300000 and r["duration_s"] < 1000' odd.ctf
done

# A setting is ignored in silence.
"$CRIA" build -o asks asks.ml
MEMTRACE=t.ctf ./asks
holds 'r["sampling_rate"] == 1e-3' t.ctf
MEMTRACE=t.ctf MEMTRACE_RATE=0.5 ./asks
holds 'r["sampling_rate"] == 0.5' t.ctf
exits 0 "$CRIA" profile --rate 0.25 -o t.ctf -- ./asks
holds 'r["sampling_rate"] == 0.25' t.ctf
for setting in MEMTRACE_RATE=2 CRIA_TRACE_LIMIT=much CRIA_MEMPROF=1e-4,deep CRIA_CONTROL=absent/socket; do
  exits 0 env MEMTRACE=t.ctf "$setting" ./asks
  grep -q "${setting%=*}" err
done

# Names stay mangled. These are rustc's two schemes.
cat >mangled.c <<'C'
#include <stdlib.h>
void *volatile kept;
void older(void) __asm__("_ZN5store5Cache6insert17h0123456789abcdefE");
void newer(void) __asm__("_RNvNtCs1234_5store5index3add");
void older(void) { kept = malloc(1000000); }
void newer(void) { kept = malloc(2000000); }
int main(void) { older(); newer(); }
C
cc mangled.c -o mangled
exits 0 "$CRIA" profile --rate 1e-2 -o t.ctf -- ./mangled
holds '[s["function"] for s in r["user_sites"][:2]] == ["store::index::add", "store::Cache::insert"]' t.ctf

# The interposer clashes with the program's allocator, or with a sanitizer.
cat >pool.cpp <<'CPP'
#include <cstddef>
extern "C" void *__libc_malloc(size_t), __libc_free(void *);
extern "C" void *malloc(size_t size) { return __libc_malloc(size); }
void *operator new[](size_t size) { return __libc_malloc(size); }
void operator delete[](void *block) noexcept { __libc_free(block); }
CPP
echo 'int main() { for (int i = 0; i < 10000; i++) delete[] new char[1000]; }' >user.cpp
c++ -shared -fPIC pool.cpp -o libpoolmalloc.so
c++ user.cpp -L. -lpoolmalloc -Wl,-rpath,"$PWD" -o user
exits 0 "$CRIA" profile --rate 2e-3 -o t.ctf -- ./user
holds 'near(total("allocated_bytes", "main"), 10e6) and total("live_at_end_bytes", "main") == 0' t.ctf
c++ -fsanitize=address user.cpp -o checked
refuses "a sanitizer's" profile -- ./checked
ASAN_OPTIONS=detect_leaks=0 exits 0 "$CRIA" profile --follow -o t.ctf -- sh -c './checked && echo ran'
says 'ran'
says "checked has a sanitizer's allocator"

# The unwinder leaves signals blocked, or the program's own masks go unheeded.
cat >masks.c <<'C'
#include <signal.h>
#include <stdlib.h>
int main(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR2);
    sigprocmask(SIG_SETMASK, &set, NULL);
    free(malloc(1000000));
    sigprocmask(SIG_SETMASK, NULL, &set);
    return sigismember(&set, SIGTERM) || !sigismember(&set, SIGUSR2);
}
C
cc -fno-builtin masks.c -o masks
exits 0 "$CRIA" profile --rate 1e-2 -o t.ctf -- ./masks
holds 'near(total("allocated_bytes", "main"), 1e6)' t.ctf

# The launcher hangs on a program that failed to start.
rm libpoolmalloc.so
exits 127 "$CRIA" profile -o t.ctf -- ./user
grep -q 'wrote no trace' err
