"""The Jupyter kernel, installed by its command and driven by Jupyter's own clients."""

import base64
import re
import struct
import subprocess
import zlib
from pathlib import Path

import nbformat
import numpy as np
import pytest
from jupyter_client.manager import start_new_kernel
from nbclient import NotebookClient
from tiles import IPUPYC

ROOT = Path(__file__).parents[2]
PATIENCE = {"timeout": 120, "iopub_timeout": 120}


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "share/jupyter"))
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    command = [*IPUPYC, "kernel", "install", "--prefix", tmp_path]
    return lambda *options: subprocess.run([*command, *options], cwd=tmp_path, check=True)


def execute(*sources, kernel="ipupyc"):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    NotebookClient(notebook, kernel_name=kernel, allow_errors=True, **PATIENCE).execute()
    return [cell.outputs for cell in notebook.cells]


def text(outputs):
    return "".join(each.get("text") or "\n".join(each.get("traceback", ())) for each in outputs)


def pixels(outputs, width):
    [png] = [base64.b64decode(each.data["image/png"]) for each in outputs if "data" in each]
    columns, rows, size = *struct.unpack(">2I", png[16:24]), int.from_bytes(png[33:37])
    lines = np.frombuffer(zlib.decompress(png[41 : 41 + size]), np.uint8).reshape(rows, -1)
    return lines[:, 1:].reshape(rows, columns, 3)[:: columns // width, :: columns // width]


def test_the_sample(install):
    install()
    notebook = nbformat.read(ROOT / "samples/tiles.ipynb", as_version=4)
    NotebookClient(notebook, **PATIENCE).execute()
    counts, total, fractal, life = (each.outputs for each in notebook.cells if "outputs" in each)

    numbers = np.arange(2, 1474)
    primes = (numbers[:, None] % numbers == 0).sum(axis=1) == 1
    assert re.findall(r"\[(\d+)x\] -+\nTrue", text(counts)) == [str(primes.sum())]
    assert text(total) == f"---------- [1472x] ----------\n{numbers[primes].sum()}\n"
    assert pixels(fractal, 46)[[0, 16], [0, 30]].tolist() == [[16, 8, 64], [0, 0, 0]]
    alive = (primes | (np.arange(1472) % 7 == 0)).reshape(32, 46)
    for _ in range(40):
        count = sum(np.roll(alive, (i, j), (0, 1)) for i in (-1, 0, 1) for j in (-1, 0, 1)) - alive
        alive = (count == 3) | (alive & (count == 2))
    assert alive.any() and np.array_equal(pixels(life, 46)[..., 1], 40 + 200 * alive)


def test_cells(install, tmp_path):
    (tmp_path / "words").write_text("a\nb\n")
    install("--tiles=2", "--output=plain", "--data=words", "--tile-memory=1M")
    data, repeated, raised, mistaken, unended, quiet, clocks = execute(
        "1\n__tiledata",
        "n = 0\n!RepeatBlock(5)\n  n += 1\n  setPixel(n, -3, 999.5)\n!EndRepeat\ndef f(): 1 / 0",
        "f()",
        "1 +",
        "n = 9\n!RepeatBlock(2)",
        "n;",
        "n, deltaTime(), 0 < deltaTime() < getTime(), len(set(alltoall(rng())))",
    )
    assert (text(data), quiet) == ("'a\\n'\n'b\\n'\n", [])
    assert pixels(repeated, 2).tolist() == [[[5, 0, 255]] * 2]
    assert 'File "<cell 2>", line 6, in f\n    def f(): 1 / 0' in text(raised)
    assert raised[0].evalue == "ZeroDivisionError: division by zero"
    assert text(mistaken).startswith("<cell 4>:1:4: error: invalid syntax")
    assert text(unended).startswith("<cell 5>:2:1: error: this block has no !EndRepeat")
    assert text(clocks) == "(5, 0.0, True, 2)\n" * 2


def test_interruption_input_and_completion(install):
    install("--tiles=3")
    manager, client = start_new_kernel(kernel_name="ipupyc")
    try:

        def run(code, on_output=lambda message: None, **hooks):
            reply = client.execute_interactive(code, timeout=120, output_hook=on_output, **hooks)
            return reply["content"]

        def interrupt(message):
            if message["msg_type"] == "stream":
                manager.interrupt_kernel()

        assert run("word = input()", stdin_hook=lambda _: client.input("é"))["status"] == "ok"
        reply = run("print(1, flush=True)\nwhile True: pass", interrupt, stop_on_error=False)
        assert reply["ename"] == "KeyboardInterrupt"
        assert run("assert word == 'é'")["status"] == "ok"
        assert client.complete("word.upp", reply=True)["content"]["matches"] == ["upper"]
    finally:
        client.stop_channels()
        manager.shutdown_kernel()


def test_offloading_from_an_ordinary_notebook(install):
    *_, first, _, second = execute(
        "import ipupyc\ndef g(): return 1",
        "@ipupyc.offload(tiles=2)\ndef f(): print(g())",
        "f();",
        "def g(): return 2",
        "f.submit().result();",
        kernel="python3",
    )
    assert (text(first), text(second)) == ("1\n1\n", "2\n2\n")
