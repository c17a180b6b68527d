"""Calls every public method of the built-in types with assorted arguments, right and wrong."""

import random

import pytest
from tiles import require_oracle, run_on_cpython, run_on_tile

PRELUDE = """
import collections, types

class Index:
    def __index__(self): return 2
    def __repr__(self): return "Index"

def counter():
    yield 1

def show(value):
    if hasattr(value, "__next__"):
        return show(list(value))
    if isinstance(value, (set, frozenset)):
        return sorted(map(repr, value))
    return type(value).__name__ if " at 0x" in repr(value) else ascii(value)

def attempt(make, name, arguments):
    subject = make()
    try:
        outcome = show(getattr(subject, name)(*arguments)), show(subject)
    except Exception:
        outcome = "refused"
    print(name, outcome)
"""
ARGUMENTS = """
    None 0 1 -1 True 2.5 10**20 '' 'a' 'ab' b'a' [] [1,2] (1,2) {'a':1} {1} slice(1,None) Index()
    int ValueError len range(3) [(1,2)]
""".split()
SUBJECTS = """
    5 -10**20 2.5 1+2j 'ab€ca' b'abca' bytearray(b'abca') [3,1,2] (3,1,2) {'a':1,1:2} {1,2}
    frozenset({1,2}) range(1,9,2) slice(1,5,2) {'a':1}.items() counter() property(len)
    property.__new__(property) OSError(2,'x') ImportError.__new__(ImportError)
    types.MappingProxyType({'a':1}) collections.deque([1,2,3],4) collections.OrderedDict(a=1,b=2)
""".split()


@pytest.mark.parametrize("subject", SUBJECTS)
def test_methods_answer_or_refuse_as_on_cpython(subject):
    require_oracle()
    namespace = {}
    exec(PRELUDE, namespace)
    names = [name for name in dir(type(eval(subject, namespace))) if not name.startswith("_")]
    chance = random.Random(subject)
    calls = [
        f"attempt(make, {name!r}, [{', '.join(chance.choices(ARGUMENTS, k=count))}])"
        for name in names
        for count in (0, 1, 1, 1, 1, 2, 2, 2, 3)
    ]
    source = "\n".join([PRELUDE, f"make = lambda: {subject}", *calls])
    assert run_on_tile(source) == run_on_cpython(source)
