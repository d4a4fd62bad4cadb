# Each way in which the type checker refuses a program, where errors/ does not show it in full.
python3 "$TESTSUITE/refusals/check.py" "$CRIA"
