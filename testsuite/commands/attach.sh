# cria attach, on a service that has forked into the background.
cat >service.ml <<'ML'
let sessions = Queue.create ()

let () =
  if Unix.fork () <> 0 then exit 0;
  let stop = Filename.concat (Sys.getcwd ()) "running" in
  Sys.chdir "/";
  while Sys.file_exists stop do
    Queue.add (Bytes.create 2000) sessions;
    Unix.sleepf 0.002
  done
ML
"$CRIA" build -o service service.ml
touch running
trap 'rm -f running' EXIT
CRIA_CONTROL=control ./service

# eventually COMMAND...: tries it for a few seconds, since the child takes the socket at its next tick.
eventually() {
  for _ in $(seq 100); do "$@" && return; sleep 0.1; done
  return 1
}

attach() { "$CRIA" attach control --seconds 0.3 --rate 0.1 -o service.ctf --format json >report.json; }
has_leak() { attach && grep -q 'Service.sessions' report.json; }
eventually has_leak
grep -q '"truncated": *false' report.json
[ "$(stat -c %a control)" = 600 ]
eventually has_leak

rm running
eventually test ! -e control
status=0
"$CRIA" attach control 2>error || status=$?
[ $status = 2 ]
grep -q 'cannot attach to control' error
[ ! -e attach.ctf ]

# A file that is in the way is left alone.
echo precious >notes
CRIA_CONTROL=notes ./service 2>warning
grep -q 'cannot listen on notes' warning
[ "$(cat notes)" = precious ]
