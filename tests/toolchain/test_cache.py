"""The cache gives what a fresh build would, and builds only when it must."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from ipupyc import paths
from ipupyc.diagnostics import CompileError
from ipupyc.toolchain import BuildOptions, cache, compile_program, load_codelets

LOAD = f"""
import sys
sys.path.insert(0, {str(paths.PACKAGE.parent)!r})
spawned = []
sys.addaudithook(lambda event, _: event == "subprocess.Popen" and spawned.append(event))
from ipupyc import toolchain
toolchain.compile_program("program.py")
print(*toolchain.load_codelets("v.cpp").vertices, bool(spawned))
print(*sorted({{"lark", "llvmlite", "rich", "numpy", "ipupyc.compiler"}} & set(sys.modules)))
"""


def start_loading():
    return subprocess.Popen([sys.executable, "-c", LOAD], stdout=subprocess.PIPE, text=True)


def test_parallel_builds_then_a_warm_one(write, write_vertex, monkeypatch):
    monkeypatch.setenv("IPUPYC_CACHE", "cold")
    write_vertex()
    write("program.py", "print(1)")
    for process in [start_loading() for _ in range(3)]:
        assert process.communicate()[0].startswith("V ")
    assert start_loading().communicate()[0] == "V False\n\n"


def test_every_input_counts(write, write_vertex, monkeypatch):
    def load(*defines):
        codelets = load_codelets("v.cpp", BuildOptions(("first", "second"), defines))
        modules = {name: module.source for name, module in codelets.modules.items()}
        return [name for name in codelets.vertices if name != "V"], modules

    def header(path, name):
        write(path, f"struct {name} : poplar::Vertex {{ void compute() {{}} }};")

    write_vertex(head='#include "a.h"', python="import m")
    header("second/a.h", "A")
    assert load() == (["A"], {})
    header("second/a.h", "B")
    assert load() == (["B"], {})
    assert load("B=C") == (["C"], {})
    header("first/a.h", "D")
    assert load() == (["D"], {})
    write("second/m.py", "a = 1")
    assert load() == (["D"], {"m": "a = 1"})
    write("m/__init__.py", "a = 2")
    assert load() == (["D"], {"m": "a = 2"})
    Path("first/a.h").unlink()
    assert load() == (["B"], {"m": "a = 2"})

    monkeypatch.setenv("CPLUS_INCLUDE_PATH", str(Path("system").absolute()))
    write_vertex(head="#include <b.h>\nstruct NAME : poplar::Vertex { void compute() {} };")
    for name in ("E", "Longer"):
        write("system/b.h", f"#define NAME {name}")
        assert load() == ([name], {})


def test_damaged_entries_are_rebuilt(write, write_vertex, monkeypatch):
    monkeypatch.setenv("IPUPYC_CACHE", "own")

    def load():
        codelets = load_codelets("v.cpp")
        return codelets, codelets.library.read_bytes(), compile_program("program.py")

    write_vertex()
    write("program.py", "print(1)")
    good = load()
    for damage in (lambda content: b"", lambda content: content[:40] + b"?!" + content[42:]):
        for entry in Path("own").glob("*/*/*"):
            entry.write_bytes(damage(entry.read_bytes()))
        assert load() == good


def test_a_cache_that_cannot_be_written(write, write_vertex, monkeypatch):
    monkeypatch.setenv("IPUPYC_CACHE", write("a file"))
    with pytest.raises(CompileError, match="set IPUPYC_CACHE"):
        load_codelets(write_vertex())


def test_idle_entries_are_evicted(write, monkeypatch):
    monkeypatch.setenv("IPUPYC_CACHE", "own cache")
    monkeypatch.setattr(cache, "_ROOM_BYTES", 2500)

    def age(path, hours):
        os.utime(path, (time.time() - hours * 3600,) * 2)

    hours = {"in use": 0.5, "renewed": 9000, "fits": 2, "too many": 3, "forgotten": 9000}
    entries = {name: cache.Entry("things", name) for name in hours}
    for name, entry in entries.items():
        entry.write(bytes(700))
        age(entry.path, hours[name])
    assert entries["renewed"].read() is not None

    def left_after_a_sweep():
        age("own cache/v1/last-sweep", 2)
        cache.Entry("others", "new").write(b"")
        return [name for name, entry in entries.items() if entry.path.exists()]

    assert left_after_a_sweep() == ["in use", "renewed", "fits"]
    monkeypatch.setattr(cache, "_ROOM_BYTES", 0)
    assert left_after_a_sweep() == ["in use", "renewed"]
