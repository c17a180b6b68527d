"""Each parallel sample gives what a serial program does."""

import math
import random
import runpy
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from tiles import IPUPYC

SAMPLES = Path(__file__).parents[2] / "samples" / "parallel"


def sample(name, tiles, *options):
    command = [*IPUPYC, "run", SAMPLES / f"{name}.py", f"--tiles={tiles}", *options]
    return subprocess.check_output(command, text=True, timeout=120).rstrip()


def test_pi():
    generators = [random.Random(seed).random for seed in range(9)]
    hits = sum(dart() ** 2 + dart() ** 2 < 1 for dart in generators for _ in range(2000))
    assert sample("pi", 9) == f"pi is about {hits / 4500:.5f}: {hits:,} hits from 18,000 darts"


@pytest.mark.parametrize("tiles", [5, 100])
def test_longest_word(tiles):
    words = (SAMPLES / "words.txt").read_text(encoding="utf-8").split()
    longest = max(words, key=len)
    expected = f"the longest of {len(words)} words is {longest!r}, with {len(longest)} letters"
    assert sample("longest_word", tiles, "--data", SAMPLES / "words.txt") == expected


@pytest.mark.parametrize("tiles", [1, 5])
def test_jacobi(tiles):
    plate, sweeps, change = np.zeros((2 * tiles + 2, 18)), 0, 1
    plate[0] = 100
    while change >= 0.001:
        new = (plate[:-2, 1:-1] + plate[2:, 1:-1] + plate[1:-1, :-2] + plate[1:-1, 2:]) / 4
        change, sweeps = abs(new - plate[1:-1, 1:-1]).max(), sweeps + 1
        plate[1:-1, 1:-1] = new
    expected = f"settled after {sweeps} sweeps, with a total heat of {plate[1:-1].sum():.3f}"
    assert sample("jacobi", tiles) == expected


def test_gauss_seidel():
    rod, sweeps, omega = np.array([1.0, *[0.0] * 40, 10.0]), 0, 2 / (1 + math.sin(math.pi / 41))
    while np.linalg.norm(np.diff(rod, 2)) >= 1e-6:
        for i in [*range(1, 41, 2), *range(2, 41, 2)]:
            rod[i] += omega * ((rod[i - 1] + rod[i + 1]) / 2 - rod[i])
        sweeps += 1
    expected = f"converged after {sweeps} sweeps; the last cell is at {10 - 9 / 41:.5f}"
    assert sample("gauss_seidel", 5) == expected


def test_master_and_workers():
    steps = {1: 0}
    for start in range(2, 30_000):
        number, count = start, 0
        while number >= start:
            number, count = 3 * number + 1 if number % 2 else number // 2, count + 1
        steps[start] = count + steps[number]
    best = max(steps, key=steps.get)
    expected = f"below 30,000, {best:,} takes the most steps: {steps[best]}"
    assert sample("master_workers", 7) == expected


def test_pipeline():
    primes = [n for n in range(2, 2000) if all(n % d for d in range(2, math.isqrt(n) + 1))][:199]
    assert sample("pipeline", 200) == f"199 primes, which end with {primes[-3:]}"


def test_sort():
    generators = [random.Random(seed) for seed in range(13)]
    numbers = sorted(each.randrange(10**9) for each in generators for _ in range(1000))
    checksum = sum(place * number for place, number in enumerate(numbers))
    expected = f"sorted 13,000 numbers; the least is {numbers[0]}, checksum {checksum}"
    assert sample("sort", 13) == expected


def test_mandelbrot(tmp_path):
    subprocess.check_call([sys.executable, SAMPLES / "mandelbrot.py", tmp_path / "m.png"])
    data, chunks = (tmp_path / "m.png").read_bytes().removeprefix(b"\x89PNG\r\n\x1a\n"), {}
    while data:
        end = 8 + int.from_bytes(data[:4])
        assert zlib.crc32(data[4:end]) == int.from_bytes(data[end : end + 4])
        chunks[data[4:8]], data = data[8:end], data[end + 4 :]
    assert list(chunks) == [b"IHDR", b"PLTE", b"IDAT", b"IEND"] and len(chunks[b"PLTE"]) == 768
    width, height = struct.unpack_from(">2I", chunks[b"IHDR"])
    pixels = np.frombuffer(zlib.decompress(chunks[b"IDAT"]), "uint8").reshape(height, width + 1)
    escape = runpy.run_path(str(SAMPLES / "mandelbrot.py"))["steps_to_escape"]
    for row in range(0, height, 37):
        serial = [escape(3 * column / width - 2.2, 1 - 2 * row / height) for column in range(width)]
        assert pixels[row].tolist() == [0, *serial]
