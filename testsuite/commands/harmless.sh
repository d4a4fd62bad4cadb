# The profiler owns nothing that a program can take from it or trip over, and keeps its evidence.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"
# shellcheck source=testsuite/running.sh
. "$TESTSUITE/running.sh"

cat >stubs.c <<'C'
#define _GNU_SOURCE
#include <caml/mlvalues.h>
#include <sched.h>
// The kernel allows this only in a process of one thread, as it does a new user namespace.
value be_alone(value unit) { return Val_bool(unshare(CLONE_THREAD) == 0); }
value spin(value unit) { for (volatile int always = 1; always;) {} return unit; }
C
cat >daemon.ml <<'ML'
external be_alone : unit -> bool = "be_alone"
external spin : unit -> unit = "spin"
let backlog = Queue.create ()
let leak count = for _ = 1 to count do Queue.add (Bytes.create 990) backlog done
let litter count = for _ = 1 to count do ignore (Sys.opaque_identity (Bytes.create 990)) done
let wait () = print_endline "ready"; ignore (Unix.select [ Unix.stdin ] [] [] (-1.))
let rec use_up () = match Unix.openfile "own" [ O_WRONLY; O_CREAT ] 0o600 with
  | _ -> use_up ()
  | exception Unix.Unix_error (EMFILE, _, _) -> ()
let () =
  match Sys.argv.(1) with
  | "descriptors" ->
    for fd = 0 to 299 do try Unix.close (Obj.magic fd : Unix.file_descr) with _ -> () done;
    use_up ();
    leak 5000; litter 50_000
  | "jail" -> Unix.chroot "jail"; Unix.chdir "/"; leak 5000; litter 50_000; wait ()
  | "nobody" -> Unix.setuid 65534; leak 5000; litter 50_000; wait ()
  | "waits" -> Sys.set_signal Sys.sigint Signal_default; leak 5000; litter 5000; wait ()
  | "large" -> leak 40_000; litter 5000; wait ()
  | "spins" -> print_endline "ready"; spin ()
  | "channels" ->
    for _ = 1 to 200 do
      let fd = Unix.openfile "own" [ O_WRONLY ] 0 in
      output_char (Unix.out_channel_of_descr fd) 'x';
      Unix.close fd
    done;
    Gc.full_major ()
  | "alone" -> assert (be_alone ()); leak 1000; wait ()
  | "handles" ->
    Sys.set_signal Sys.sigusr1 (Signal_handle (fun _ -> print_endline "handled"));
    (try wait () with Unix.Unix_error (EINTR, _, _) -> ())
  | _ -> ()
ML
"$CRIA" build -o daemon daemon.ml stubs.c
export MEMTRACE_RATE=1e-2
knows_leak='near(total("live_at_end_bytes", "leak"), 5e6) and not r["truncated"]'

# It closes every descriptor, then takes them all. The newest rotated file alone knows what is live.
(ulimit -n 300; MEMTRACE=rotated.ctf CRIA_TRACE_LIMIT=64k,3 ./daemon descriptors)
[ -e rotated.ctf.3 ]
[ ! -s own ]
holds "$knows_leak" rotated.ctf

# A restart keeps the last run's trace.
cp rotated.ctf before
MEMTRACE=rotated.ctf CRIA_TRACE_LIMIT=64k,3 ./daemon nothing
cmp before rotated.ctf.1

# A trace that a limit ends is truncated.
MEMTRACE=cut.ctf CRIA_TRACE_LIMIT=64k ./daemon descriptors 2>/dev/null
holds 'r["truncated"]' cut.ctf

# A channel that is dropped unflushed keeps its buffer.
MEMTRACE=channels.ctf ./daemon channels
holds 'near(r["live_at_end_bytes"], 203 * 65536)' channels.ctf

# A signal ends the trace as an exit does, and then kills.
for signal in TERM INT; do
  start env MEMTRACE=$signal.ctf ./daemon waits
  kill -$signal "$pid"
  finish $((128 + $(kill -l $signal)))
  holds "$knows_leak"' and total("live_at_end_bytes", "litter") == 0' $signal.ctf
done

# It kills even while C code keeps the runtime lock.
start env MEMTRACE=spins.ctf ./daemon spins
kill -TERM "$pid"
finish 143

# With dumps on, a handler's signal still interrupts a call. A large heap is walked in a snapshot.
start env CRIA_MEMPROF=1e-3 ./daemon handles
kill -USR1 "$pid"
eventually grep -q handled said
finish 0
rm memory_profile
start env CRIA_MEMPROF=1e-3,5,10 ./daemon large
kill -USR1 "$pid"
eventually grep -qs -- ----- memory_profile
finish 0
grep -q 'daemon.ml:4' memory_profile
if grep -q 'daemon.ml:5' memory_profile; then exit 1; fi

# The sleeping thread steps aside for unshare, and comes back.
start ./daemon alone
"$CRIA" heap "$pid" | grep Daemon.backlog >/dev/null
finish 0

# The socket's path may be longer than an address.
deep=$(printf 'workspace%.0s' {1..13})
mkdir "$deep"
start env CRIA_CONTROL="$deep/control" ./daemon waits
"$CRIA" heap "$PWD/$deep/control" | grep Daemon.backlog >/dev/null
finish 0
[ ! -e "$deep/control" ]

# Only root can change its root or its user.
[ "$(id -u)" = 0 ] || exit 0
mkdir jail
for change in jail nobody; do
  start env MEMTRACE=$change.ctf CRIA_TRACE_LIMIT=64k,1 ./daemon $change
  "$CRIA" heap "$pid" | grep Daemon.backlog >/dev/null
  finish 0
  holds "$knows_leak" $change.ctf
done
grep -q 'cannot rotate.*Permission denied' said
[ -e jail.ctf.1 ]
[ -z "$(ls jail)" ]
