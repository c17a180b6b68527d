"""Runs Python on a tile, as a user would, and on CPython to compare."""

import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

IPUPYC = [sys.executable, "-m", "ipupyc"]


def output_of(command, program):
    """What a command prints when given a program. It must succeed."""
    result = subprocess.run(
        [*command, program], stdin=subprocess.DEVNULL, capture_output=True, timeout=300
    )
    assert result.returncode == 0, result.stderr.decode(errors="replace")
    return result.stdout.decode()


def tile_command(*options):
    return [*IPUPYC, "run", "--output", "plain", "--tiles", "1", *options]


CPYTHON = [sys.executable, "-B", "-S", "-X", "utf8"]


def _run_source(command, source):
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "program.py")
        program.write_text(source, encoding="utf-8")
        return output_of(command, program)


def run_on_tile(source, *options):
    return _run_source(tile_command(*options), source)


def require_oracle():
    if sys.version_info[:2] != (3, 11):
        pytest.skip("tiles follow CPython 3.11, so only that can be the oracle")


def run_on_cpython(source):
    require_oracle()
    return _run_source(CPYTHON, source)
