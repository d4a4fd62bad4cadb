# The tutorial is true: its commands and edits work, and print what it shows but for the figures.
cp --no-preserve=mode "$TESTSUITE/../examples/"{orders,gateway}.ml .
CRIA_TRACE_SEED=tutorial PATH=$(dirname "$CRIA"):$PATH python3 - "$TESTSUITE/../docs/profiling.adoc" <<'PY'
import atexit, re, subprocess, sys
from pathlib import Path

def without_figures(text):
    text = re.sub(r"[-+<]?\b\d[\d.,]*( ± [\d.]+)?( ?([kMG]?B|m?s)\b|%)?|[▁-█]+", "#", re.sub(r"ml:(\d+)", r"ml_\1", text))
    return " ".join(text.split())

def run(command):
    global service
    if not command.endswith(" &"):
        return subprocess.check_output(command.replace("$!", str(service and service.pid)), shell=True, text=True)
    service = subprocess.Popen(command.removesuffix(" &"), stdout=subprocess.PIPE, text=True)
    atexit.register(service.kill)
    return service.stdout.readline()

def follow(title, program):
    tutorial = Path(sys.argv[1]).read_text().split(f"\n== {title}\n")[1].split("\n== ")[0]
    blocks = re.findall(r"\[source,(console|diff)\]\n----\n(.*?)\n----", tutorial, re.S)
    assert len(blocks) >= 5
    for kind, block in blocks:
        if kind == "diff":
            old, new = ("\n".join(line[1:] for line in block.split("\n") if line[0] != sign) for sign in "+-")
            assert old in program.read_text(), old
            program.write_text(program.read_text().replace(old, new))
            continue
        command, *shown = block.split("\n")
        output = run(command.removeprefix("$ "))
        for line in shown:
            assert line == "..." or without_figures(line) in without_figures(output), f"{line}\nis not in\n{output}"

service = None
follow("A service that leaks", Path("gateway.ml"))
service.kill()
follow("A leak and some churn", Path("orders.ml"))
PY
