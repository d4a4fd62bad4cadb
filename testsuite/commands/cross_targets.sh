# On each ARM target, a dump and a trace blame the right line, in words of the right size.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"
cat >keeper.ml <<'ML'
let rec hoard n rest = if n = 0 then rest else hoard (n - 1) (n :: rest)
let rec litter n rest = if n = 0 then rest else litter (n - 1) (n :: rest)
let kept = hoard 100_000 []
let () = ignore (Sys.opaque_identity (litter 200_000 []))
let noticed = ref false

let () =
  Sys.set_signal Sys.sigusr1 (Signal_handle (fun _ -> noticed := true));
  Unix.kill (Unix.getpid ()) Sys.sigusr1;
  while not !noticed do () done
ML

exits 2 "$CRIA" build --target vax keeper.ml
[ -n "$CROSS_TARGETS" ] || { echo "no runtime for another machine is built"; exit 77; }

for target in $CROSS_TARGETS; do
  emulator=qemu-${target/arm64/aarch64} word_bytes=8
  [ "$target" != arm ] || word_bytes=4
  "$CRIA" build --target "$target" -o keeper keeper.ml
  rm -f memory_profile
  CRIA_MEMPROF=1,1,1000 "$emulator" ./keeper
  grep -q '^ 300000 | keeper.ml:1 61-72$' memory_profile
  MEMTRACE=keeper.ctf MEMTRACE_RATE=0.1 "$emulator" ./keeper
  exits 0 "$CRIA" report --metric end keeper.ctf
  says 'keeper.ml:1 holds'
  holds "near(total('live_at_end_bytes', 'hoard'), 300000 * $word_bytes)" keeper.ctf

  PATH=/nowhere "$CRIA" build --target "$target" keeper.ml 2>errors && exit 1
  grep -q 'in the package gcc-' errors
  PATH=/nowhere "$CRIA" run --target "$target" keeper.ml 2>errors && exit 1
  grep -q 'in the package qemu-user' errors
done
