"""Finding and decoding Python files."""

import sys
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest

from ipupyc import bytecode, paths
from ipupyc.diagnostics import CompileError
from ipupyc.toolchain import ModuleFinder, compile_program


def test_the_order_of_search(write, monkeypatch):
    monkeypatch.setattr(paths, "LIBRARY", Path("library"))
    monkeypatch.syspath_prepend("host")
    folders = ["host", "library", "second", "first"]
    for folder in folders:
        write(f"{folder}/probe.py", "raise SystemExit")
        assert ModuleFinder(["first", "second"]).find("probe").path == f"{folder}/probe.py"
    assert "probe" not in sys.modules


def test_packages(write):
    for name in ("a/both.py", "a/both/__init__.py", "a/space/x.py", "b/space/y.py", "a/late/z.py"):
        write(name)
    write("b/late.py")
    find = ModuleFinder(["a", "b"]).find
    assert (find("both").path, find("both").is_package) == ("a/both/__init__.py", True)
    assert find("space").is_package and bytecode.decode(find("space").unit).codes
    assert (find("space.x").path, find("space.y").path) == ("a/space/x.py", "b/space/y.py")
    assert (find("late").path, find("late").is_package) == ("b/late.py", False)
    assert find("late.z").reason == "No module named 'late.z'"


@pytest.mark.parametrize("name", ["", ".", "a..b", "sub/m", "m\0", "m" * 5000, "here"])
def test_names_that_lead_nowhere(write, monkeypatch, name):
    monkeypatch.syspath_prepend("")
    write("a/sub/m.py")
    write("here.py")
    assert ModuleFinder(["a"]).find(name).missing


def test_reasons(write):
    write(f"fast{EXTENSION_SUFFIXES[0]}")
    write("broken.py", "\nx = = 1")
    find = ModuleFinder(["."]).find
    assert "C extension" in find("fast").reason and "C extension" in find("posix").reason
    assert "broken.py:2:5: error: invalid syntax" in find("broken").reason
    assert not find("broken").missing


@pytest.mark.parametrize(
    "content",
    [
        "s = '''é\r\n'''\r\n".encode("utf-8-sig"),
        "s = '''é\r'''".encode(),
        "# -*- coding: latin-1 -*-\ns = '''é\n'''".encode("latin-1"),
        "#!/bin/python\r\n# vim: fileencoding=cp850\r\ns = '''é\n'''".encode("cp850"),
        "pass\n# coding: latin-1\ns = '''é\n'''".encode(),
    ],
)
def test_ways_of_saving_a_program(write, content):
    assert "é\n" in bytecode.decode(compile_program(write("p.py", content))).codes[0].constants


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\ns = 'caf\xe9'", "p.py:2:9: error: byte 0xe9 is not valid utf-8"),
        (b"# coding: klingon", "p.py:1:11: error: unknown encoding 'klingon'"),
        (b"# coding: hex", "p.py:1:11: error: unknown encoding 'hex'"),
        (b"\xef\xbb\xbf# coding: latin-1", "byte order mark"),
        ("pass".encode("utf-16"), "UTF-16"),
    ],
)
def test_programs_that_cannot_be_decoded(write, content, message):
    with pytest.raises(CompileError, match=message):
        compile_program(write("p.py", content))
