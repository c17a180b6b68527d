"""Finds the linker and the emulator, or says how to install them."""

from __future__ import annotations

import re
import shutil
import subprocess
from functools import cache
from typing import NamedTuple

from ipupyc.diagnostics import Error

_LINKERS = (*(f"ld.lld-{version}" for version in range(22, 18, -1)), "ld.lld")
_LEAST_LINKER_VERSION = 19


class MissingToolError(Error):
    """A program that bare metal needs is not installed."""


class Linker(NamedTuple):
    path: str
    version: str


@cache
def find_linker() -> Linker:
    for path in filter(None, map(shutil.which, _LINKERS)):
        version = subprocess.run([path, "--version"], capture_output=True, text=True).stdout
        if (number := re.search(r"LLD (\d+)", version)) and int(number[1]) >= _LEAST_LINKER_VERSION:
            return Linker(path, version)
    raise _missing(f"the linker ld.lld, version {_LEAST_LINKER_VERSION} or later", "lld-19")


def find_emulator() -> str:
    if (path := shutil.which("qemu-system-riscv32")) is None:
        raise _missing("the emulator qemu-system-riscv32", "qemu-system-misc")
    return path


def _missing(what: str, package: str) -> MissingToolError:
    return MissingToolError(
        f"error: riscv32 needs {what}; on Debian or Ubuntu, run `sudo apt install {package}`"
    )
