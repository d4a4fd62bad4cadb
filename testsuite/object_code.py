"""Prints what binutils make of the OCaml code of an amd64 executable, in a form without addresses.

So an executable whose code Cria encoded can be compared with one that the assembler made.
"""

import bisect
import re
import subprocess
import sys

PADDING = re.compile(r"(data16 |cs )*nop|xchg +%ax,%ax")


def output(*command, text=None):
    return subprocess.run(command, input=text, check=True, capture_output=True, text=True).stdout


def functions_of(path):
    """The start, the end and the name of each OCaml function."""
    pattern = r"^(\w+) (\w+) [tT] ([A-Z_]\S*\.\d+|(?:toplevel|cria)\.\S+)$"
    found = re.findall(pattern, output("nm", "-nS", path), re.M)
    return [(int(start, 16), int(start, 16) + int(size, 16), name) for start, size, name in found]


def instructions_of(path, start, end):
    listing = output("objdump", "-d", "--no-show-raw-insn", f"--start-address={start}",
                     f"--stop-address={end}", path)  # fmt: skip
    found = re.findall(r"^ +(\w+):\t(.*)$", listing, re.M)
    return [(int(address, 16), text) for address, text in found if not PADDING.match(text)]


def unwind_rules(path):
    table = output("readelf", "--debug-dump=frames-interp", path)
    rules = {int(start, 16): "rsp+8 c-8" for start in re.findall(r"FDE .* pc=(\w+)", table)}
    for address, rule in re.findall(r"^(\w{16}) (.*)$", table, re.M):
        if int(address, 16):
            rules[int(address, 16)] = " ".join(rule.split())
    return sorted(rules.items())


def main(path):
    functions = functions_of(path)
    start, end = functions[0][0], functions[-1][1]
    instructions = instructions_of(path, start, end)
    addresses = [address for address, _ in instructions]
    names = {start: name for start, _, name in functions}
    lines = output("addr2line", "-e", path, text="\n".join(map(hex, addresses))).splitlines()
    rules = unwind_rules(path)

    def without_address(match):
        number = int(match[1], 16)
        if start <= number < end:
            return f"instruction {bisect.bisect_left(addresses, number)}"
        return "address" if 0x400000 <= number < 0x1000000 else match[0]

    for (address, text), line in zip(instructions, lines, strict=True):
        text = re.sub(r"-?0x\w+(\(%rip\).*?) *#.*", r"\1", text)
        text = re.sub(r"(?:0x|\b)([0-9a-f]{6})\b(?: <.*\+0x\w+>)?", without_address, text)
        rule = rules[bisect.bisect(rules, (address, "~")) - 1][1]
        print(names.get(address, ""), text, "" if line.endswith("?") else line, rule, sep="\t")


main(sys.argv[1])
