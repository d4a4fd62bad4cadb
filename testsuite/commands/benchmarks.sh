# No benchmark allocates or promotes more than its baseline allows.
python3 "$TESTSUITE/benchmarks/measure.py" gate "$CRIA"
