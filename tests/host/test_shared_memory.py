"""Small tiles, and the slower memory that they share."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

SAMPLES = Path(__file__).parents[2] / "samples" / "parallel"
HUNGRY = """
rows = [[float(n)] * 10 for n in range(2000)]
for turn in range(20):
    rows = [[value + 1 for value in row] for row in rows]
print(sum(map(sum, rows)))
"""


def run(path, *options):
    command = [sys.executable, "-m", "ipupyc", "run", str(path), "--no-native", *options]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def run_source(tmp_path, source, *options):
    (tmp_path / "program.py").write_text(source)
    return run(tmp_path / "program.py", "--target", "epiphany3", "--tiles", "2", *options)


@pytest.mark.parametrize(
    "name", ["gauss_seidel", "jacobi", "longest_word", "master_workers", "pi", "pipeline", "sort"]
)
def test_the_parallel_samples_run_on_small_tiles(name):
    options = ["--tiles", "16", "--data", str(SAMPLES / "words.txt")]
    expected = run(SAMPLES / f"{name}.py", *options).stdout
    assert expected
    for target in "epiphany3", "epiphany5":
        room = ["--overflow"] if name == "sort" else []  # Its data is larger than a tile.
        assert run(SAMPLES / f"{name}.py", *options, "--target", target, *room).stdout == expected


def test_a_full_tile_overflows_only_if_it_may(tmp_path):
    assert "MemoryError" in run_source(tmp_path, HUNGRY, "--shared-memory", "1M").stderr
    result = run_source(tmp_path, HUNGRY, "--overflow", "--shared-memory", "4M")
    assert result.stdout == f"{10.0 * sum(range(20, 2020))}\n" * 2
    most = re.search(r"2 of 2 tiles used shared memory: .* at most ([\d.]+) MiB", result.stderr)
    assert 2000 * 10 * 8 / 2**20 < float(most[1]) < 4


def test_an_array_larger_than_a_tile(tmp_path):
    source = "from arrays import *\na = shared_mem_array(90, 90)\na[89, 89] = 2\nprint(sum(a.flat))"
    assert run_source(tmp_path, source, "--shared-memory", "128K").stdout == "2.0\n2.0\n"


def test_shared_memory_runs_out_too(tmp_path):
    assert (
        "MemoryError" in run_source(tmp_path, HUNGRY, "--overflow", "--shared-memory", "64K").stderr
    )


@pytest.mark.parametrize("stress", [[], ["--gc-stress"]])
def test_placing(tmp_path, stress):
    source = """
import placement
with placement.shared():
    table = [0.5] * 20_000
    words = [str(n) for n in range(10, 30)]
own = [1]
print([placement.is_shared(x) for x in (table, words[3], own, 1, "a")], sum(table), words[-1])
"""
    result = run_source(tmp_path, source, "--shared-memory", "256K", *stress)
    assert result.stdout == "[True, True, False, False, False] 10000.0 29\n" * 2
    assert "give it some with --shared-memory" in run_source(tmp_path, source).stderr


def test_a_run_that_needs_none_says_so(tmp_path):
    assert (
        run_source(tmp_path, "pass", "--overflow").stderr == "ipupyc: no tile used shared memory\n"
    )
