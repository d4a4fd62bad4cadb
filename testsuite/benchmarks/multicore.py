"""Measures the programs of multicore/, which use domains and effects, beside another OCaml.

Each figure is a ratio of wall times, or of peak memory, within one run of this script. It needs
two idle processors and GNU time.
"""

import argparse
import os
import shutil
import subprocess
import tempfile
from statistics import geometric_mean

from compare import FOLDER, best_of, peer_environment

COLUMNS = ["time", "memory", "traced at 1e-4"]


def measure(options, name):
    source = shutil.copy(FOLDER / "multicore" / f"{name}.ml", ".")
    subprocess.check_call([options.cria, "build", "-o", "ours", source])
    subprocess.check_call(["ocamlopt", source, "-o", "peer"], env=options.peer)
    tracing = os.environ | {"MEMTRACE": "trace.ctf", "MEMTRACE_RATE": "1e-4"}
    entrants = [(["./ours"], None), (["./peer"], options.peer), (["./ours"], tracing)]
    ours, theirs, traced = best_of(options.runs, "wall", entrants)
    return [
        ours["wall"] / theirs["wall"],
        ours["memory"] / theirs["memory"],
        traced["wall"] / ours["wall"],
    ]


def print_row(name, figures):
    print(f"|{name}", *(f"|{figure:.2f}" for figure in figures), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cria", type=os.path.abspath)
    parser.add_argument("names", nargs="*", help="benchmarks; all by default")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument(
        "--peer",
        type=peer_environment,
        metavar="COMMAND",
        help="runs its arguments with another OCaml on PATH",
    )
    options = parser.parse_intermixed_args()
    names = options.names or sorted(source.stem for source in FOLDER.glob("multicore/*.ml"))
    rows = []
    print("|benchmark", *(f"|{column}" for column in COLUMNS), end="\n\n")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name in names:
            rows.append(measure(options, name))
            print_row(name, rows[-1])
    print_row("*geometric mean*", map(geometric_mean, zip(*rows, strict=True)))


if __name__ == "__main__":
    main()
