"""Every mistake is refused with CPython's message and line, and points at the author's text."""

import pytest

from ipupyc.compiler import compile_block, compile_module
from ipupyc.diagnostics import CompileError

POSTPONED = "from __future__ import annotations\n"
MISTAKES = [
    "x = (",
    "if x\n    pass",
    "if x:\n        a\n    b",
    "if x:\n\ta\n        b",
    "x = " + "1" * 5000,
    "return",
    "class C:\n return 1",
    "yield",
    "class C: yield from x",
    "await x",
    "def f(): await x",
    "async def f(): lambda: await x",
    "async def f(): yield from x",
    "async def f():\n yield\n return 1",
    "def f():\n async for x in y: pass",
    "async with x: pass",
    "def f(): [x async for x in y]",
    "def f(): [[await x for x in y] for y in z]",
    "def f(): [(yield) for x in y]",
    "def f(): ((yield) for x in y)",
    "def f(): {x: y for x in z if (yield)}",
    "break",
    "if 0:\n continue",
    "while x: pass\nelse: break",
    "for x in y:\n def f(): break",
    "for x in y:\n try: pass\n except* E: break",
    "def f():\n try: pass\n except* E:\n  for x in y: return",
    "try: pass\nexcept: pass\nexcept E: pass",
    "def f(a, *, a): pass",
    "class C:\n def f(__a, _C__a): pass",
    "def f(a):\n global a",
    "def f():\n a\n nonlocal a",
    "a = 1\nglobal a",
    "def f():\n a: int\n global a",
    "def f():\n global a\n a: int",
    "nonlocal a",
    "def f():\n nonlocal a",
    "def f():\n global a\n def g(): nonlocal a",
    "def f(a):\n def g():\n  global a\n  nonlocal a",
    "def f(): from m import *",
    "[x for x in (y := z)]",
    "[x for x in y for z in (lambda: (w := 1))()]",
    "[x := 1 for x in y]",
    "[[(x := 1) for y in z] for x in w]",
    "[x for x in y if (z := x) for z in w]",
    "class C: [y := x for x in z]",
    "*a",
    "print(*a[0] + (yield))",
    "*a = b",
    "for *a in b: pass",
    "*a, *b = c",
    "f(a=1, a=2)",
    "class C(a=1, a=2): pass",
    "__debug__ = 1",
    "def f(): __debug__ += 1",
    "x.__debug__ = 1",
    "__debug__: int",
    "del __debug__",
    "f(__debug__=1)",
    "def f(__debug__): pass",
    "def __debug__(): pass",
    "import a as __debug__",
    "from __future__ import braces",
    "from __future__ import nothing",
    "import a\nfrom __future__ import annotations",
    POSTPONED + "def f(a: (yield)): pass",
    POSTPONED + "a: (b := 1)",
    POSTPONED + "async def f():\n a: await b",
    "match x:\n case a: pass\n case 1: pass",
    "match x:\n case 1 | _: pass\n case 2: pass",
    "match x:\n case [a | 1]: pass",
    "match x:\n case [a, a]: pass",
    "match x:\n case [a, [a] | (a, 1)]: pass",
    "match x:\n case [a] | [b]: pass",
    "match x:\n case [*a, *_]: pass",
    "match x:\n case {1: a, 1.0: b}: pass",
    "match x:\n case {f'': a}: pass",
    "match x:\n case f'': pass",
    "match x:\n case C(a=1, a=2): pass",
    "".join(" " * depth + "while x:\n" for depth in range(21)) + " " * 21 + "pass",
]

NEAR_MISSES = [
    "def f(): (x async for x in y)",
    "def f(): ([await x for x in y] for y in z)",
    "def f(): [x for x in (yield)]",
    "try: pass\nexcept* E:\n for x in y: break",
    "for x in y:\n try: pass\n except* E: pass\n else: break\n finally: continue",
    "global a\na: int = 1",
    "match x:\n case a if a: pass\n case 1 | _: pass",
    "def f():\n a: (await b)",
    "'doc'\nfrom __future__ import division; from __future__ import annotations",
    "".join(" " * depth + "while x:\n" for depth in range(20)) + " " * 20 + "pass",
]


def error_from(compiler, *arguments):
    with pytest.raises(CompileError) as caught:
        compiler(*arguments)
    return caught.value


def refusal_by_cpython(source):
    try:
        compile(source, "", "exec")
    except SyntaxError as error:
        return error.msg, error.lineno
    return None


@pytest.mark.parametrize("source", MISTAKES, ids=lambda source: source[:40])
def test_mistake_is_refused_as_by_cpython(source):
    error = error_from(compile_module, source, "bad.py")
    assert (error.message, error.at.line) == refusal_by_cpython(source)
    assert str(error).startswith(f"bad.py:{error.at.line}:")


@pytest.mark.parametrize("source", NEAR_MISSES, ids=lambda source: source[:40])
def test_near_miss_is_accepted(source):
    assert refusal_by_cpython(source) is None
    assert compile_module(source, "good.py")


@pytest.mark.parametrize(
    ("source", "line", "marked"),
    [
        ("s = 'é☃'; f(a=1, a=22)", 1, "a=22"),
        ("s = 'é☃'; 12 = x", 1, "12"),
        ("\ufeffx = 1\r\ny = 2\rbreak\r\n", 3, "break"),
        ("x = '\x0c\u2028'\nbreak", 2, "break"),
        ("x = 1\ny = '\0'", 2, "\0"),
        ("x = 1\ny = '\udcff'", 2, "\udcff"),
        (POSTPONED + "x: 0x" + "f" * 5000, 2, "0x" + "f" * 5000),
    ],
    ids=range(7),
)
def test_caret_marks_the_mistake(source, line, marked):
    at = error_from(compile_module, source, "bad.py").at
    assert (at.line, at.line_text[at.column : at.column + at.length]) == (line, marked)


@pytest.mark.parametrize(("second", "marked"), [("y = 1; break", "break"), ("y = 1; 12 = x", "12")])
def test_block_error_points_into_the_cpp_file(second, marked):
    original = ["\t  x = 1\r\n", f"\t  {second}\r\n"]
    at = error_from(compile_block, f"x = 1\n{second}\n", "vertex.cpp", 40, [], original).at
    assert (at.path, at.line, at.line_text) == ("vertex.cpp", 41, f"\t  {second}")
    assert at.line_text[at.column : at.column + at.length] == marked


def test_lines_named_in_a_block_error_are_the_cpp_file_s():
    error = error_from(compile_block, "if x:\ny\n", "vertex.cpp", 40, [], ["  if x:", "  y"])
    assert error.message == "expected an indented block after 'if' statement on line 40"
