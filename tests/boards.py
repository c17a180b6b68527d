"""Runs Python on bare-metal cores, as a user would."""

import shutil
import subprocess

import pytest
from tiles import IPUPYC

from ipupyc.metal.tools import MissingToolError, find_emulator, find_linker

ON_METAL = ["--target", "riscv32"]
WHOLE = [*ON_METAL, "--whole-interpreter"]


def require_board():
    try:
        find_linker()
        find_emulator()
    except MissingToolError as error:
        pytest.skip(str(error).removeprefix("error: "))


def require_program(name, package):
    if shutil.which(name) is None:
        pytest.skip(f"{name} is not installed; it is in Debian's {package}")


def ipupyc(*arguments, status=0, input=""):
    command = [*IPUPYC, *map(str, arguments)]
    result = subprocess.run(command, input=input, capture_output=True, text=True, timeout=900)
    assert result.returncode == status, result.stderr
    return result
