"""Measures how compile time grows on the shapes of shapes.txt, from size n to size 4n.

Growth of 4 is linear, and 16 is quadratic. Times are CPU seconds, less those of an empty program.
With a peer, the programs' outputs must agree.
"""

import argparse
import os
import re
import subprocess
import tempfile
from pathlib import Path

from compare import peer_environment

PRELUDE = "let hide = Sys.opaque_identity\n"
SHORTEST = 0.01  # below this many seconds, growth would be noise


def read_shapes():
    text = Path(__file__).with_suffix(".txt").read_text()
    found = re.findall(r"^== (\w+) (\d+)\n(.*?)(?=^==|\Z)", text, re.MULTILINE | re.DOTALL)
    return {name: (int(size), template) for name, size, template in found}


def source_of(template, size):
    def repeat(match):
        return "".join(
            match[1].replace("$i", str(i)).replace("$h", str(i - 1)) for i in range(1, size + 1)
        )

    return PRELUDE + re.sub(r"\{\{(.*?)\}\}(?!\})", repeat, template).replace("$n", str(size))


def cost(compiler, source, limit):
    """Seconds, MB, and what the program prints; or None if the compiler fails or is too slow."""
    command, environment = compiler
    Path("shape.ml").write_text(source)
    command = ["timeout", str(limit), *command, "-w", "-a", "-o", "shape", "shape.ml"]
    with subprocess.Popen(command, env=environment) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        return None
    output = subprocess.check_output(["./shape"])
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024, output


def measure(compiler, start_up, size, template, limit):
    """The columns of one compiler, and the output at size n."""
    small = cost(compiler, source_of(template, size), limit)
    large = small and cost(compiler, source_of(template, 4 * size), limit)
    if not large:
        return f"{'failed or timed out':>23}", small and small[2]
    before, after = (max(result[0] - start_up, SHORTEST) for result in (small, large))
    return f"{after:8.2f}{after / before:8.1f}{large[1]:7}", small[2]


def main(options):
    compilers = [([options.cria, "build", *(["--bytecode"] if options.bytecode else [])], None)]
    if options.peer:
        compilers += [(["ocamlc" if options.bytecode else "ocamlopt"], options.peer)]
    start_ups = [cost(compiler, PRELUDE, options.limit)[0] for compiler in compilers]
    print(f"{'':30}{'4n':>6}", *[f"{'seconds':>8}{'growth':>8}{'MB':>7}"] * len(compilers))
    shapes = read_shapes()
    for name in options.names or shapes:
        results = [
            measure(compiler, start_up, *shapes[name], options.limit)
            for compiler, start_up in zip(compilers, start_ups, strict=True)
        ]
        print(f"{name:30}{4 * shapes[name][0]:6}", *(row for row, _ in results), flush=True)
        if len({output for _, output in results if output is not None}) > 1:
            raise SystemExit(f"the outputs of {name} differ")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cria", type=os.path.abspath)
    parser.add_argument("names", nargs="*", help="the shapes to measure, if not all")
    parser.add_argument("--peer", type=peer_environment, help="a command that puts OCaml on PATH")
    parser.add_argument("--bytecode", action="store_true")
    parser.add_argument("--limit", type=int, default=60, help="the seconds that a build may take")
    arguments = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(arguments)
