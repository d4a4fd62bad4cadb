#!/bin/bash
# Builds random programs with and without the optimiser, and compares what they print.
#
#   testsuite/generator/compare.sh CRIA FIRST_SEED LAST_SEED
#
# It works in the current folder, where the source of each program that fails stays behind.
set -euo pipefail
cria=${1:?usage: compare.sh CRIA FIRST_SEED LAST_SEED}
"$cria" build -o generate "$(dirname "$0")/random_program.ml"

# A tiny minor heap makes many collections meet live registers and frames.
output_of() {
  "$cria" build --verify "${@:2}" -o program "$1" && OCAMLRUNPARAM=s=256 ./program
}

failures=0
for seed in $(seq "$2" "$3"); do
  source=seed_$seed.ml
  ./generate "$seed" >"$source"
  if output_of "$source" >optimised && output_of "$source" --no-optimise >plain &&
    [ -s plain ] && cmp -s optimised plain; then
    rm "$source"
  else
    echo "$source fails"
    failures=$((failures + 1))
  fi
done
[ $failures = 0 ]
