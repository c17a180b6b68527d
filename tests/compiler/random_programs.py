"""Random programs that mix control flow with every way of reading and rebinding four variables.

These find the mistakes that a register compiler is prone to: a variable overwritten before its old
value is read, a cleanup missed or run twice, and a check for an unbound local left out.
"""

import random
import re

PRELUDE = '''
import sys

def kind(error):
    return "NameError" if isinstance(error, NameError) else type(error).__name__

def note(*values, **named):
    """Record a call. Now and then, fail."""
    log.append(f"{values} {named} {kind(sys.exception())}")
    if len(log) % 23 == 22:
        raise KeyError
    return len(log) % 4

def fuel():
    log.append("fuel")
    return len(log) < 150 and len(log) % 3

class Thing:
    field = 1
    def __init__(self, swallows=0): self.swallows = swallows
    def __enter__(self): return note("enter")
    def __exit__(self, *details): return note("exit", kind(details[1])) and self.swallows
    def __getitem__(self, key): return note("get", key)
    def __setitem__(self, key, value): note("set", key, value)
    def __iter__(self): return iter((1, 0))
    def method(self, *values, **named): return note(*values, **named)

def run(function):
    global log, thing
    log, thing = [], Thing()
    try:
        log.append(function())
    except Exception as error:
        log.append(kind(error))
    print(function.__name__, log)
'''

# In a template, N is a variable, E an expression, T a target, B a block and L a loop's block.
LEAVES = ["N", "N", "N", "N", "0", "1", "2", "300", "thing.field"]
EXPRESSIONS = [
    *("(E + E)", "(E - E)", "(E & E)", "(-E)", "(not E)", "(N := E)", "(N := E)"),
    *("(E and E)", "(E or E or E)", "(E if E else E)"),
    *("(E < E)", "(E == E)", "(E < E != E >= E)", "(E in [E, E])", "(E is None)"),
    *("note(E, E)", "note(N, N, N, N, E)", "note(E, *[E, *thing], j=E, **{'k': E})"),
    *("thing.method(E)", "thing.method(E, k=E)", "thing[E]", "thing[E:E]"),
    *("note((N, N), {E: E, **{1: E}})", "note(f'{N}-{N!r:>{N & 1}}')", "(lambda N=E: E)()"),
    "note([E for N in (E, E) if E])",
    "note({E: E for N in thing for N, N in [(E, 1)]})",
    "note(*(E for N in thing))",
    "note([f() for f in [lambda: E for N in thing]])",
]
TARGETS = ["N", "N", "N", "N", "thing.field", "thing[N]"]
STATEMENTS = [
    *("T = E", "T = E", "T = E", "T = T = E", "T += E", "note(N, N)", "note(E)"),
    *("T, T = E, E", "T, T, T = N, N, E", "T, T = thing", "(T, T), T = thing, N"),
]
ENDINGS = ["del N", "return E", "raise", "raise ValueError", "assert E, E"]
COMPOUNDS = [
    "if E:\nB",
    "if E:\nB\nelse:\nB",
    "while fuel() and E:\nL",
    "for T in thing:\nL\nelse:\nB",
    "try:\nB\nfinally:\nB",
    "try:\nB\nexcept KeyError as error:\nB\nexcept:\nB",
    "try:\nB\nexcept NameError:\nB\nelse:\nB\nfinally:\nB",
    "with Thing(E) as T, Thing():\nB",
    "match E, N:\n case (0 | 1 as N, _) if E:\nB\n case (a, 1) | [2, a]:\nB\n case *_, int(N):\nB",
]


def expand(template, choose, depth, in_loop=False):
    def part(match):
        if match[0] == "N":
            return choose("abcd")
        if match[0] == "T":
            return expand(choose(TARGETS), choose, 0)
        if match[0] == "E":
            rest = min(depth, 3) - choose([0, 1, 2])
            return expand(choose(EXPRESSIONS if rest > 0 else LEAVES), choose, rest - 1)
        return block(choose, depth - 1, in_loop or match[0] == "L")

    return re.sub(r"\b[NETBL]\b", part, template)


def block(choose, depth, in_loop):
    jumps = ["break", "continue"] if in_loop else []
    kinds = [STATEMENTS] * 5 + [ENDINGS + jumps * 2] + [COMPOUNDS] * (4 if depth > 0 else 0)
    lines = []
    for _ in range(choose([1, 2, 3])):
        template = choose(choose(kinds))
        lines += expand(template, choose, depth if "\n" in template else 2, in_loop).split("\n")
    return "\n".join("  " + line for line in lines)


def program(seed, count):
    """A program that runs `count` random functions, and prints what each one did."""
    choose = random.Random(seed).choice
    functions = []
    while len(functions) < count:
        body = expand("a, b, c, d = 1, 2, 3, 0\ntry:\nB\nexcept Exception:\n  pass", choose, 4)
        body += "\n" + expand("if True:\nB\nreturn a, b, c, d", choose, 3)
        source = f"@run\ndef case_{len(functions)}():\n " + body.replace("\n", "\n ")
        try:
            compile(source, "", "exec")
        except SyntaxError:  # a `:=` where a comprehension forbids it
            continue
        functions.append(source)
    return PRELUDE + "\n".join(functions) + "\n"
