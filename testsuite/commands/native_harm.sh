# The preloaded library does no harm, and its trace survives what programs do.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"
cc -D_GNU_SOURCE -O1 -g -pthread "$TESTSUITE/native/habits.c" -o habits
profile() { "$CRIA" profile --rate 2e-3 -o t.ctf "$@"; }
leaked='near(total("live_at_end_bytes", "leak"), 10e6) and not r["truncated"]'

for habit in descriptors stack loader handler; do
  exits 0 profile -- ./habits $habit
  holds "$leaked" t.ctf
done
"$CRIA" report --format folded t.ctf | grep -q 'main;allocate_in_handler;.*;on_signal;leak'

for habit in jail fork; do
  rm -f t.ctf.*
  exits 0 profile --follow -- ./habits $habit
  holds "$leaked" t.ctf t.ctf.*
done

# The program runs on when cria is killed.
TMPDIR=$PWD "$CRIA" profile --rate 2e-3 -o t.ctf -- ./habits outlive &
until [ -e ready ]; do sleep 0.05; done
kill -KILL $!
wait $! || true
touch killed
until [ -e finished ]; do sleep 0.05; done

# No server is asked for debug information, and the program still has the variable.
cat >server.py <<'PY'
import os, socket, subprocess, sys
server = socket.create_server(("127.0.0.1", 0))
url = f"http://127.0.0.1:{server.getsockname()[1]}"
settings = {"DEBUGINFOD_URLS": url, "DEBUGINFOD_TIMEOUT": "1", "no_proxy": "127.0.0.1"}
subprocess.run(sys.argv[1:], env=os.environ | settings, check=True)
server.setblocking(False)
try:
    server.accept()
    sys.exit("the server was asked")
except BlockingIOError:
    pass
PY
strip habits
# shellcheck disable=SC2016 # the inner shell expands it
DEBUGINFOD_CACHE_PATH=$PWD/cache exits 0 python3 server.py "$CRIA" profile -o t.ctf -- \
  sh -c '[ -n "$DEBUGINFOD_URLS" ] && exec ./habits loader'
says 'habits+0x'
