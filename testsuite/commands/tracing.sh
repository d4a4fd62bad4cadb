# MEMTRACE on an unchanged program: exact counts, retainers, forks, and faults that must not harm it.
cat >cache.ml <<'ML'
type entry = { key : int; payload : int array }
let table = Hashtbl.create 16
let remember key = Hashtbl.add table key { key; payload =
  Array.make 99 key }
let () =
  for key = 1 to 1000 do remember key done;
  for i = 1 to 50_000 do ignore (Sys.opaque_identity (i, i, i)) done;
  if Array.length Sys.argv > 1 then
    if Unix.fork () = 0 then (remember 0; exit 0) else ignore (Unix.wait ());
  print_endline "done"
ML
"$CRIA" build -o cache cache.ml

# field TRACE LINE NAME: that field of the user site on that line, in the JSON report.
field() {
  "$CRIA" report --format json "$1" | python3 -c '
import json, sys
line, name = int(sys.argv[1]), sys.argv[2]
print(*(site[name] for site in json.load(sys.stdin)["user_sites"] if site["line"] == line))' "$2" "$3"
}

MEMTRACE=whole.ctf MEMTRACE_RATE=1 ./cache
[ "$(field whole.ctf 4 live_at_end_bytes)" = 800000 ]
[ "$(field whole.ctf 7 samples)" = 200000 ]
[ "$(field whole.ctf 7 live_at_end_bytes)" = 0 ]
field whole.ctf 4 retained_by | grep -q "'Cache.table'.*payload'"

MEMTRACE=parent.ctf MEMTRACE_RATE=1 ./cache fork
[ "$(field parent.ctf 4 samples)" = 100000 ]
mkdir each
MEMTRACE=each/%p.ctf MEMTRACE_RATE=1 ./cache fork
[ "$(for trace in each/*; do field "$trace" 4 samples; done | sort -n | xargs)" = "100 100000" ]

# warns TEXT COMMAND...: the command does its work, with one line of warning that has the text.
warns() {
  [ "$("${@:2}" 2>warning)" = "done" ]
  [ "$(wc -l <warning)" = 1 ]
  grep -qF "$1" warning
}

warns MEMTRACE_RATE env MEMTRACE=unused.ctf MEMTRACE_RATE=0,1 ./cache
warns absent/trace.ctf env MEMTRACE=absent/trace.ctf ./cache
warns 'File too large' bash -c 'ulimit -f 40; MEMTRACE=capped.ctf MEMTRACE_RATE=1 ./cache'
warns 'another process' flock whole.ctf env MEMTRACE=whole.ctf ./cache
[ "$(field whole.ctf 7 samples)" = 200000 ]

mkfifo pipe
head -c 10 pipe >/dev/null &
warns 'Broken pipe' env MEMTRACE=pipe MEMTRACE_RATE=1 ./cache
wait

warns CRIA_TRACE_LIMIT env MEMTRACE=capped.ctf MEMTRACE_RATE=1 CRIA_TRACE_LIMIT=64k ./cache
[ "$(stat -c %s capped.ctf)" -lt 200000 ]
mkdir rotated
MEMTRACE=rotated/t MEMTRACE_RATE=1 CRIA_TRACE_LIMIT=64k,2 ./cache
[ "$(echo rotated/*)" = "rotated/t rotated/t.1 rotated/t.2" ]
"$CRIA" report --format json rotated/t.2 | grep '"truncated": *false' >/dev/null

# Tracing adds no collection to those that a program asks for, though the run spans the tracer's
# chores and a tick of its thread.
cat >forced.ml <<'ML'
let cycles () = (Gc.quick_stat ()).major_collections
let kept = List.init 200_000 Fun.id
let start = Unix.gettimeofday ()
let () = Gc.full_major ()
let () = while Unix.gettimeofday () < start +. 0.7 do
    let before = cycles () in
    Gc.full_major ();
    assert (cycles () = before + 1)
  done;
  ignore (Sys.opaque_identity kept)
ML
"$CRIA" build -o forced forced.ml
MEMTRACE=forced.ctf ./forced
