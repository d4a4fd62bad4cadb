"""Checks includes and symbols against the order of layers in testsuite/layers.

usage: layering.py SOURCE_FOLDER BUILD_FOLDER
"""

import re
import subprocess
import sys
from fnmatch import fnmatch
from pathlib import Path


def read_layers(path):
    """Gives each folder's height and layer, and the allowed (user, used) patterns."""
    places, allowed, top = {}, [], None
    for height, line in enumerate(path.read_text().splitlines()):
        words = line.split()
        if not words or line.startswith("#"):
            continue
        if line.startswith("["):
            top = line.strip("[]")
        elif top == "allowed":
            if len(words) < 3:
                sys.exit(f"{path}:{height + 1}: an exception needs its reason")
            allowed.append((words[0], words[1]))
        else:
            for layer in words:
                for folder in layer.split("+"):
                    places[Path(top, folder)] = (height, layer)
    return places, allowed


def includes(source, files):
    for file in files:
        for header in re.findall(r'^#include "(\w+/.*)"', (source / file).read_text(), re.M):
            if (source / header).exists():
                yield file, Path(header), "includes it"


def objects(build, files):
    """Gives each source's object files. Automake puts a target's name before some."""
    for file in files:
        folder = build / file.parent
        if file.suffix in (".c", ".S"):
            for found in [*folder.glob(f"{file.stem}.o"), *folder.glob(f"*-{file.stem}.o")]:
                yield str(found), file


def references(build, files):
    sources = dict(objects(build, files))
    listing = subprocess.check_output(["nm", "-gAP", *sources], text=True)
    definers, uses = {}, set()
    for path, symbol, kind in re.findall(r"^(.*): (\S+) (\w)", listing, re.M):
        if kind in "Uwv":
            uses.add((sources[path], symbol))
        else:
            definers.setdefault(symbol, set()).add(sources[path])
    if len(uses) < len(files):
        sys.exit(f"too few symbols in {build}: is it built?")
    for user, symbol in sorted(uses):
        # The tools and the runtime are separate programs, and malloc and its kin are also libc's.
        found = [file for file in definers.get(symbol, ()) if file not in STAND_INS]
        near = [file for file in found if file.parts[0] == user.parts[0]]
        for used in near or found:
            yield user, used, f"uses {symbol}"


STAND_INS = {
    Path("common/malloc/interposer.c"),
    Path("common/malloc/mapping_calls.c"),
    Path("profiler/preload/exec.c"),
    Path("profiler/preload/exits.c"),
    Path("profiler/preload/signals.c"),
    Path("profiler/preload/threads.c"),
}


def fault_of(places, user, used):
    user_top, used_top = user.parts[0], used.parts[0]
    if user_top != used_top:
        is_fine = used_top == "common" or (user_top == "cli" and used_top != "runtime")
        return None if is_fine else "crosses top-level folders"
    if used.is_relative_to("runtime/include"):
        return None
    (user_height, user_layer), (used_height, used_layer) = places[user], places[used]
    return None if user_layer == used_layer or used_height < user_height else "points upward"


def main(source, build):
    places, allowed = read_layers(source / "testsuite/layers")
    tops = {folder.parts[0] for folder in places}
    files = sorted(
        path.relative_to(source)
        for top in tops
        for path in (source / top).rglob("*")
        if path.suffix in (".c", ".h", ".S", ".inc", ".def")
    )
    faults = {f"{file.parent} has no layer" for file in files if file.parent not in places}
    unused = set(allowed)
    for user, used, how in [] if faults else [*includes(source, files), *references(build, files)]:
        fault = fault_of(places, user.parent, used.parent)
        excuses = {(a, b) for a, b in allowed if fnmatch(str(user), a) and fnmatch(str(used), b)}
        if fault and not excuses:
            faults.add(f"{user} -> {used}: {how}, which {fault}")
        elif fault:
            unused -= excuses
    if not faults:
        faults = {f"the exception {a} -> {b} is no longer needed" for a, b in unused}
    sys.exit("\n".join(sorted(faults)) or None)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
