"""Measures the benchmarks against their baselines, which are trimmed reports of Cria's.

    measure.py bench|bench-accept|gate CRIA [NAME...]

`gate` leaves out the timed run. It and `bench` exit with 1 if a program prints anything but
NAME.expected, or if an exact count has moved too far. Samples serve only to name the line.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
# How far each count may move, in percent, and the metric that names its lines. A fall counts too,
# since a baseline that is too high would hide the next rise.
LIMITS = {
    "allocated_words": (5, "allocated"),
    "promoted_words": (25, "promoted"),
    "peak_heap_bytes": (25, "promoted"),
}
# A count is measured against no less than this, so that a few blocks cannot fail a small one.
SMALLEST_COUNT = 100_000
METRICS = ["allocated", "promoted"]
# What is promoted depends on the size of the minor heap, which otherwise sets itself.
TRACING = {
    "MEMTRACE": "trace.ctf",
    "MEMTRACE_RATE": "4e-4",
    "CRIA_TRACE_SEED": "benchmark",
    "OCAMLRUNPARAM": "s=256k",
}
AMOUNTS = [f"{metric}{field}" for metric in METRICS for field in ("_bytes", "_error_bytes")]
SITE_FIELDS = ["function", "file", "line", "start_char", "end_char", "type", *AMOUNTS]
COLUMNS = ["seconds", *LIMITS]


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, **options).stdout


def seconds_of(program):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output_of(program)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return round(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, 3)


def measure(cria, name, is_timed):
    """Leaves trace.ctf in the current folder, and returns the would-be baseline."""
    program = Path(name).resolve()
    output_of(cria, "build", "-o", program, f"{name}.ml", cwd=FOLDER)
    printed = output_of(program, env=os.environ | TRACING)
    if printed != (FOLDER / f"{name}.expected").read_bytes():
        sys.exit(f"{name} does not print {name}.expected, but:\n{printed.decode()}")
    report = json.loads(output_of(cria, "report", "--format", "json", "trace.ctf"))
    process = report["processes"][0]
    return {
        "seconds": seconds_of(program) if is_timed else None,
        "allocated_words": process["gc"]["allocated_words"],
        "promoted_words": process["gc"]["promoted_words"],
        "peak_heap_bytes": process["most_heap_bytes"],
        **{field: report[field] for field in ["format_version", *AMOUNTS]},
        "user_sites": [
            {field: site[field] for field in SITE_FIELDS if field in site}
            for site in report["user_sites"]
            if any(site[f"{m}_bytes"] > report[f"{m}_bytes"] / 100 for m in METRICS)
        ],
    }


def passes_gate(cria, baseline, old, new):
    for count, (limit, metric) in LIMITS.items():
        change = 100 * (new[count] - old[count]) / max(old[count], SMALLEST_COUNT)
        if abs(change) > limit:
            print(f"{count} moved by {change:+.0f}%, and the limit is {limit}%.")
            print(output_of(cria, "diff", baseline, "trace.ctf", "--metric", metric).decode())
            print("If that is meant, run `make bench-accept`.\n")
            return False
    return True


def cell(new, old):
    if new is None:
        return "-"
    return f"{new:,} ({new / old:.2f}x)" if old else f"{new:,}"


def save(baseline, figures):
    """One site a line, so that a change to a baseline can be read."""
    baseline.write_text(json.dumps(figures).replace('{"function"', '\n {"function"') + "\n")


def main(mode, cria, *names):
    passed = True
    print(f"{'':12}", *(f"{column.replace('_', ' '):>22}" for column in COLUMNS))
    for name in names or sorted(source.stem for source in FOLDER.glob("*.ml")):
        baseline = FOLDER / "baselines" / f"{name}.json"
        old = json.loads(baseline.read_text()) if baseline.exists() else {}
        new = measure(cria, name, is_timed=mode != "gate")
        print(f"{name:12}", *(f"{cell(new[c], old.get(c)):>22}" for c in COLUMNS), flush=True)
        if mode == "bench-accept":
            save(baseline, new)
        else:
            passed &= passes_gate(cria, baseline, old, new)
    return 0 if passed else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        sys.exit(main(*sys.argv[1:]))
