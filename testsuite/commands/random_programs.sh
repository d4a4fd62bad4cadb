# Random programs print the same, optimised or not.
"$TESTSUITE/generator/compare.sh" "$CRIA" 1 40
