"""Times files on a disk that is striped over 1,471 tiles, beside littlefs-python on the host.

Each job is run at three sizes, each four times the last: with linear growth, the cost of a unit
stays level. A time is the processor's, and leaves out loading and saving the image.
"""

from __future__ import annotations

import inspect
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from littlefs import LittleFS

BLOCK_BYTES, BLOCK_COUNT = 4096, 5120
REPEATS = 3


def large_file(open: Any, mebibytes: int) -> None:
    piece = bytes(range(256)) * 64
    with open("large", "wb") as file:
        for _ in range(64 * mebibytes):
            file.write(piece)
    with open("large", "rb") as file:
        assert all(file.read(len(piece)) == piece for _ in range(64 * mebibytes))


def lines(open: Any, thousands: int) -> None:
    with open("lines", "w") as file:
        for number in range(1000 * thousands):
            file.write(f"line {number}\n")
    with open("lines") as file:
        assert sum(1 for _ in file) == 1000 * thousands


def small_files(open: Any, hundreds: int) -> None:
    names = [f"file {number * 7919 % 10007}" for number in range(100 * hundreds)]
    for name in names:
        with open(name, "w") as file:
            file.write(name)
    for name in names:
        with open(name) as file:
            assert file.read() == name


Job = Callable[[Any, int], None]
JOBS: dict[Job, str] = {large_file: "MiB", lines: "1,000 lines", small_files: "100 files"}


def new_disk() -> LittleFS:
    sizes = {"read_size": 16, "prog_size": 16, "cache_size": BLOCK_BYTES, "lookahead_size": 1024}
    return LittleFS(block_size=BLOCK_BYTES, block_count=BLOCK_COUNT, **sizes)  # type: ignore[arg-type]


def on_host(job: Job, size: int) -> float:
    disk, start = new_disk(), time.process_time()
    job(disk.open, size)
    return time.process_time() - start


def on_tiles(job: Job, size: int) -> float:
    source = f"""from __future__ import annotations
{inspect.getsource(job)}
if __tileid == 0:
    import time
    open("first", "w").close()
    start = time.process_time()
    {job.__name__}(open, {size})
    print(time.process_time() - start)
"""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "job.py").write_text(source)
        Path(folder, "disk.img").write_bytes(new_disk().context.buffer)
        command = [sys.executable, "-m", "ipupyc", "run", "job.py", "--disk", "disk.img"]
        return float(subprocess.check_output([*command, "--threads", "1"], cwd=folder))


def main() -> None:
    print("| Written and read back | Milliseconds | For each unit | Times littlefs-python's |")
    print("|---|---|---|---|")
    for job, unit in JOBS.items():
        for size in 1, 4, 16:
            ours, theirs = min(on_tiles(job, size) for _ in range(REPEATS)), on_host(job, size)
            cells = f"{1000 * ours:.1f} | {1000 * ours / size:.2f} | {ours / theirs:.2f}"
            print(f"| {size} × {unit} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
