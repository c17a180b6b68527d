"""Big programs compile in proportion to their size, and absurd ones are refused with a place."""

import sys

import pytest
from compiler.verifier import verify

from ipupyc.compiler import compile_module
from ipupyc.compiler.driver import MAX_NESTING
from ipupyc.diagnostics import CompileError


def repeated(template, count):
    return "".join(template.replace("#", str(index)) for index in range(count))


LONG = {
    "list": "x = [" + repeated("a + #,", 1000) + "]",
    "tuple": "x = (" + repeated("a, *b,", 1000) + ")",
    "set": "x = {" + repeated("a + #,", 1000) + "}",
    "dict": "x = {" + repeated("#: a,", 1000) + "}",
    "arguments": "x.f(" + repeated("a,", 1000) + repeated("k#=a,", 1000) + ")",
    "bases": "class C(" + repeated("b#,", 1000) + "): pass",
    "f-string": "x = f'" + repeated("{a}#", 1000) + "'",
    "sum": "x = a" + repeated("+ b#", 1500),
    "comparison": "x = a" + repeated("< b#", 1000),
    "or": "x = a" + repeated(" or b#", 1000),
    "methods": "x = a" + repeated(".m(#)", 700),
    "elif": "if a: b\n" + repeated("elif a == #: b\n", 1500),
    "cases": "match a:\n" + repeated(" case [#, x]: b\n", 500),
    "handlers": "try: a\n" + repeated("except E# as e: b\n", 500),
}

CHAINS = {
    "sum": lambda count: "+".join("a" * count),
    "negation": lambda count: "-" * count + "a",
    "attribute": lambda count: "a" + ".b" * count,
    "conditional": lambda count: "a if b else " * count + "c",
}


@pytest.mark.parametrize("kind", LONG)
def test_long_code_needs_few_registers(kind):
    assert verify(compile_module(LONG[kind], "long.py")).codes[0].register_count <= 32


def test_thousands_of_locals_and_far_jumps():
    body = repeated("  v# = a + #.5\n", 3000) + repeated("  a += v#\n", 3000)
    code = verify(compile_module(f"def f(a):\n while a:\n{body}", "wide.py")).codes[1]
    assert (code.variable_count, code.register_count, len(code.constants)) == (3001, 3001, 3000)
    assert len(code.instructions) > 1 << 16


def test_work_grows_with_the_number_of_loops():
    def calls(count):
        source = "def f(a):\n" + repeated(" while 1:\n  if a: break\n  b = a\n", count)
        events = []
        sys.setprofile(lambda *_: events.append(None))
        try:
            compile_module(source, "loops.py")
        finally:
            sys.setprofile(None)
        return len(events)

    assert calls(200) < 4.5 * calls(50)


@pytest.mark.parametrize("kind", CHAINS)
def test_nesting_limit_from_both_sides(kind):
    recursion_limit = sys.getrecursionlimit()
    verify(compile_module(CHAINS[kind](MAX_NESTING - 2), "deep.py"))
    for count in (MAX_NESTING, 20 * MAX_NESTING):
        with pytest.raises(CompileError, match=r"^deep\.py:2:.*(nested|chain)"):
            compile_module(f"first\n{CHAINS[kind](count)}\nlast\n", "deep.py")
    assert sys.getrecursionlimit() == recursion_limit


def test_tuple_too_deep_for_a_constant_is_built():
    assert verify(compile_module("x = " + "(" * 100 + "1" + ",)" * 100, "deep.py"))


def test_exponential_finally_is_refused():
    source = "".join(f"{' ' * depth}try: a\n{' ' * depth}finally:\n" for depth in range(19))
    with pytest.raises(CompileError, match=r"^deep\.py:\d+:.*reached in too many ways"):
        compile_module(source + " " * 19 + "a", "deep.py")
