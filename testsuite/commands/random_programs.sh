# Random programs print the same, optimised or not. The first few also run under qemu, which is slow.
compare() {
  mkdir "from_$1" && cd "from_$1" && "$TESTSUITE/generator/compare.sh" "$CRIA" "$@"
}

(compare 1 20 && CROSS_TARGETS='' compare 21 90) &
first_half=$!
(CROSS_TARGETS='' compare 91 200)
wait $first_half
