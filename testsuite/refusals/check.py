"""Checks that the type checker refuses each program of the files beside this one.

    check.py CRIA

A case is a program on one line, then "> " and the first line of its error. OCaml 5.3 refuses them
all.
"""

import subprocess
import sys
from pathlib import Path


def cases():
    for file in sorted(Path(__file__).parent.glob("*.txt")):
        for case in file.read_text().strip().split("\n\n"):
            yield case.split("\n> ")
    constructors = "".join(f" | C{number} of int" for number in range(247))
    yield f"type t ={constructors}", "Too many non-constant constructors"


def fault_of(cria, program, error):
    Path("case.ml").write_text(program + "\n")
    result = subprocess.run([cria, "check", "case.ml"], capture_output=True, text=True, check=False)
    if result.returncode == 2 and f"\nError: {error}" in result.stderr:
        return ""
    return f"{program}\nshould give: {error}\nstatus {result.returncode}: {result.stderr}\n"


if __name__ == "__main__":
    sys.exit("".join(fault_of(sys.argv[1], *case) for case in cases()) or None)
