# Helpers for the command tests that talk to a running program. It reads lines from the test, and
# what it prints is in the file `said`.

# eventually COMMAND...: tries it until it succeeds.
eventually() {
  for _ in $(seq 6000); do "$@" && return; sleep 0.02; done
  return 1
}

has_said() {
  grep -qx "$1" said || { kill -0 "$pid" || { cat said; exit 1; }; return 1; }
}

# start COMMAND...: sets `pid`, and waits for the line "ready".
start() {
  rm -f lines
  mkfifo lines
  : >said
  "$@" <lines >said 2>&1 &
  pid=$!
  exec 9>lines
  eventually has_said ready
}

# ask WORD: sends an empty line, and waits for the word.
ask() {
  echo >&9
  eventually has_said "$1"
}

# finish STATUS: ends the program's input, and waits for it to exit so.
finish() {
  local status=0
  exec 9>&-
  wait "$pid" || status=$?
  [ $status = "$1" ] || { echo "status $status, not $1"; cat said; return 1; }
}
