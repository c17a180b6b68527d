"""The shape of the generated code. What it computes is tested by tests/programs/syntax."""

import os
import subprocess
import sys
import tokenize
from pathlib import Path

import pytest
from compiler.verifier import verify

import ipupyc.compiler
from ipupyc.bytecode import imports
from ipupyc.bytecode.instructions import read_instructions
from ipupyc.compiler import compile_block, compile_module

PROGRAMS = sorted((Path(__file__).parents[1] / "programs" / "syntax").glob("*.py"))
OWN_SOURCES = sorted(Path(ipupyc.compiler.__file__).parent.glob("*.py"))
LIBRARY = [Path(os.__file__).with_name(f"{name}.py") for name in ("contextlib", "enum", "shutil")]


def function(body):
    source = "def f(a, b):\n" + "".join(f" {line}\n" for line in body.split("\n"))
    return verify(compile_module(source, "test.py")).codes[-1]


def names(code):
    return " ".join(name for _, name, _ in read_instructions(code.instructions))


@pytest.mark.parametrize("path", PROGRAMS + OWN_SOURCES + LIBRARY, ids=lambda path: path.name)
def test_real_code_verifies(path):
    with tokenize.open(path) as file:
        assert verify(compile_module(file.read(), str(path))).path == str(path)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("a = a * b + 1", "multiply add_small return_none"),
        ("a %= 1000", "inplace_modulo_constant return_none"),
        ("a, b = b, a", "move move move return_none"),
        ("a, b = a + 1, b - 1", "add_small subtract_small move return_none"),
        ("a, b = b", "unpack_pair return_none"),
        ("return a(b, a)", "call_2 return_value"),
        ("return a.m(b)", "load_method call_method_1 return_value"),
        ("return a if b is None else b", "jump_if_not_none return_value return_value"),
        ("while a < b: a += 1", "jump inplace_add_small jump_if_less return_none"),
        ("while True: a()", "call_0 jump"),
        ("for x in a: b += x", "get_iterator jump inplace_add for_next return_none"),
        (
            "for x in a:\n if x == 5: break\nb()",
            "get_iterator jump jump_if_equal_constant for_next call_0 return_none",
        ),
        (
            "return [x + a for x in b]",
            "get_iterator build_list jump add list_append for_next return_value",
        ),
        ("if 0: a()\nreturn b\na()", "return_value"),
        ("try: a()\nfinally: b()", "call_0 call_0 return_none call_0 reraise"),
        (
            "if a: c = 1\nelse: c = 2\nreturn c",
            "jump_if_false load_small return_value load_small return_value",
        ),
        ("if a: c = 1\nreturn c + c", "jump_if_false load_small check_bound add return_value"),
    ],
)
def test_instructions(body, expected):
    assert names(function(body)) == expected


def test_only_the_statement_with_a_walrus_copies_its_target():
    assert names(function("b = a + (a := 1)\nreturn a + b")) == (
        "move load_small move add add return_value"
    )


@pytest.mark.parametrize(
    "expression",
    ["2 ** 64 - 1", "-0.0 * 1", "1 / 3", "1 - 2j", "'ab' * 2 + 'c'", "(1, (-2.0, True))"],
)
def test_folding_gives_python_s_value(expression):
    code = function("return " + expression)
    assert names(code) == "load_constant return_value"
    assert repr(code.constants) == repr([eval(expression)])


@pytest.mark.parametrize(
    "expression",
    [
        *("10 ** 10 ** 9", "1 << 10 ** 12", "'x' * 10 ** 12", "(1,) * 10 ** 9", "'%9999999d' % 1"),
        *("1 / 0", "1 << -1", "2.5 ** 0.1", "1e999 - 1e999", "'a' + b'b'", "'' * 10 ** 30"),
    ],
)
def test_folding_leaves_the_huge_the_failing_and_the_inexact(expression):
    assert len(names(function("return " + expression)).split()) == 3


def test_equal_constants_stay_distinct():
    code = function("a[1]; a[1.0]; a[True]; a[0.0]; a[-0.0]; a[1,]; a[1.0,]; a[1]")
    assert repr(code.constants) == "[1, 1.0, True, 0.0, -0.0, (1,), (1.0,)]"


def test_sites_are_shared_by_access_and_receiver():
    code = function("a.x; a.x; b.x; a.x = g; a.x(); g; a[0].y; a[0].y")
    assert code.sites == ["x", "x", "g", "x", "x", "y", "y"]


def test_block_has_the_file_s_lines_and_unmangled_bindings():
    source = "class C:\n  def f(self):\n\n    return __bound(__tileid, __private)\n"
    unit = verify(compile_block(source, "v.cpp", 100, ["out", "__bound"], source.split("\n")))
    method = next(code for code in unit.codes if code.qualified_name == "C.f")
    assert unit.bound_names == ["out", "__bound"]
    assert method.sites == ["__bound", "__tileid", "_C__private"]
    assert (method.first_line, method.lines) == (101, [(0, 103)])


def test_backward_jump_has_the_line_of_its_loop():
    assert function("a()\nwhile True:\n pass").lines == [(0, 2), (3, 3)]


def test_postponed_annotations_are_one_constant():
    source = "from __future__ import annotations\ndef f(a: list[int]) -> None: pass"
    top_level = verify(compile_module(source, "test.py")).codes[0]
    assert ("a", "list[int]", "return", "None") in top_level.constants


def test_imports_are_listed():
    source = "import a.b as c, a.b\nif 0: import dead\ndef f():\n from ..d import e, g as h"
    unit = verify(compile_module(source, "test.py"))
    assert imports(unit) == [("a.b", (), 0), ("d", ("e", "g"), 2)]


def test_output_does_not_depend_on_hash_order():
    script = (
        "import sys; from ipupyc.compiler import compile_module\n"
        "for path in sys.argv[1:]: print(compile_module(open(path).read(), '').hex())"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script, *PROGRAMS],
            env={**os.environ, "PYTHONHASHSEED": seed},
            cwd=Path(__file__).parents[2],
        )
        for seed in "12"
    }
    assert len(outputs) == 1
