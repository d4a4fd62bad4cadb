# The compiler and the library each have a parser of format strings. On random ones, they give the
# same value, or both refuse.
# shellcheck source=testsuite/reports.sh
. "$TESTSUITE/reports.sh"
"$CRIA" run --bytecode "$TESTSUITE/generator/random_formats.ml" -- 1 6000 80
[ "$(wc -l <accepted.ml)" -gt 500 ]
exits 0 "$CRIA" run --bytecode --no-optimise accepted.ml
[ ! -s out ] || { head out; exit 1; }
for number in {1..80}; do
  exits 2 "$CRIA" check "refused_$number.ml"
  grep -q 'Invalid format' err
done
