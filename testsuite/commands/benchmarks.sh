# Each benchmark prints what it should, and allocates, promotes and holds what its baseline says.
python3 "$TESTSUITE/benchmarks/measure.py" gate "$CRIA"
