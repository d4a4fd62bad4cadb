# A few rounds of the soak, on both engines.
"$TESTSUITE/soak/run" "$CRIA" 0
"$TESTSUITE/soak/run" "$CRIA" 0 --bytecode
