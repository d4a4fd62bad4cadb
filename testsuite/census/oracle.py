"""Checks what a census says that each path retains, by cutting each in seeded random heaps.

Usage: oracle.py CRIA GRAPH, where GRAPH was built from graph.ml.
"""

import json
import random
import subprocess
import sys
from collections import defaultdict

# The fields of each kind of block: the step, and the kind that it leads to.
FIELDS = {
    "a": [("Graph.a.b", "b"), ("Graph.a.c", "c"), (None, "a")],
    "b": [("Graph.b.a", "a"), ("Graph.b.all", "r"), ("Graph.b.weak", "e")],
    "c": [("Graph.c.a", "a"), ("Graph.c.b", "b"), ("Graph.c.text", "s")],
    "r": [("[_]", "c")] * 3,
    "e": [("key", "a"), ("data", "b")],
    "s": [],
}
ROOTS = {-1: "Graph.first", -2: "Graph.second", -3: "Graph.third"}
BLOCK_BYTES, ROOT_BYTES = 32, 16
SMALL, LARGE = 30, 400


def random_heap(rng, size, has_ephemerons):
    """Grows a forest, in which some fields point at a block that is there already."""
    sharing = rng.choice([0.03, 0.15, 0.4])
    kinds = [rng.choice("abc") for _ in ROOTS]
    edges = {root: {0: index} for index, root in enumerate(ROOTS)}
    holes = [(block, field) for block in range(len(kinds)) for field in range(3)]
    while holes and len(kinds) < size:
        block, field = holes.pop(rng.randrange(max(len(holes) - 6, 0), len(holes)))
        kind = FIELDS[kinds[block]][field][1]
        if kind == "e" and not has_ephemerons:
            continue
        alike = [other for other, its in enumerate(kinds) if its == kind]
        is_key = kinds[block] == "e" and field == 0
        if alike and rng.random() < (0.9 if is_key else sharing):
            edges.setdefault(block, {})[field] = rng.choice(alike)
            continue
        edges.setdefault(block, {})[field] = len(kinds)
        holes += [(len(kinds), field) for field in range(len(FIELDS[kind]))]
        kinds.append(kind)
    for block, kind in enumerate(kinds):
        if kind == "e" and len(edges.get(block, {})) < 2:
            edges[block] = {}
    return kinds, defaultdict(dict, edges)


def reached(kinds, edges, cut):
    seen, todo, weak = set(), list(ROOTS), []
    while todo:
        block = todo.pop()
        if block >= 0 and kinds[block] == "e":
            weak += [edges[block]] if edges[block] else []
            found = set()
        else:
            found = {to for field, to in edges[block].items() if (block, field) not in cut}
        found |= {fields[1] for fields in weak if fields[0] in seen}
        todo += found - seen
        seen |= found
    return seen


def fields_by_path(kinds, edges):
    """The fields that each path stands for, and the paths that lie within a loop."""
    fields, looped = defaultdict(set), set()
    names = {root: ((name,), set()) for root, name in ROOTS.items()}
    queue = list(ROOTS)
    for block in queue:
        for field, target in sorted(edges[block].items()):
            path, passed = names[block]
            step = FIELDS[kinds[block]][field][0] if block >= 0 else "ref.contents"
            if step in path and step != "[_]":
                path = path[: path.index(step) + 1]
                looped |= {other for other in passed if other[:-1][: len(path)] == path}
            elif step and (path := (*path, step)) not in passed:
                fields[path].add((block, field))
                passed = passed | {path}
            if target not in names:
                names[target] = (path, passed)
                queue.append(target)
    return fields, looped


def check(census, kinds, edges, has_ephemerons):
    """Returns how many figures it compared."""
    said = {tuple(holder["path"]): holder["retained_bytes"] for holder in census["holders"]}
    live = reached(kinds, edges, set())
    fields, looped = ({}, set()) if has_ephemerons else fields_by_path(kinds, edges)
    fields |= {(name, "ref.contents"): {(root, 0)} for root, name in ROOTS.items()}
    for path, cut in fields.items():
        freed = BLOCK_BYTES * len(live - reached(kinds, edges, cut))
        may_be_tangled = path in looped and len(kinds) > SMALL
        assert said.get(path, 0) == freed or (may_be_tangled and path not in said), (path, freed)
        if len(path) == 2:
            assert said[path[:1]] == freed + ROOT_BYTES, path
    listed = {path for path in said if path[0] in ROOTS.values() and len(path) > 1}
    assert has_ephemerons or listed <= set(fields), listed - set(fields)
    return len(listed & set(fields))


def main():
    cria, graph = sys.argv[1:3]
    compared = 0
    with subprocess.Popen([graph], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as app:
        for seed in range(int(sys.argv[3]) if sys.argv[3:] else 120):
            has_ephemerons = seed % 3 == 0
            size = LARGE if seed % 5 == 0 else SMALL
            kinds, edges = random_heap(random.Random(seed), size, has_ephemerons)
            words = [f"{block},{i},{to}" for block in edges for i, to in edges[block].items()]
            print("".join(kinds), *words, file=app.stdin, flush=True)
            assert app.stdout.readline() == "ready\n"
            text = subprocess.check_output([cria, "heap", str(app.pid), "--format", "json"])
            try:
                compared += check(json.loads(text), kinds, edges, has_ephemerons)
            except AssertionError as fault:
                sys.exit(f"seed {seed}: {fault}\n{text.decode()[:3000]}")
    print(compared, "figures agree")
    assert compared > 1000


if __name__ == "__main__":
    main()
