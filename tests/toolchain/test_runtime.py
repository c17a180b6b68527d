"""Building the runtime library, with a very small runtime in place of the real one."""

import ctypes
import re
from pathlib import Path

import pytest

from ipupyc import paths
from ipupyc.diagnostics import CompileError
from ipupyc.toolchain import fingerprint, runtime_library

PROGRAM = """
from ipupyc.lower.subset import i32, export

@export
def answer() -> i32:
    return {}
"""


@pytest.fixture
def library(write, monkeypatch):
    monkeypatch.setattr(paths, "RUNTIME", Path("runtime").absolute())
    monkeypatch.setattr(fingerprint, "of_runtime", fingerprint.of_runtime.__wrapped__)
    write("runtime/vm/__init__.py")
    return runtime_library


def test_only_the_runtimes_own_sources_rebuild_it(write, library, capfd):
    write("runtime/vm/answer.py", PROGRAM.format(41))
    first = library()
    assert ctypes.CDLL(str(first)).answer() == 41
    assert capfd.readouterr().err == "ipupyc: building the tile runtime (first use only)\n"
    write("runtime/lib/anything.py")
    assert library() == first and capfd.readouterr().err == ""
    write("runtime/vm/answer.py", PROGRAM.format(42))
    assert ctypes.CDLL(str(library())).answer() == 42


def test_the_fingerprint_covers_what_the_runtime_imports():
    files = [file for name in ("vm", "array") for file in (paths.RUNTIME / name).rglob("*.py")]
    text = "\n".join(file.read_text(encoding="utf-8") for file in files)
    imported = set(re.findall(r"^(?:from|import) ipupyc(?:\.| import )(\w+)", text, re.MULTILINE))
    assert {"lower"} <= imported <= {"version", *fingerprint.RUNTIME_BUILT_WITH}


def test_a_mistake_in_the_runtime_is_shown_as_it_is(write, library):
    write("runtime/vm/answer.py", PROGRAM.format("missing"))
    with pytest.raises(CompileError, match=r"answer\.py:6:12: error: .*missing"):
        library()


def test_the_death_of_the_code_generator(write, library):
    write("runtime/vm/answer.py", "import os\nos._exit(9)")
    with pytest.raises(CompileError, match="ended with status 9"):
        library()


def test_the_optimisation_level_is_checked(library, monkeypatch):
    monkeypatch.setenv("IPUPYC_RUNTIME_OPT", "fast")
    with pytest.raises(CompileError, match="must be 0, 1, 2 or 3"):
        library()
