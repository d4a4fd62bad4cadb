"""Measures `cria profile` on native programs, beside heaptrack and valgrind.

compare.py CRIA cost [RUNS]
compare.py CRIA figures
compare.py CRIA resident
compare.py CRIA leaks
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
    output_of("g++", "-E", FOLDER / "word_counts.cpp", "-o", "source.ii")
    cc1, cc1plus = (output_of("gcc", f"-print-prog-name={n}").strip() for n in ["cc1", "cc1plus"])
    return {
        "malloc_churn": ["./churn", "10000"],
        "python3": ["/usr/bin/python3", str(FOLDER / "json_rows.py")],
        "cc1": [cc1, "-quiet", "-O2", "-g", "source.i", "-o", "/dev/null"],
        "cc1plus": [cc1plus, "-quiet", "source.ii", "-o", "/dev/null"],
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
    by_site, sizes = Counter(), Counter()
    for line in output_of("zstd", "-dcf", next(Path().glob("exact.*"))).splitlines():
        letter, _, rest = line.partition(" ")
        numbers = [int(word, 16) for word in rest.split()] if letter in [*"ita+"] else []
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
        elif letter == "+":
            size, site = kinds[numbers[0]]
            by_site[site] += size
            sizes[max(size, 1)] += 1
    return {"total": by_site.total(), **dict(by_site.most_common(5))}, sizes


def sampled_figures(cria, command):
    """Each is its bytes and the square of their 95% error. heaptrack sees no mappings."""
    output_of(cria, "profile", "-o", "trace.ctf", "--rate", FIGURES_RATE, "--", *command)
    hidden = ["--hide", "^x[mcre]+alloc$"]
    report = json.loads(output_of(cria, "report", "--format", "json", *hidden, "trace.ctf"))
    found, squares = Counter(), Counter()
    entries = [("total", site) for site in report["sites"] if "type" not in site]
    found["blocks"] = sum(site["allocated_blocks"] for _, site in entries)
    for site in report["user_sites"]:
        module, _, address = site["function"].partition("+0x")
        entries.append((site_name("", module, int(address, 16)) if address else module, site))
    for name, site in entries:
        found[name] += site["allocated_bytes"]
        squares[name] += site["allocated_error_bytes"] ** 2
    return found, squares


def print_figures(cria, name, command):
    found, squares = sampled_figures(cria, command)
    exact, sizes = exact_figures(command)
    exact["blocks"] = sizes.total()
    sample_bytes = 8 / float(FIGURES_RATE)
    squares["blocks"] = 4 * sum(count * sample_bytes / size for size, count in sizes.items())
    print(name, "(MB, or millions of blocks: heaptrack, Cria, its 95% error)")
    for label, truth in exact.items():
        figures = [truth, found[label], squares[label] ** 0.5]
        print(f"  {label:40}", *(f"{figure / 1e6:9.3f}" for figure in figures))


def print_resident(cria, name, command):
    """Of the process with the most anonymous memory, when it had the most resident."""
    profile = [cria, "profile", "--follow", "-o", f"{name}.ctf", "--"]
    output_of(*profile, *command)
    traces = Path().glob(f"{name}.ctf*")
    report = json.loads(output_of(cria, "report", "--format", "json", *traces))
    kinds = ["blocks", "mappings", "allocator_spare", "static", "stacks", "profiler", "unexplained"]
    accounts = [p for p in report["processes"] if "resident" in p]
    process = max(accounts, key=lambda p: sum(p["resident"][f"{kind}_bytes"] for kind in kinds))
    parts = {kind: process["resident"][f"{kind}_bytes"] for kind in kinds}
    total = sum(parts.values())
    seen = process["resident"]["bytes"] / process["most_resident_bytes"]
    print(f"{name}: {total / 1e6:.0f} MB anonymous, at {seen:.0%} of the kernel's high mark")
    print(" ", ", ".join(f"{kind} {size / total:.1%}" for kind, size in parts.items()))
    print(f"  with stacks: {process['resident']['anonymous']['with_stacks_bytes'] / total:.1%}")


def cargo_build():
    """A crate with no dependencies, whose source is one function many times over."""
    output_of("cargo", "new", "--offline", "--vcs", "none", "--lib", "many")
    body = "{ t.split(' ').filter(|w| w.len() > %d).map(|w| w.to_uppercase()).collect() }"
    lines = (f"pub fn f{i}(t: &str) -> Vec<String> {body % i}\n" for i in range(200))
    Path("many/src/lib.rs").write_text("".join(lines))
    return ["cargo", "build", "--offline", "--manifest-path", "many/Cargo.toml"]


def print_leaks(cria):
    output_of("gcc", "-g", FOLDER / "lost_and_kept.c")
    output_of("valgrind", "--log-file=valgrind.log", "./a.out")
    print(*(line for line in open("valgrind.log") if " lost:" in line or "reachable:" in line))
    profile = [cria, "profile", "--rate", FIGURES_RATE, "--format", "json", "--", "./a.out"]
    report = json.loads(output_of(*profile))
    print({field: report[field] for field in report if "lost" in field or "reachable_" in field})


def main(cria, mode, runs="11"):
    cria = str(Path(cria).resolve())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        if mode == "leaks":
            print_leaks(cria)
            return
        for name, command in programs().items():
            if mode == "cost":
                print_cost(cria, name, command, int(runs))
            elif name in ["python3", "cc1plus"]:
                (print_figures if mode == "figures" else print_resident)(cria, name, command)
        if mode == "resident":
            print_resident(cria, "rustc", cargo_build())


if __name__ == "__main__":
    if sys.argv[2:3] not in (["cost"], ["figures"], ["resident"], ["leaks"]):
        sys.exit(__doc__)
    main(*sys.argv[1:])
