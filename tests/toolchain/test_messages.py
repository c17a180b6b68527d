"""Every mistake is reported at the author's text, by either C++ compiler."""

import pickle
from pathlib import Path

import pytest

from ipupyc.diagnostics import CompileError
from ipupyc.toolchain import BuildOptions, load_codelets
from ipupyc.toolchain.files import MAX_SOURCE_BYTES

BAD = Path(__file__).parents[1] / "sources" / "bad"
EXPECTED = [row.split("\t")[:2] for row in (BAD / "expected.tsv").read_text().splitlines()]


def refusal(path, **options):
    with pytest.raises(CompileError) as caught:
        load_codelets(path, BuildOptions(**options))
    text = str(caught.value)
    assert str(pickle.loads(pickle.dumps(caught.value))) == text
    assert "ipupyc_" not in text and len(text.splitlines()) <= 12
    return caught.value


def place(error):
    return error.at.path, error.at.line, error.at.line_text[error.at.column :][: error.at.length]


@pytest.mark.parametrize(("name", "line"), EXPECTED)
def test_bad_sources(write, name, line):
    first, quoted, caret, *_ = str(refusal(BAD / name)).split("\n")
    assert first.startswith(f"{BAD / name}:{line}:")
    assert quoted.endswith((BAD / name).read_text().split("\n")[int(line) - 1])
    assert "^" in caret


@pytest.mark.parametrize(
    ("head", "bindings", "line", "culprit", "cause"),
    [
        ("", "[é=x, y=missing]", 6, "missing", "cannot bind 'missing'"),
        ("", "[x, \\\n y=x<float>]", 7, "float", "'x' holds int, not float"),
        ("", "[x<flaot>]", 6, "flaot", "flaot"),
        ("int *p;", "[x, p]", 6, "p", "cannot bind 'p': a binding must be a number"),
        ("", "[stdout=x]", 6, "x", "cannot bind 'x': stdout must be bound to a writable"),
        ("\tint é = nothing;", "", 2, "nothing", "nothing"),
        ('#include "absent.h"', "", 2, '"', "absent.h"),
        ("int gone(); int n = gone();", "", 2, "gone", "'gone()' is used but never defined"),
    ],
)
def test_cpp_mistakes(write_vertex, each_compiler, head, bindings, line, culprit, cause):
    error = refusal(write_vertex(head=head, bindings=bindings))
    assert place(error) == ("v.cpp", line, culprit)
    assert cause in error.message


def test_an_error_in_a_library_template_is_moved_to_its_cause(write_vertex, each_compiler):
    head = "#include <algorithm>\nstruct P {} p[2];\nvoid f() { std::sort(p, p + 2); }"
    assert place(refusal(write_vertex(head=head)))[:2] == ("v.cpp", 4)


@pytest.mark.parametrize("ending", ["}", "", "}; }"])
def test_an_unfinished_file_is_not_blamed_on_the_probe(write, each_compiler, ending):
    text = (
        f"#include <poplar/Vertex.hpp>\nstruct V : poplar::Vertex {{ void compute() {{}} {ending}"
    )
    assert place(refusal(write("v.cpp", text)))[:2] == ("v.cpp", 2)


def test_a_block_outside_a_function(write_vertex, each_compiler):
    error = refusal(write_vertex(head="#pragma IPUpy_start\n#pragma IPUpy_end"))
    assert error.at.line == 2 and "must stand in a function" in error.hint


def test_a_fault_counts_only_in_a_live_branch(write_vertex, each_compiler):
    head = "#ifdef NEW\nvoid f() {\n#pragma IPUpy_start\nx = = 1\n#pragma IPUpy_end\n}\n#endif"
    assert "V" in load_codelets(write_vertex(head=head)).vertices
    error = refusal("v.cpp", defines=("NEW",))
    assert place(error) == ("v.cpp", 5, "=") and error.message == "invalid syntax"


def test_faults_in_headers_and_modules(write, write_vertex):
    write("sub/a.h", "void f() {\n#pragma IPUpy_start\n1 +\n#pragma IPUpy_end\n}")
    assert place(refusal(write_vertex(head='#include "sub/a.h"')))[:2] == ("sub/a.h", 3)
    write("helper.py", "\ndef f(:\n")
    assert place(refusal(write_vertex(python="import helper")))[:2] == ("helper.py", 2)


def test_a_block_that_a_macro_makes_is_not_ignored(write_vertex, each_compiler):
    error = refusal(write_vertex(head='void f() { _Pragma("IPUpy_start") }'))
    assert error.at.line == 2 and "must be written out" in error.message


def test_missing_things(write_vertex, monkeypatch):
    assert str(refusal("absent.cpp")) == "absent.cpp: no such file"
    assert str(refusal("absent.gp")) == "absent.gp: no such file"
    assert str(refusal(".")) == ".: is a folder"
    assert "-D needs NAME" in str(refusal(write_vertex(), defines=("",)))
    monkeypatch.setenv("CXX", "no-such-c++")
    assert "no C++ compiler: 'no-such-c++' was not found" in str(refusal("v.cpp"))
    monkeypatch.setenv("CXX", "false")
    assert "ended with status 1" in str(refusal("v.cpp"))


def test_the_limit_on_size(write):
    assert not load_codelets(write("v.cpp", "//".ljust(MAX_SOURCE_BYTES))).vertices
    assert "at most 16 MiB" in str(refusal(write("v.cpp", "//".ljust(MAX_SOURCE_BYTES + 1))))
