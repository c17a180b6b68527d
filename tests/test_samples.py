"""Every sample runs, and gives what an independent calculation does."""

import re
import runpy
import shlex
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parent.parent
SAMPLES = ROOT / "samples"


def python(*arguments):
    command = [sys.executable, *arguments]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    return result.stdout


def run_as_its_comment_says(name):
    command = re.search(r"^//   (ipupyc run .*)", (SAMPLES / name).read_text(), re.MULTILINE)
    return python("-m", *shlex.split(command[1]))


def test_window_or():
    assert run_as_its_comment_says("window_or.cpp") == "output = [7, 14, 28, 24, 16]\n"


@pytest.mark.parametrize("vertex", ["WindowOr", "WindowOrInCpp"])
def test_window_or_and_its_twin_on_every_tile(vertex, tmp_path):
    values = np.random.default_rng(0).integers(-(2**31), 2**31, (1472, 12), dtype="int32")
    np.save(tmp_path / "in.npy", values)
    python(
        *("-m", "ipupyc", "run", "samples/window_or.cpp", "--vertex", vertex, "-f", "width=3"),
        *("-f", f"input={tmp_path / 'in.npy'}", "--save", f"output={tmp_path / 'out.npy'}"),
    )
    padded = np.pad(values, ((0, 0), (0, 2)))
    expected = padded[:, :-2] | padded[:, 1:-1] | padded[:, 2:]
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), expected, strict=True)


def test_summary():
    assert run_as_its_comment_says("summary.cpp").splitlines() == [
        "centred = [0.0, -2.5, 2.5, 1.0, 2.5, -3.5]",
        "report:",
        "tile 0: mean 11.50, median 11.50, spread 2.50",
        "tile 1: mean 20.50, median 21.50, spread 3.50",
    ]


def test_heat_rod(capsys):
    sample = runpy.run_path(str(SAMPLES / "heat_rod" / "main.py"), run_name="__main__")
    assert capsys.readouterr().out.startswith("cell  0 100.00 ###")
    rod = np.random.default_rng(0).random(66, "float32")
    result = sample["simulate"](rod)
    for _ in range(sample["STEPS"]):
        wide = rod.astype("float64")
        rod[1:-1] = wide[1:-1] + sample["RATE"] * (wide[:-2] - 2 * wide[1:-1] + wide[2:])
    np.testing.assert_array_equal(result, rod)


def sample_named(name):
    return runpy.run_path(str(SAMPLES / name / "main.py"))


@pytest.mark.parametrize("vertex", ["Multiply", "MultiplyInPython"])
def test_matrix_vector(vertex):
    matrix, vector = np.split(np.random.default_rng(0).integers(-99, 99, (2001, 7)), [2000])
    result = sample_named("matrix_vector")["multiply"](matrix, vector[0], vertex)
    assert result.tolist() == (matrix @ vector[0]).tolist()


def test_heat_plate():
    sample = sample_named("heat_plate")
    plate = np.random.default_rng(0).random((3 * sample["DOWN"], 4 * sample["ACROSS"]), "float32")
    result = sample["simulate"](plate, 6)
    for _ in range(6):
        wide = np.pad(plate, 1, "edge")
        around = wide[:-2, 1:-1] + wide[2:, 1:-1] + wide[1:-1, :-2] + wide[1:-1, 2:]
        plate = plate + sample["RATE"] * (around - 4 * plate)
    np.testing.assert_allclose(result, plate, rtol=1e-5)


@pytest.mark.parametrize("count", [1, 2, 6])
def test_pipeline(count):
    sample = sample_named("pipeline")
    signal = np.random.default_rng(0).random((count, sample["CHANNELS"], sample["SAMPLES"]))
    result = sample["run_pipeline"](iter(signal).__next__, count)
    level, smoothed = 0, np.empty_like(signal)
    for frame, moment in np.ndindex(count, sample["SAMPLES"]):
        level = level + sample["WEIGHT"] * (signal[frame, :, moment] - level)
        smoothed[frame, :, moment] = level
    expected = np.sort(smoothed)[..., [0, sample["SAMPLES"] // 2, -1]]
    np.testing.assert_allclose(result, expected, atol=1e-5)


def test_ray_tracer_matches_cpython_on_every_tile(capsys):
    sample = runpy.run_path(str(SAMPLES / "ray_tracer" / "main.py"), run_name="__main__")
    camera = runpy.run_path(str(SAMPLES / "ray_tracer" / "scene.py"))["Camera"](64, 46)
    expected = [
        [[camera.pixel(column, 2 * row + half) for half in range(2)] for column in range(64)]
        for row in range(23)
    ]
    assert sample["picture"].tolist() == expected
    assert len(set(sample["counts"])) > 50
    assert f"1,472 tiles traced {camera.rays:,} rays" in capsys.readouterr().out


def test_the_example_in_the_graph_manual():
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "graphs.md").read_text(), re.DOTALL)[
        1
    ]
    assert python("-c", code) == code.rpartition("# ")[2]


def test_path_tracer(tmp_path):
    picture = tmp_path / "picture.png"
    report = python("samples/path_tracer/main.py", str(picture), "--width=48", "--samples=4")
    rows = [line.split() for line in report.splitlines()[1:5]]
    errors = {name: (float(ray), float(pixel)) for name, _, ray, pixel, *_ in rows}
    assert errors["SixWorkers"] == (0, 0)
    assert errors["InPython"][0] < 3e-7 and errors["InPython"][1] < 0.1
    assert 0 < errors["FourHalves"][0] < 3e-3 and errors["FourHalves"][1] < 3

    content = picture.read_bytes()
    assert content.startswith(b"\x89PNG") and struct.unpack_from(">2I", content, 16) == (48, 24)
    lines = np.frombuffer(zlib.decompress(content.partition(b"IDAT")[2][:-16]), "uint8")
    pixels = lines.reshape(24, -1)[:, 1:].reshape(24, 48, 3).astype(int)
    left, right = pixels[7:12, 7:12].mean((0, 1)), pixels[7:12, 36:41].mean((0, 1))
    assert left.argmax() == 0 and right.argmax() == 2  # A red ball, and a blue one.
