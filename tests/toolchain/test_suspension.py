"""Ctrl-Z cuts short a write to a full pipe, and an unbuffered Python would drop the rest."""

import os
import signal
import subprocess
import sys

import pytest
from tiles import IPUPYC

from ipupyc import paths
from ipupyc.toolchain.native_build import _CHILD

COUNT = 5000
PROGRAM = "".join(f"print('line number {n} of a rather long program')\n" for n in range(COUNT))
IR = "".join(f"@a_rather_long_name_{n} = global i64 {n}\n" for n in range(COUNT))


@pytest.mark.parametrize(
    ("command", "source"),
    [
        ([*IPUPYC, "dis", "source.py"], PROGRAM),
        ([*IPUPYC, "run", "--tiles=1", "--tile-memory=4M", "source.py"], PROGRAM),
        ([sys.executable, "-c", _CHILD, "object", "0", str(paths.PACKAGE.parent), *sys.path], IR),
    ],
    ids=["dis", "run", "code generator"],
)
def test_output_is_whole_after_a_suspension(tmp_path, monkeypatch, command, source):
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    (path := tmp_path / "source.py").write_text(source)
    whole = subprocess.check_output(command, cwd=tmp_path, input=source.encode())
    assert len(whole) > 2**17
    with (
        path.open() as file,
        subprocess.Popen(command, cwd=tmp_path, stdin=file, stdout=subprocess.PIPE) as process,
    ):
        first = process.stdout.read(1)
        process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        process.send_signal(signal.SIGCONT)
        assert first + process.stdout.read() == whole
