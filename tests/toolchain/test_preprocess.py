"""Preprocessed source, for a plain C++ compiler and as an input to a build."""

import subprocess
from pathlib import Path

import pytest

from ipupyc import paths
from ipupyc.diagnostics import CompileError
from ipupyc.toolchain import BuildOptions, load_codelets
from ipupyc.toolchain.listing import units_in
from ipupyc.toolchain.preprocess import preprocess
from ipupyc.toolchain.standalone import RELEASE_FUNCTION

OPTIONS = BuildOptions()


def test_it_compiles_alone_and_passes_every_kind_of_binding(write, each_compiler):
    write("helper.py", "é = '??/'")
    source = write("v.cpp", Path(__file__).with_name("bindings.cpp").read_bytes())
    write("pre.cpp", preprocess(source, OPTIONS))
    flags = ["-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{paths.INCLUDE}"]
    flags.append(f"-DRELEASE_FUNCTION={RELEASE_FUNCTION}")
    subprocess.run([each_compiler, *flags, "pre.cpp", "-o", "program"], check=True)
    assert subprocess.check_output("./program", text=True).splitlines() == [
        "helper",
        "a 2 f 0",
        "b 1 I 0",
        "c 4 h 0",
        "d 3 ? 0",
        "e 2 d 0",
        "limits 2 q 2",
        "vector 1 i 3",
        "array 2 B 4",
        "fast 0 h 1",
        " 5 b 10",
        "failed",
    ]


def test_it_builds_once_the_originals_are_gone(write, write_vertex):
    python = 'import helper\ntext = "é\t??/ \\\\n"'
    write("helper.py", "a = '\\\\101'\nb = 2")
    original = load_codelets(write_vertex(python=python))
    units = units_in("v.cpp", OPTIONS)
    write("pre.cpp", preprocess("v.cpp", OPTIONS))
    Path("v.cpp").unlink()
    Path("helper.py").unlink()
    rebuilt = load_codelets("pre.cpp")
    assert rebuilt.vertices["V"].fields == original.vertices["V"].fields
    assert rebuilt.modules == original.modules
    assert rebuilt.sources["v.cpp"] == "\n" * 6 + python + "\n"
    assert units_in("pre.cpp", OPTIONS) == units


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"IPUPYC_FORMAT(1)", b"IPUPYC_FORMAT(2)", "later release"),
        (b'"pass\\n"', b'"x = 1\\n"', "changed or cut short"),
        (b'"pass\\n",', b")", "changed or cut short"),
    ],
)
def test_records_that_are_refused(write, write_vertex, old, new, cause):
    write("pre.cpp", preprocess(write_vertex(), OPTIONS).replace(old, new))
    with pytest.raises(CompileError, match=f"^pre.cpp:.*{cause}"):
        load_codelets("pre.cpp")


def test_a_header_with_a_block_must_be_preprocessed_by_itself(write, write_vertex):
    write_vertex("original/v.h")
    write("main.cpp", '#include "v.h"')
    with pytest.raises(CompileError, match=r"^original/v\.h:6:.*block in a header"):
        preprocess("main.cpp", BuildOptions(("original",)))
    write("v.h", preprocess("original/v.h", OPTIONS))
    assert "V" in load_codelets(write("pre.cpp", preprocess("main.cpp", OPTIONS))).vertices
