# Profiling a program that is kept apart: in namespaces, as another user, or short of memory.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"
# shellcheck source=testsuite/running.sh
. "$TESTSUITE/running.sh"

cat >stubs.c <<'C'
#define _GNU_SOURCE
#include <caml/mlvalues.h>
#include <sched.h>
// The kernel allows the first only in a process of one thread, as it does a new user namespace.
value isolate(value wholly) {
    int flags = Bool_val(wholly) ? CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWNS : 0;
    return Val_bool(unshare(CLONE_THREAD | flags) == 0);
}
C
cat >boxed.ml <<'ML'
external isolate : bool -> bool = "isolate"
let kept = Queue.create ()
let keep count = for _ = 1 to count do Queue.add (Bytes.create 990) kept done
let cells = ref []
let () =
  let mode = Sys.argv.(1) in
  if mode = "at-once" then assert (isolate false);
  keep 40_000;
  if mode = "wholly" then assert (isolate true);
  print_endline "ready";
  try while true do
      ignore (read_line ());
      if mode = "cells" then for i = 1 to 2_000_000 do cells := i :: !cells done
      else assert (isolate false);
      keep 10_000;
      print_endline "done"
    done with End_of_file -> ()
ML
"$CRIA" build -o boxed boxed.ml stubs.c
"$CRIA" build --bytecode -o boxed.byte boxed.ml stubs.c
is_counted() { "$@" | grep 'Boxed.kept retains' >/dev/null; }
limit_to_spare() {
  prlimit --pid "$pid" --as=$(($(cut -d ' ' -f 1 "/proc/$pid/statm") * $(getconf PAGESIZE) + $1))
}

# The profiler's threads step aside for unshare, and come back with the trace, the socket and dumps.
for program in boxed boxed.byte; do
  rm -f memory_profile
  start env MEMTRACE=t.ctf MEMTRACE_RATE=1e-3 CRIA_CONTROL=control CRIA_MEMPROF=1e-4 "./$program" at-once
  ask 'done'
  is_counted "$CRIA" heap control
  kill -USR1 "$pid"
  eventually grep -qs -- ----- memory_profile
  finish 0
  holds 'near(r["live_at_end_bytes"], 51e6) and not r["truncated"]' t.ctf
done

# Short of address space, an attach is refused, and a trace stops. The program goes on.
start ./boxed cells
limit_to_spare 200000000
refuses 'too little memory' attach "$pid" --rate 1 --seconds 0
ask 'done'
finish 0
start env MEMTRACE=t.ctf MEMTRACE_RATE=1 ./boxed cells
limit_to_spare 200000000
ask 'done'
finish 0
grep -q 'too little memory for the samples' said
holds 'r["truncated"]' t.ctf

# Not every system lets a user make namespaces.
if unshare --user --map-root-user --mount --pid --net --fork true 2>/dev/null; then
  start env MEMTRACE=t.ctf MEMTRACE_RATE=1e-3 ./boxed wholly
  is_counted "$CRIA" heap "$pid"
  finish 0
  holds 'near(r["live_at_end_bytes"], 41e6) and not r["truncated"]' t.ctf

  # The first process of a container, with no /proc of its own.
  start unshare --user --map-root-user --mount --pid --net --fork ./boxed waits
  inside=$(xargs <"/proc/$pid/task/$pid/children")
  is_counted "$CRIA" heap "$inside"
  "$CRIA" attach "$inside" --seconds 0 --rate 1e-3 -o t.ctf >/dev/null
  holds 'near(r["live_at_end_bytes"], 41e6)' t.ctf
  finish 0

  # A mock of each version of control groups says that memory is short, and then that it is not.
  for files in memory/memory.limit_in_bytes:memory/memory.usage_in_bytes memory.max:memory.current; do
    rm -rf groups
    mkdir -p groups/memory proc/self
    printf '4:memory:/\n0::/\n' >proc/self/cgroup
    echo 100000000 | tee "groups/${files%:*}" >"groups/${files#*:}"
    start unshare --user --map-root-user --mount sh -c \
      'mount --bind groups /sys/fs/cgroup && mount --bind proc /proc && exec ./boxed waits'
    refuses 'too little memory' heap "$pid"
    echo 900000000 >"groups/${files%:*}"
    is_counted "$CRIA" heap "$pid"
    finish 0
  done
fi

# Only root can be other users. They run the commands through descriptors, since they may not be
# able to see these folders.
[ "$(id -u)" = 0 ] || exit 0
chmod a+rwx .
exec 7<boxed 8<"$BUILD/cria"
as_user() { setpriv --reuid "$1" --regid "$1" --clear-groups "${@:2}"; }
start setpriv --reuid 60001 --regid 60001 --clear-groups env CRIA_CONTROL=/proc/self/cwd/own /dev/fd/7 waits
is_counted as_user 60001 /dev/fd/8 heap "$pid"
is_counted as_user 60001 /dev/fd/8 heap own
is_counted "$CRIA" heap "$pid"
for command in heap attach; do
  exits 2 as_user 60002 /dev/fd/8 $command "$pid"
  grep -q "own user and root" err
  exits 2 as_user 60002 /dev/fd/8 $command own
  grep -q 'Permission denied' err
done
# One who may send any signal gets as far as the program, which refuses.
exits 2 as_user 60002 --inh-caps +kill --ambient-caps +kill /dev/fd/8 heap "$pid"
grep -q "own user and root" err
finish 0

# A container that a user made answers that user, and root.
as_user 60001 unshare --user true 2>/dev/null || exit 0
start setpriv --reuid 60001 --regid 60001 --clear-groups unshare --map-root-user --net /dev/fd/7 waits
is_counted as_user 60001 /dev/fd/8 heap "$pid"
is_counted "$CRIA" heap "$pid"
exits 2 as_user 60002 /dev/fd/8 heap "$pid"
finish 0
