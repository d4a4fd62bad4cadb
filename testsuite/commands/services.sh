# Reports on services: rotated files, forks, and the dumps of SIGUSR1.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"
cat >service.ml <<'ML'
let base = Array.init 20_000 (fun _ -> Bytes.create 400)
let log = Queue.create ()
let[@inline never] remember () = Queue.add (Bytes.create 400) log
let dump count =
  Unix.kill (Unix.getpid ()) Sys.sigusr1;
  let read () = try In_channel.(with_open_bin "memory_profile" input_lines) with Sys_error _ -> [] in
  while List.length (List.filter (String.starts_with ~prefix:"---") (read ())) < count do Unix.sleepf 0.01 done
let () =
  if Sys.argv.(1) = "daemon" && Unix.fork () > 0 then exit 0;
  for i = 1 to 20_000 do
    remember ();
    for _ = 1 to 20 do ignore (Sys.opaque_identity (Bytes.create 1000)) done;
    if Sys.argv.(1) = "dumps" && i mod 5000 = 0 then dump (i / 5000)
  done
ML
"$CRIA" build -o service service.ml
growing='[s["line"] for s in r["user_sites"] if "growing" in s["findings"]]'

# Rotated files are one run, in whatever order they are named, and nothing counts twice.
MEMTRACE=t.ctf MEMTRACE_RATE=1e-3 CRIA_TRACE_LIMIT=128k,99 ./service rotated
[ -e t.ctf.2 ]
holds "len(r['processes']) == 1 and near(r['allocated_bytes'], 423e6) and 'partial' not in r
  and near(r['live_at_end_bytes'], 17e6) and near(r['peak_live_bytes'], 17e6) and set($growing) == {3}" t.ctf*
# The newest alone knows what is live. An older one is not the end, and neither can pass a gate.
holds "near(r['live_at_end_bytes'], 17e6) and r['allocated_bytes'] < 300e6" t.ctf
exits 0 "$CRIA" report t.ctf.1
says 'The run goes on in a newer file'
[ "$(grep -c 'at exit' out)" = 0 ]
holds "near(total('live_at_end_bytes', 'remember'), 8.8e6)" t.ctf.2 t.ctf
exits 2 "$CRIA" diff t.ctf t.ctf --fail-above 10
says 'lacks some of its rotated files'

# A daemon is not lost in silence.
MEMTRACE=daemon.ctf MEMTRACE_RATE=1e-5 ./service daemon | cat
exits 0 "$CRIA" report daemon.ctf
says 'child processes that it forked were not traced'
says 'put %p in the name'
exits 2 "$CRIA" diff daemon.ctf daemon.ctf --fail-above 10

# Dumps show what is live, and from three on, what grows.
CRIA_MEMPROF=1e-3,20,5 ./service dumps
holds "near(r['live_at_end_bytes'], 17e6) and r['allocated_bytes'] == 0 and set($growing) == {3}" \
  --dump-rate 1e-3 memory_profile
exits 0 "$CRIA" report memory_profile
says 'live at the last dump'
says '1e-4 is assumed'
sed 's/$/\r/' memory_profile | head -c -70 | holds "r['truncated'] and r['live_at_end_bytes'] > 0" -
printf '     12 | Total samples\n     99 | a.ml:1 2-3\n' >wrong
refuses 'at line 2' report wrong
