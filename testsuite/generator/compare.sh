#!/bin/bash
# Builds random programs with and without the optimiser and for each back end, and compares what
# they print. CROSS_TARGETS names the other machines to try, as in "arm64 arm". REFERENCE is a
# command of another compiler to compare with as well, as in "ocamlopt".
#
#   testsuite/generator/compare.sh CRIA FIRST_SEED LAST_SEED
#
# It works in the current folder, where the source of each program that fails stays behind.
set -euo pipefail
cria=${1:?usage: compare.sh CRIA FIRST_SEED LAST_SEED}
"$cria" build -o generate "$(dirname "$0")/random_program.ml"

# A tiny minor heap makes many collections meet live registers and frames. The arguments are the
# source, the emulator or `env`, then flags.
output_of() {
  "$cria" build --verify "${@:3}" -o program "$1" && OCAMLRUNPARAM=s=256 "$2" ./program
}

agrees() {
  output_of "$@" >actual && cmp -s actual expected
}

# Half of all words are sampled, so most accesses take the slow path, which must disturb nothing.
agrees_when_tracked() {
  MEMTRACE=/dev/null MEMTRACE_RATE=0.5 agrees "$@" --track-access
}

# Integers wrap sooner on arm, so there the optimised program is compared with the plain one.
all_agree() {
  local source=$1 target
  output_of "$source" env --no-optimise >expected && [ -s expected ] || return
  agrees "$source" env && agrees "$source" env --bytecode || return
  agrees_when_tracked "$source" env || return
  if [ -n "${REFERENCE:-}" ]; then
    $REFERENCE "$source" -o program && ./program | cmp -s - expected || return
  fi
  for target in ${CROSS_TARGETS:-}; do
    if [ "$target" = arm ]; then
      output_of "$source" qemu-arm --target arm --no-optimise >expected || return
    fi
    agrees "$source" "qemu-${target/arm64/aarch64}" --target "$target" || return
    agrees_when_tracked "$source" "qemu-${target/arm64/aarch64}" --target "$target" || return
  done
}

failures=0
for seed in $(seq "$2" "$3"); do
  source=seed_$seed.ml
  ./generate "$seed" >"$source"
  if all_agree "$source"; then
    rm "$source"
  else
    echo "$source fails"
    failures=$((failures + 1))
  fi
done
[ $failures = 0 ]
