"""Measures how long the profiler's walks of the heap stop a program, and what a census costs.

Usage: pauses.py CRIA [MEGABYTES...]

For each size of live heap (140 and 1400), a program fills a table, and then works on for a while.
It keeps the longest gap between two readings of the wall clock, so it needs two idle cores.

The census is timed on the same heap once the program is idle, from the start of `cria heap` to its
end: the best of three, as is the Gc.full_major. Its memory is the most that the snapshot, together
with the program's own growth, takes beyond what the two share.
"""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

BYTES_PER_ENTRY = 128
PROGRAM = r"""
let entries = int_of_string Sys.argv.(1)
let table = Hashtbl.create entries
let clock = Unix.gettimeofday
let last = ref (clock ()) and worst = ref 0.
let tick () = let time = clock () in worst := max !worst (time -. !last); last := time
let () =
  for i = 1 to entries do
    Hashtbl.add table i (string_of_int i, [ i; i ]);
    if i land 255 = 0 then tick ()
  done;
  print_endline "full";
  while not (Sys.file_exists "stop") do
    for i = 1 to 2000 do
      ignore (Sys.opaque_identity (Bytes.create 200));
      if i land 255 = 0 then tick ()
    done;
    Unix.sleepf 0.001
  done;
  Printf.printf "%f\n%!" !worst;
  ignore (read_line ());
  Gc.full_major ();
  let collect _ = let start = clock () in Gc.full_major (); clock () -. start in
  Printf.printf "%f\n%!" (List.fold_left min infinity (List.init 3 collect));
  ignore (read_line ());
  ignore (Sys.opaque_identity table)
"""

Program = subprocess.Popen[str]


def reply(program: Program, prompt: bool = False) -> str:
    assert program.stdin and program.stdout
    if prompt:
        print(file=program.stdin, flush=True)
    return program.stdout.readline()


def wait_for(condition: Callable[[], object]) -> None:
    while not condition():
        time.sleep(0.02)


def kilobytes(pid: int, field: str) -> int:
    found = re.search(rf"{field}: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())
    return int(found[1]) if found else 0


def time_census(cria: str, pid: int) -> float:
    start = time.monotonic()
    subprocess.run([cria, "heap", str(pid)], check=True, stdout=subprocess.DEVNULL)
    return time.monotonic() - start


def census_bytes(cria: str, pid: int) -> int:
    resident, added = kilobytes(pid, "Rss"), 0
    with subprocess.Popen([cria, "heap", str(pid)], stdout=subprocess.DEVNULL) as client:
        while client.poll() is None:
            time.sleep(0.01)
            try:
                for children in Path(f"/proc/{pid}/task").glob("*/children"):
                    for child in map(int, children.read_text().split()):
                        own = kilobytes(child, "Private_Dirty")
                        added = max(added, own + kilobytes(pid, "Rss") - resident)
            except OSError:
                pass  # The snapshot has just ended.
    assert client.returncode == 0
    return 1024 * added


def measure(cria: str, megabytes: int) -> None:
    def dump(program: Program) -> None:
        program.send_signal(signal.SIGUSR1)
        wait_for(Path("memory_profile").exists)

    def rotate(_: Program) -> None:
        wait_for(Path("t.ctf.1").exists)

    def ask(*words: str) -> Callable[[Program], object]:
        return lambda program: subprocess.run(
            [cria, *words, str(program.pid)], check=True, stdout=subprocess.DEVNULL
        )

    runs: dict[str, tuple[dict[str, str], Callable[[Program], object]]] = {
        "untraced": ({}, lambda _: None),
        "census": ({}, ask("heap")),
        "dump": ({"CRIA_MEMPROF": "1e-4"}, dump),
        "traced": ({"MEMTRACE": "t.ctf"}, lambda _: None),
        "rotation": ({"MEMTRACE": "t.ctf", "CRIA_TRACE_LIMIT": "64k,1"}, rotate),
        "attach": ({}, ask("attach", "--seconds", "0.2")),
    }
    for name, (variables, disturb) in runs.items():
        for file in ("stop", "memory_profile", "t.ctf", "t.ctf.1"):
            Path(file).unlink(missing_ok=True)
        command = ["./table", str(megabytes * 10**6 // BYTES_PER_ENTRY)]
        with subprocess.Popen(
            command,
            env=os.environ | variables,
            text=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as program:
            try:
                reply(program)
                disturb(program)
                Path("stop").touch()
                pause = 1000 * float(reply(program))
                print(f"{megabytes:5} MB  {name:9} longest pause {pause:.0f} ms", flush=True)
                if name == "census":
                    collection = float(reply(program, prompt=True))
                    seconds = min(time_census(cria, program.pid) for _ in range(3))
                    added = census_bytes(cria, program.pid)
                    print(
                        f"{megabytes:5} MB  a census takes {seconds:.2f} s, "
                        f"{seconds / collection:.1f} times a Gc.full_major, "
                        f"and adds {added / 1e6:.0f} MB"
                    )
            finally:
                program.kill()


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    cria = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("table.ml").write_text(PROGRAM)
        subprocess.run([cria, "build", "-o", "table", "table.ml"], check=True)
        for megabytes in map(int, sys.argv[2:] or ["140", "1400"]):
            measure(cria, megabytes)


if __name__ == "__main__":
    main()
