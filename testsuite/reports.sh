# Helpers for the command tests that read reports.

# holds EXPRESSION REPORT-ARGUMENT...: the Python expression is true of the JSON report `r`.
# total(field, name) sums a field over the user sites whose function has `name` in it, and
# near(a, b) allows 15%: over five standard deviations at the counts that the tests use.
holds() {
  "$CRIA" report --format json "${@:2}" | python3 -c '
import itertools, json, sys
r = json.load(sys.stdin)
total = lambda field, name: sum(s[field] for s in r["user_sites"] if name in s["function"])
near = lambda a, b: abs(a - b) <= 0.15 * b
sys.exit(None if eval(f"({sys.argv[1]})") else f"false: {sys.argv[1]}")' "$1"
}

# figure EXPRESSION REPORT-ARGUMENT...: prints the Python expression of the JSON report `r`.
figure() { "$CRIA" report --format json "${@:2}" | python3 -c "import json, sys; r = json.load(sys.stdin); print($1)"; }

# exits STATUS COMMAND...: its output is left in the files `out` and `err`.
exits() {
  local status=0
  "${@:2}" >out 2>err || status=$?
  [ $status = "$1" ] || { echo "status $status, not $1: ${*:2}"; cat out err; return 1; }
}

# refuses TEXT ARGUMENT...: cria exits 2 with one line that has the text.
refuses() {
  exits 2 "$CRIA" "${@:2}"
  if [ "$(wc -l <err)" != 1 ] || ! grep -qF -- "$1" err; then
    echo "expected '$1' from ${*:2}, got: $(cat err)"
    return 1
  fi
}

# says TEXT: the last command's output has the text, however it was wrapped.
says() {
  tr -s ' \n' '  ' <out | grep -qF -- "$1" || { echo "no '$1' in:"; cat out; return 1; }
}

simulate() { "$BUILD/testsuite/simulator/simulate" "$@"; }
