"""Compares the CPU time and peak memory of two shell commands, which must print the same.

They run at once on one core. So whatever slows the machine slows both, and the ratio holds to a
few percent where that of two runs in turn would not. It needs GNU time.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path
from statistics import median


def start(command, folder):
    folder.mkdir()
    timed = ["time", "--format=%U %S %M", f"--output={folder / 'cost'}", "sh", "-c", command]
    with open(folder / "output", "wb") as output:
        return subprocess.Popen(timed, stdout=output)


def cost(folder):
    """Seconds of CPU time, and the largest process's megabytes."""
    user, system, kilobytes = map(float, (folder / "cost").read_text().split())
    return user + system, kilobytes / 1024


def run_pair(commands):
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, name) for name in ("first", "second")]
        children = [start(*job) for job in zip(commands, folders, strict=True)]
        statuses = [child.wait() for child in children]
        for command, status in zip(commands, statuses, strict=True):
            if status != 0:
                raise SystemExit(f"this failed: {command}")
        if len({(folder / "output").read_bytes() for folder in folders}) > 1:
            raise SystemExit("the two outputs differ")
        return [cost(folder) for folder in folders]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs=2, metavar="COMMAND")
    parser.add_argument("--runs", type=int, default=3, help="the median is printed")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    runs = [run_pair(options.commands) for _ in range(options.runs)]
    for index, (name, unit) in enumerate([("time", "s"), ("memory", "MB")]):
        pairs = [(first[index], second[index]) for first, second in runs]
        if any(second == 0 for _, second in pairs):
            raise SystemExit("the second command is too quick to measure")
        first, second = map(median, zip(*pairs, strict=True))
        ratio = median(first / second for first, second in pairs)
        print(f"{name}: {first:.2f} {unit} / {second:.2f} {unit} = {ratio:.2f}")


if __name__ == "__main__":
    main()
