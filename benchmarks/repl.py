"""Times the multi-REPL's answer on 1,472 tiles, beside `multiprocessing` with 16 workers.

Each time is the median, from writing an entry into the command's pipe to reading its last line.
"""

from __future__ import annotations

import multiprocessing
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from statistics import median

REPEATS = 200
WORKERS = 16
# Each entry, with `{}` for a number that makes it new, and how its answer's last line begins.
ENTRIES = {
    "6 * 7 + 0 * {}": "42",
    "__tileid // 736 + 0 * {}": "1",
    "__tileid + {}": "... and",
    "1 / (0 * {})": "ZeroDivisionError",
}


def milliseconds(action: Callable[[int], object]) -> float:
    times = []
    for number in range(REPEATS):
        start = time.perf_counter()
        action(number)
        times.append(time.perf_counter() - start)
    return 1000 * median(times)


def answer(repl: subprocess.Popen[str], entry: str, number: int) -> None:
    assert repl.stdin and repl.stdout
    print(entry.format(number), file=repl.stdin, flush=True)
    if not any(line.startswith(ENTRIES[entry]) for line in repl.stdout):
        sys.exit(f"{entry}: the REPL ended")


def main() -> None:
    with multiprocessing.Pool(WORKERS) as pool:
        peer = milliseconds(lambda number: pool.map(eval, [f"6 * 7 + {number}"] * WORKERS, 1))
    print("| Entry | Milliseconds | Times an `eval` on 16 processes |\n|---|---|---|")
    command, pipe = [sys.executable, "-m", "ipupyc", "repl"], subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True
    ) as repl:
        for entry in ENTRIES:
            ours = milliseconds(partial(answer, repl, entry))
            print(f"| `{entry.format('n')}` | {ours:.1f} | {ours / peer:.1f} |", flush=True)


if __name__ == "__main__":
    main()
