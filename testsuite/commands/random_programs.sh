# Random programs print the same, optimised or not, on every back end.
"$TESTSUITE/generator/compare.sh" "$CRIA" 1 15
