# The tutorial is true: its commands and edits work, and print what it shows but for the figures.
cp --no-preserve=mode "$TESTSUITE/../examples/orders.ml" .
CRIA_TRACE_SEED=tutorial PATH=$(dirname "$CRIA"):$PATH python3 - "$TESTSUITE/../docs/profiling.adoc" <<'PY'
import re, subprocess, sys
from pathlib import Path

def without_figures(text):
    text = re.sub(r"[-+<]?\b\d[\d.,]*( ± [\d.]+)?( ?([kMG]?B|m?s)\b|%)?|[▁-█]+", "#", re.sub(r"ml:(\d+)", r"ml_\1", text))
    return " ".join(text.split())

tutorial = Path(sys.argv[1]).read_text().split("\n== A leak and some churn\n")[1].split("\n== ")[0]
blocks = re.findall(r"\[source,(console|diff)\]\n----\n(.*?)\n----", tutorial, re.S)
assert len(blocks) >= 5
for kind, block in blocks:
    if kind == "diff":
        old, new = ("\n".join(line[1:] for line in block.split("\n") if line[0] != sign) for sign in "+-")
        source = Path("orders.ml").read_text()
        assert old in source, old
        Path("orders.ml").write_text(source.replace(old, new))
        continue
    command, *shown = block.split("\n")
    output = subprocess.check_output(command.removeprefix("$ "), shell=True, text=True)
    for line in shown:
        assert line == "..." or without_figures(line) in without_figures(output), f"{line}\nis not in\n{output}"
PY
