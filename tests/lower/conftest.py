import ctypes
import itertools
import subprocess
import textwrap

import pytest

from ipupyc.lower import emit_object, lower_program
from ipupyc.lower.machine import HOST

PRELUDE = """\
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any, NoReturn, TypeVar, cast
from ipupyc.lower.subset import *
"""


@pytest.fixture
def lower(tmp_path):
    """Lower a main module, and any others given by name, to IR."""

    def lower(main, machine=HOST, **others):
        for name, text in {"main": main, **others}.items():
            (tmp_path / f"{name}.py").write_text(PRELUDE + textwrap.dedent(text))
        return lower_program(tmp_path, ["main"], machine)

    return lower


@pytest.fixture
def build(lower, tmp_path):
    """Build a program, and give its exported function `run`, which takes and returns `int`."""
    numbers = itertools.count()

    def build(main, optimise=2, **others):
        stem = tmp_path / f"program{next(numbers)}"
        stem.with_suffix(".o").write_bytes(emit_object(lower(main, **others), optimise))
        subprocess.run(["c++", "-shared", f"{stem}.o", "-o", f"{stem}.so"], check=True)
        function = ctypes.CDLL(f"{stem}.so").run
        function.restype = ctypes.c_int64
        return lambda *arguments: function(*map(ctypes.c_int64, arguments))

    return build
