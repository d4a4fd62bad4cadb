"""Checks that STEM.json, .folded, .pprof and .svg are well formed, and agree with each other."""

import gzip
import json
import sys
from pathlib import Path
from xml.etree import ElementTree


def varint(data, at):
    number = shift = 0
    while True:
        number |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return number, at


def packed(data):
    numbers, at = [], 0
    while at < len(data):
        number, at = varint(data, at)
        numbers.append(number)
    return numbers


def message(data):
    """A protocol buffer, as the list of values of each field number."""
    fields, at = {}, 0
    while at < len(data):
        key, at = varint(data, at)
        value, at = varint(data, at)
        if key & 7 == 2:
            value, at = data[at : at + value], at + value
        fields.setdefault(key >> 3, []).append(value)
    return fields


def check_pprof(data, report):
    profile = message(gzip.decompress(data))
    strings = [text.decode() for text in profile[6]]
    types = [strings[message(kind)[1][0]] for kind in profile[1]]
    assert types == ["alloc_objects", "alloc_space", "inuse_objects", "inuse_space"]
    names = {f[1][0]: strings[f[2][0]] for f in map(message, profile[5])}
    locations = {
        place[1][0]: [names[message(line)[1][0]] for line in place[4]]
        for place in map(message, profile[4])
    }
    samples = [(packed(s[1][0]), packed(s[2][0])) for s in map(message, profile[2])]
    assert sum(values[1] for _, values in samples) == report["allocated_bytes"]
    assert sum(values[3] for _, values in samples) == report["live_at_end_bytes"]
    top = report["sites"][0]
    at_top = [v[1] for stack, v in samples if locations[stack[0]][0] == top["function"]]
    assert sum(at_top) == top["allocated_bytes"]
    assert all(locations[stack[-1]] == ["Main"] for stack, _ in samples)


def main(stem):
    report = json.loads(Path(f"{stem}.json").read_bytes())
    assert report["user_sites"][0]["function"] == '<a href="x">;\' \n\ufffd</script>Main.decode'
    lines = [line.rsplit(b" ", 1) for line in Path(f"{stem}.folded").read_bytes().splitlines()]
    assert sum(int(count) for _, count in lines) == report["samples"]
    assert all(
        b"Main" in name or b"Cache" in name or b"Stdlib" in name
        for stack, _ in lines
        for name in stack.split(b";")
    )
    picture = ElementTree.parse(f"{stem}.svg").getroot()
    assert "</script>Main.decode" in "".join(picture.itertext())
    check_pprof(Path(f"{stem}.pprof").read_bytes(), report)


main(sys.argv[1])
