# shellcheck shell=bash
# For the tests of ocamlc and its kin: makes a toolchain in the current folder, first on PATH.
"$CRIA" toolchain 'the toolchain'
PATH="$PWD/the toolchain/bin:$PATH"
unset OCAMLPARAM OCAMLPATH OCAMLLIB CRIA_FLAGS

# refuses TEXT COMMAND...
refuses() {
  local status=0
  "${@:2}" 2>message || status=$?
  [ $status = 2 ] || { echo "exit status $status from: ${*:2}"; return 1; }
  grep -F -- "$1" message || { cat message; return 1; }
}

# prints TEXT COMMAND...
prints() {
  local output
  output=$("${@:2}")
  [ "$output" = "$1" ] || { echo "'$output', not '$1', from: ${*:2}"; return 1; }
}
