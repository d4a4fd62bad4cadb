"""Measures `cria profile` on native programs, beside heaptrack: its cost, and its figures.

compare.py CRIA cost [RUNS]
compare.py CRIA figures
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import quantiles

FOLDER = Path(__file__).resolve().parent
ROOT = FOLDER.parents[2]
FIGURES_RATE = "1e-2"
WHOLE_RUNS = 3
WRAPPERS = ["xmalloc", "xcalloc", "xrealloc", "operator new", "operator new[]"]


def output_of(*command):
    return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL)


def programs():
    output_of("gcc", "-O2", "-g", FOLDER / "malloc_churn.c", "-o", "churn")
    flags = ["-D_GNU_SOURCE", f"-I{ROOT}", f"-I{ROOT}/runtime/include"]
    output_of("gcc", "-E", *flags, ROOT / "runtime/vm/interpreter.c", "-o", "source.i")
    cc1 = output_of("gcc", "-print-prog-name=cc1").strip()
    return {
        "malloc_churn": ["./churn", "10000"],
        "python3": ["/usr/bin/python3", str(FOLDER / "json_rows.py")],
        "cc1": [cc1, "-quiet", "-O2", "-g", "source.i", "-o", "/dev/null"],
    }


def cpu_seconds(*command):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise SystemExit(f"{command} failed")
    return usage.ru_utime + usage.ru_stime


def start_timed(wrapper, command, name):
    """Leaves the program's own time in a file, under a wrapper that also does other work."""
    timing = f'TIMEFORMAT="%3U %3S"; {{ time "$@"; }} 2>{name}'
    words = ["taskset", "-c", "0", *wrapper, "bash", "-c", timing, "bash", *command]
    return subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def slowdown(wrapper, command):
    """The two runs share one core at one time, so that a busy machine slows both alike."""
    children = [start_timed([], command, "plain"), start_timed(wrapper, command, "traced")]
    if any(child.wait() != 0 for child in children):
        raise SystemExit(f"{command} failed")
    plain, traced = (sum(map(float, Path(n).read_text().split())) for n in ["plain", "traced"])
    return traced / plain


def print_cost(cria, name, command, runs):
    profile = [cria, "profile", "-o", "trace.ctf"]
    ratios = [slowdown([*profile, "--follow", "--"], command) for _ in range(runs)]
    print(name, "traced, quartiles:", *(f"{ratio:.3f}" for ratio in quantiles(ratios)))
    wrappers = {"plain": [], "cria": [*profile, "--"], "heaptrack": ["heaptrack", "-o", "exact"]}
    rounds = [[cpu_seconds(*w, *command) for w in wrappers.values()] for _ in range(WHOLE_RUNS)]
    best = [min(times) for times in zip(*rounds, strict=True)]
    ours, theirs = best[1] / best[0], best[2] / best[0]
    print(f"  {best[0]:.2f} s; whole commands: cria {ours:.2f}, heaptrack {theirs:.2f}", flush=True)


def site_name(function, module, address):
    """Without a symbol, only the place in its page is the same from run to run."""
    return function.split("(")[0] if function else f"{Path(module).name}+{address % 4096:#x}"


def exact_figures(command):
    """Replays heaptrack's file, whose lines are strings, addresses, stacks, kinds and events."""
    output_of("heaptrack", "-o", "exact", *command)
    strings, addresses, stacks, kinds = [""], [None], [None], []
    by_site, live, peak = Counter(), 0, 0
    for line in output_of("zstd", "-dcf", next(Path().glob("exact.*"))).splitlines():
        letter, _, rest = line.partition(" ")
        numbers = [int(word, 16) for word in rest.split()] if letter in [*"ita+-"] else []
        if letter == "s":
            strings.append(rest.partition(" ")[2])
        elif letter == "i":
            address, module, function = [*numbers, 0][:3]
            addresses.append(site_name(strings[function], strings[module], address))
        elif letter == "t":
            name = addresses[numbers[0]]
            stacks.append(stacks[numbers[1]] if name in WRAPPERS else name)
        elif letter == "a":
            kinds.append((numbers[0], stacks[numbers[1]]))
        elif letter in ["+", "-"]:
            size, site = kinds[numbers[0]]
            by_site[site] += size if letter == "+" else 0
            live += size if letter == "+" else -size
            peak = max(peak, live)
    return {"total": by_site.total(), "peak": peak, **dict(by_site.most_common(5))}


def sampled_figures(cria, command):
    """Each is its bytes and the square of their 95% error."""
    output_of(cria, "profile", "-o", "trace.ctf", "--rate", FIGURES_RATE, "--", *command)
    hidden = ["--hide", "^x[mcre]+alloc$"]
    report = json.loads(output_of(cria, "report", "--format", "json", *hidden, "trace.ctf"))
    found, squares = Counter(), Counter()
    entries = [("total", "allocated", report), ("peak", "peak_live", report)]
    for site in report["user_sites"]:
        module, _, address = site["function"].partition("+0x")
        name = site_name("", module, int(address, 16)) if address else site["function"]
        entries.append((name, "allocated", site))
    for name, amount, fields in entries:
        found[name] += fields[f"{amount}_bytes"]
        squares[name] += fields[f"{amount}_error_bytes"] ** 2
    return found, squares


def print_figures(cria, name, command):
    found, squares = sampled_figures(cria, command)
    print(name, "(MB: heaptrack, Cria, its 95% error)")
    for label, exact in exact_figures(command).items():
        figures = [exact, found[label], squares[label] ** 0.5]
        print(f"  {label:40}", *(f"{figure / 1e6:9.2f}" for figure in figures))


def main(cria, mode, runs="11"):
    cria = str(Path(cria).resolve())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, command in programs().items():
            if mode == "cost":
                print_cost(cria, name, command, int(runs))
            elif name != "malloc_churn":
                print_figures(cria, name, command)


if __name__ == "__main__":
    if sys.argv[2:3] not in (["cost"], ["figures"]):
        sys.exit(__doc__)
    main(*sys.argv[1:])
