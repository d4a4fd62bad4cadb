"""Measures Cria beside other OCaml compilers, and writes the table and the chart of the docs.

Each figure is a ratio within one run of this script. The programs take turns, and each keeps its
best time. Their outputs must agree. It needs GNU time.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean

FOLDER = Path(__file__).resolve().parent
BYTECODE_SCALE = "0.2"
RATES = ["1e-4", "1e-3"]
COLUMNS = ["native time", "native memory", "bytecode time", "compile time"]
COLUMNS += [f"traced at {rate}" for rate in RATES] + ["accesses tracked"]
CHARTED = {"native time": "#0072b2", "bytecode time": "#e69f00"}


def peer_environment(wrapper):
    """What a command such as `opam exec --switch 5.3 --` sets up, so that it is not timed."""
    words = subprocess.check_output([*shlex.split(wrapper), "env", "-0"], text=True).split("\0")
    return dict(word.split("=", 1) for word in words if word)


def sample(command, environment):
    Path("trace.ctf").unlink(missing_ok=True)  # or this run would pay for emptying the last trace
    started = time.monotonic()
    timed = ["time", "--format=%M", "--output=memory", *command]
    with subprocess.Popen(timed, env=environment, stdout=subprocess.PIPE) as child:
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit(f"{shlex.join(command)} failed")
    return {
        "cpu": usage.ru_utime + usage.ru_stime,
        "wall": time.monotonic() - started,
        "memory": int(Path("memory").read_text()),
        "output": output,
    }


def best_of(runs, clock, entrants):
    rounds = [[sample(*entrant) for entrant in entrants] for _ in range(runs)]
    if len({result["output"] for results in rounds for result in results}) > 1:
        raise SystemExit(f"the outputs of {[command for command, _ in entrants]} differ")
    return [min(results, key=lambda result: result[clock]) for results in zip(*rounds, strict=True)]


def race(options, source, flags, compiler, scale):
    """Cria's result, and that of the fastest peer."""
    subprocess.check_call([options.cria, "build", *flags, "-o", "ours", source])
    entrants = [(["./ours", scale], None)]
    for index, environment in enumerate(options.peers):
        subprocess.check_call([*compiler, source, "-o", f"peer{index}"], env=environment)
        entrants.append(([f"./peer{index}", scale], environment))
    ours, *theirs = best_of(options.runs, "cpu", entrants)
    return ours, min(theirs, key=lambda result: result["cpu"])


def measure(options, name):
    source = shutil.copy(FOLDER / f"{name}.ml", ".")
    ours, theirs = race(options, source, ["--bytecode"], ["ocamlc"], BYTECODE_SCALE)
    row = {"bytecode time": ours["cpu"] / theirs["cpu"]}
    # Only a compiler with flambda heeds -O3.
    ours, theirs = race(options, source, [], ["ocamlopt", "-O3"], "1")
    row["native time"] = ours["cpu"] / theirs["cpu"]
    row["native memory"] = ours["memory"] / theirs["memory"]

    subprocess.check_call([options.cria, "build", "--track-access", "-o", "tracked", source])
    tracing = [os.environ | {"MEMTRACE": "trace.ctf", "MEMTRACE_RATE": rate} for rate in RATES]
    entrants = [(["./ours"], env) for env in [None, *tracing]] + [(["./tracked"], tracing[0])]
    plain, *traced = best_of(options.runs, "cpu", entrants)
    for column, result in zip(COLUMNS[-len(traced) :], traced, strict=True):
        row[column] = result["cpu"] / plain["cpu"]

    builds = [([options.cria, "build", source], None), (["ocamlopt", source], options.peers[0])]
    ours, theirs = best_of(options.runs, "wall", builds)
    return row | {"compile time": ours["wall"] / theirs["wall"]}


def table_row(name, row):
    return f"|{name} " + " ".join(f"|{row[column]:.2f}" for column in COLUMNS)


def chart(rows):
    left, unit, top, step = 130, 440, 44, 26
    bottom = top + step * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{bottom + 28}"'
        ' font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for fraction in (0, 0.25, 0.5, 0.75, 1):
        x = left + unit * fraction
        label = "fastest OCaml" if fraction == 1 else f"{fraction}"
        parts.append(f'<path d="M{x} {top - 4}V{bottom}" stroke="#bbb"/>')
        parts.append(f'<text x="{x}" y="{bottom + 16}" text-anchor="middle">{label}</text>')
    for lane, (column, colour) in enumerate(CHARTED.items()):
        x = left + 130 * lane
        parts.append(f'<rect x="{x}" y="12" width="12" height="12" fill="{colour}"/>')
        parts.append(f'<text x="{x + 18}" y="22">{column}</text>')
        for index, row in enumerate(rows.values()):
            box = f'y="{top + step * index + 10 * lane}" width="{unit * row[column]:.0f}"'
            parts.append(f'<rect x="{left}" {box} height="9" fill="{colour}"/>')
    for index, name in enumerate(rows):
        y = top + step * index + 14
        parts.append(f'<text x="{left - 8}" y="{y}" text-anchor="end">{name}</text>')
    return "\n".join([*parts, "</svg>\n"])


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cria", type=os.path.abspath)
    parser.add_argument("names", nargs="*", help="benchmarks; all by default")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--chart", type=os.path.abspath, metavar="SVG")
    parser.add_argument(
        "--peer",
        action="append",
        dest="peers",
        type=peer_environment,
        metavar="COMMAND",
        help="runs its arguments with another OCaml on PATH; compile time is against the first",
    )
    options = parser.parse_intermixed_args()
    options.peers = options.peers or [dict(os.environ)]
    if not all(shutil.which("ocamlopt", path=peer.get("PATH")) for peer in options.peers):
        parser.error("ocamlopt is not on PATH")
    return options


def main():
    options = parse_options()
    rows = {}
    print("|benchmark", *(f"|{column}" for column in COLUMNS), end="\n\n")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name in options.names or sorted(source.stem for source in FOLDER.glob("*.ml")):
            rows[name] = measure(options, name)
            print(table_row(name, rows[name]), flush=True)
    mean = {column: geometric_mean(row[column] for row in rows.values()) for column in COLUMNS}
    print(table_row("*geometric mean*", mean))
    if options.chart:
        Path(options.chart).write_text(chart(rows | {"geometric mean": mean}))


if __name__ == "__main__":
    main()
