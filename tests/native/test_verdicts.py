"""Which loops are compiled, and what `explain` says of them."""

import subprocess
from pathlib import Path
from textwrap import dedent

import pytest
from tiles import IPUPYC

from ipupyc.toolchain.native import program_job
from ipupyc.toolchain.native_build import explain
from ipupyc.toolchain.units import compile_unit

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
HEAD = """\
import math, tile
from array import array
n = int(input())
x, y, k = array("f", bytes(4 * n)), array("f", bytes(4 * n)), array("i", bytes(4 * n))
floats, total = [0.5] * n, 0
"""


def verdicts(source, fast_math=False):
    unit = compile_unit(HEAD + dedent(source).strip() + "\n", "loops.py")
    found = explain(program_job(unit, [], 1, fast_math))
    return [(each.tier, each.reason) for each in sorted(found, key=lambda each: each.line)]


@pytest.mark.parametrize(
    "source",
    [
        "for i in range(n): y[i] = 2 * x[i] + y[i]",
        "for i in range(1, n - 1): y[i] = (x[i - 1] + x[i + 1]) / x[i]",
        "for i, v in enumerate(x): y[i] = math.sqrt(v) if v > 0 else -v",
        "for i in range(n): k[i] = k[i] + i",
        "for v in k: total += v",
        "for i in range(n): floats[i] = floats[i] * 1.5",
        "def twice(v): return v + v\nfor i in range(n): y[i] = twice(x[i])",
        "from arrays import *\na = shared_mem_array(n, n)\nfor i in range(n): a[1, i] += a[0][i]",
        "import arrays\na = arrays.Array(k, (2, 2, n))\nfor i in range(n): a[1][0][i] += 1",
    ],
)
def test_element_wise_loops_are_vectorised(source):
    assert verdicts(source) == [("vectorised", "")]


@pytest.mark.parametrize(
    ("source", "tier", "words"),
    [
        ("while total < n: total += 3", "native", "not counted"),
        ("for i in range(n): y[i] = math.sin(x[i])", "native", "C library"),
        ("for i in range(n): k[k[i]] = 1", "native", "index must be checked"),
        ("for a, b in {n: 1}.items(): total += a * b", "native", "not vectorised"),
        ("def f(n):\n  while n: n -= 1\ndef g(*all): f(*all)\ng(n)", "native", "not counted"),
        ("for i in range(n): floats.sort()", "interpreted", "it calls sort() of lists (line 6)."),
        ("for i in range(n): print(i)", "interpreted", "calls print() (line 6)"),
        ("for i in range(10): total += i", "interpreted", "too little"),
        ("def f():\n  for i in range(n): yield i", "interpreted", "yields (line 7)"),
        ("def f(n): return n and f(n - 1) + 1\nf(n)", "native", "recurs"),
        (
            "for i in range(n):\n  total += i * i % 7\n  if total > n: tile.sync()",
            "native",
            "steps in where it calls tile.sync() (line 8)",
        ),
    ],
)
def test_reasons(source, tier, words):
    ((found, reason),) = verdicts(source)
    assert found == tier and words in f"{reason}."


def test_a_summed_generator_expression_is_a_loop():
    assert verdicts("def f(k): return sum(v + 1 for v in k)\nf(k)") == [("vectorised", "")]


def test_fast_math_lets_floats_be_reordered():
    source = "best = 1.0\nfor v in x: best = best * v"
    assert "--fast-math" in verdicts(source)[0][1]
    assert verdicts(source, fast_math=True) == [("vectorised", "")]


def run_explain(*arguments):
    command = [*IPUPYC, "explain", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def test_blocks_take_their_types_from_cxx_through_imports():
    lines = run_explain("--brief", BENCHMARKS / "kernel_vertices.cpp").stdout.splitlines()
    tiers = [line.split(": ")[1] for line in lines]
    assert len(tiers) == 11 and set(tiers) == {"native", "vectorised"}


def test_each_instantiation_of_a_template_gets_its_own_code(tmp_path):
    types = ["float", "double", "int", "short", "char", "unsigned char", "unsigned short"]
    source = tmp_path / "copy.cpp"
    source.write_text(
        "#include <poplar/Vertex.hpp>\nusing namespace poplar;\n"
        "template <class T> struct Copy : Vertex {\n"
        "  Input<Vector<T>> x; Output<Vector<T>> y;\n"
        "  void compute() {\n"
        "    #pragma IPUpy_start [x, y]\n"
        "    def copy():\n"
        "        for i in range(len(x)): y[i] = x[i]\n"
        "    copy()\n"
        "    #pragma IPUpy_end\n"
        "  }\n};\n" + "".join(f"template struct Copy<{each}>;\n" for each in types)
    )
    assert run_explain("--brief", source).stdout == f"{source}:8: vectorised\n"


def test_the_source_is_shown_as_text(tmp_path):
    program = tmp_path / "saved on windows.py"
    program.write_bytes(
        b"\xef\xbb\xbfn = int(input())  # \x1b[2J\r\nif n:\r\n\twhile n: n -= 1\r\n"
    )
    assert run_explain(program).stdout.splitlines()[1:] == [
        "1 | n = int(input())  # \\x1b[2J",
        "2 | if n:",
        "3 | \twhile n: n -= 1",
        "  | \t^ native: not vectorised, as its laps are not counted",
    ]


def test_a_mistake_is_reported_with_its_place(tmp_path):
    program = tmp_path / "bad.py"
    program.write_text("for x in:\n")
    result = run_explain(program)
    assert result.returncode == 1 and result.stderr.startswith(f"{program}:1:")


def test_calls_that_nest_deeply_are_left_to_the_interpreter():
    source = "def f0(x): return x\nclass C0:\n    def __init__(self, x): self.x = x\n"
    for level in range(1, 200):
        source += f"def f{level}(x): return f{level - 1}(x) + 1\n"
    for level in range(1, 16):  # Were all inlined, there would be 3**15 copies of the first.
        parts = "; ".join(f"self.{name} = C{level - 1}(x)" for name in "abc")
        source += f"class C{level}:\n    def __init__(self, x): {parts}\n"
    source += "for i in range(n): total = f199(i)\nfor i in range(n): made = C15(i)\n"
    (_, chain), (_, tree) = verdicts(source)
    assert "long chain of calls" in chain and "too much code" in tree
