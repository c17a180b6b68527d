"""The build, preprocess and dis commands."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from ipupyc import bytecode, paths
from ipupyc.toolchain import compile_program, load_codelets


def ipupyc(*arguments, **settings):
    environment = os.environ | {"PYTHONPATH": str(paths.PACKAGE.parent)}
    command = [sys.executable, "-m", "ipupyc", *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=environment, **settings)


def test_a_failed_build_leaves_the_last_good_output(write_vertex):
    assert ipupyc(write_vertex(), "-o", "v.gp", "-O0", "-DX=1").returncode == 0
    good = Path("v.gp").read_bytes()
    result = ipupyc("build", write_vertex(bindings="[y]"), "-o", "v.gp")
    assert result.returncode == 1 and result.stderr.startswith("v.cpp:6:22: error: ")
    assert Path("v.gp").read_bytes() == good and sorted(os.listdir()) == ["v.cpp", "v.gp"]
    assert "V" in load_codelets("v.gp").vertices


def test_a_source_can_be_a_pipe(write_vertex):
    text = Path(write_vertex()).read_text()
    empty = ipupyc("build", "/dev/stdin", "-o", "v.gp", input="")
    assert empty.stderr.startswith("/dev/stdin: warning: there are no vertices")
    assert ipupyc("build", "/dev/stdin", "-o", "v.gp", input=text).stderr == ""
    assert list(load_codelets("v.gp").vertices) == ["V"]


def test_warnings_are_shown_on_every_build(write_vertex):
    write_vertex(head="#warning careful")
    for _ in range(2):
        result = ipupyc("build", "v.cpp", "-o", "v.gp")
        assert result.returncode == 0 and result.stderr.startswith("v.cpp:2:2: warning: ")


@pytest.mark.parametrize(
    ("command", "output", "status", "cause"),
    [
        ("build", "other.cpp", 2, "named like a source"),
        ("preprocess", "./v.cpp", 2, "would overwrite"),
        ("preprocess", "absent/out.cpp", 1, "absent/out.cpp: cannot be written"),
    ],
)
def test_outputs_that_are_refused(write_vertex, command, output, status, cause):
    result = ipupyc(command, write_vertex(), "-o", output)
    assert result.returncode == status and cause in result.stderr
    assert os.listdir() == ["v.cpp"]


def test_preprocess_writes_to_a_file_or_to_standard_output(write_vertex):
    assert ipupyc("preprocess", write_vertex(), "-o", "pre.cpp").returncode == 0
    assert ipupyc("preprocess", "v.cpp").stdout == Path("pre.cpp").read_text() != ""


def test_dis(write, write_vertex):
    unit = bytecode.decode(compile_program(write("p.py", "print(1)")))
    assert ipupyc("dis", "p.py").stdout == bytecode.disassemble(unit)
    assert ipupyc("dis", "p.py", "--size").stdout == f"{bytecode.measure(unit)}\n"
    ipupyc("build", write_vertex(python="x[0] = 'marker'"), "-o", "v.gp")
    listing = ipupyc("dis", "v.cpp").stdout
    assert "'marker'" in listing and ipupyc("dis", "v.gp").stdout == listing
