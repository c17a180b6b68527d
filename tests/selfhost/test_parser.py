"""The tile's parser against CPython's: the same trees, bytecode and errors."""

import ast
import random
import re
import subprocess
import sys
from pathlib import Path

from tiles import require_oracle, run_on_cpython, run_on_tile

ROOT = Path(__file__).parents[2]

DESCRIBE = """
import ast
for source in SOURCES:
    try:
        print(ast.dump(ast.parse(source), include_attributes=True))
    except SyntaxError as error:
        print(type(error).__name__, error.lineno, SHOWS_MESSAGES and error.msg)
"""

UNUSUAL = r"""
with (a as b, c as (d, *e),): pass
with (a, b) as c, (d): pass
with (yield): pass
match = match(match)[match]; match[0]: int = 1
match -x, *y:¶ case {1: [a, *_], -2+3j: b.c, **r} | P(1, k=None) as z if z: pass¶ case (): pass
x = 0x_F + 0o7 + 0b1_0 + 00 + 1_0.e-1_0j + .5 + (1if x else 2)
x = u'a' "b" f'{x!r:>{w}} {{ {y = } {z:}' r'\n' '\x41\101\u00e9\N{BULLET}\q'; b'\777' Rb'\0'
x = f'''¶{a¶ + b} é {"é" + c:{d}}'''¶é = 1; ﬁ = é
async def f(a, /, b: int = 1, *c: *T, d, e=2, **f) -> g: await a ** -b; [x async for x in y]
lambda *, a=(b := 1): (yield); x[a:b, *c, ::]; x[*a]; x[y := 1]
f(*a, k=1, *b, **c); f(x for x in y)
try: pass¶except* A as a: pass¶else: pass¶finally: del (a), [b, c.d], e[0],;
if a:¶\tb¶  # comment¶¶elif c: d¶else:¶\t\¶ e
from ... import (a as b, c,); from .m.n import *; import a.b as c; global p, q
@a.b[c]¶@(d := e)¶class C(F, *g, h=i): (x): int; y.z: int = yield
for *a, b in *c, d: a is not b not in c < d; not -a ** ~b; a if b else c if d else e
""".replace("\\t", "\t")

MISTAKES = r"""
x = (1,¶2
x = [1, 2)
x = 1)
x = 'a¶y = 1
x = '''a¶b
x = [a¶ b]
x = 1 +
x = 1 2¶y = 'open
x = 012
x = 1a
x = 0b2
x = 1__0
x = a €
x = a \ b
x = a if b
x = {1: 2, 3}
x = {1: }
x = b'é'
x = b'a' 'b'
x = '\xz'
x = '\N{NO SUCH NAME}'
x = f'{a'
x = f'a}'
x = f'{}'
x = f'{a!x}'
x = f'{a b}'
x = f'{a:{b:{c}}}'
 x = 1
if x¶ pass
if x = 1: pass
if x:¶pass
if x:¶    a¶  b
if x:¶	a¶        b
def f: pass
def f(a=1, b): pass
def f(*): pass
def f(**a, b): pass
def f(*a=1): pass
def f(/, a): pass
class C¶ pass
try:¶ a¶b
try: a¶except A, B: b
try: a¶except A: b¶except* B: c
for 1 in x: pass
with a as f(): pass
f() = 1
None = 1
a + 1 += 1
a, b: int
del f()
(a.b := 1)
print 'a'
f(a=1, b)
f(**a, *b)
f(a.b=1)
f(x for x in y, 1)
[*a for a in b]
[a, b for a in c]
(*a)
from a import b,
match x¶ case 1: pass
match x:¶ case a as _: pass
match x:¶ case P(a=1, b): pass
"""


def both_describe(sources, shows_messages):
    program = f"SOURCES = {sources!r}\nSHOWS_MESSAGES = {shows_messages}\n{DESCRIBE}"
    outputs = run_on_tile(program, "--tile-memory", "4M"), run_on_cpython(program)
    return [list(zip(sources, output.splitlines(), strict=True)) for output in outputs]


def cases(text):
    return [line.replace("¶", "\n") + "\n" for line in text.strip("\n").split("\n")]


def test_unusual_syntax_gives_cpythons_trees():
    on_tile, on_cpython = both_describe(cases(UNUSUAL), shows_messages=True)
    assert on_tile == on_cpython
    assert all(tree.startswith("Module") for _, tree in on_tile)


def test_common_mistakes_get_cpythons_lines_and_messages():
    on_tile, on_cpython = both_describe(cases(MISTAKES), shows_messages=True)
    assert on_tile == on_cpython


def test_damaged_statements_are_accepted_or_refused_as_by_cpython():
    require_oracle()
    chooser, damaged = random.Random(0), []
    extras = [*"()[]{}:,=*.'\n \\;", "if ", "for ", "as ", "lambda ", "x", "1", ":="]
    for source in cases(UNUSUAL) * 40:
        words = re.findall(r"\w+|\W", source)
        words[chooser.randrange(len(words))] = chooser.choice(["", chooser.choice(extras)])
        damaged.append("".join(words))

    def verdicts(described):
        return [(source, text.startswith("Module")) for source, text in described]

    on_tile, on_cpython = both_describe(damaged, shows_messages=False)
    assert verdicts(on_tile) == verdicts(on_cpython)


def test_every_kind_of_node_has_cpythons_fields():
    require_oracle()
    names = [name for name in dir(sys.modules["_ast"]) if isinstance(getattr(ast, name, 0), type)]
    program = f"""
import _ast
for cls in [getattr(_ast, name) for name in {names}]:
    optional = [field for field in cls._fields if hasattr(cls, field)]
    print(cls, cls.__base__, cls._fields, cls._attributes, optional)
"""
    assert run_on_tile(program) == run_on_cpython(program)


def test_tiles_compile_the_syntax_programs_and_library_files_to_the_hosts_bytes():
    require_oracle()
    script = [sys.executable, ROOT / "scripts/compare_parsers.py", "--library", "8"]
    result = subprocess.run(
        [*script, ROOT / "tests/programs/syntax"], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.endswith(" 0 differ\n")
