"""Fails the first allocation, then the second, and so on: each gives a clean MemoryError."""

import textwrap

import pytest
from tiles import run_on_cpython, run_on_tile

WORK = {
    "containers": """
        table = {str(n): [n, (n, n)] for n in range(6)}
        table.update(extra={1, 2, 3} | {4})
        return sorted(table, key=len), table.pop("3"), [*zip("ab", range(2))]
    """,
    "text": """
        words = "one twö three".title().split()
        return "-".join(words).encode().decode(), f"{words!r:>30}", "%5.2f %s" % (1.5, words)
    """,
    "numbers": """
        big = 7**60
        return divmod(big, 3**20), str(big), int(str(big)) >> 70, big / 3, complex(1, 2) ** 2
    """,
    "classes": """
        class Base:
            def __init__(self, *values, **named):
                self.a, self.b, self.c, self.d = values, named, 3, 4

        class Derived(Base):
            def __init__(self):
                super().__init__(1, key=2)

        return vars(Derived())
    """,
    "generators": """
        def inner(n):
            yield from range(n)
            return n

        def outer():
            yield (yield from inner(2))

        def deep(n):
            return [n] if n == 0 else deep(n - 1)

        return list(outer()), deep(30), sum(x for x in inner(3))
    """,
    "exceptions": """
        try:
            try:
                {}["missing"]
            except KeyError as error:
                raise ValueError("wrapped") from error
        except ValueError as error:
            return repr(error), repr(error.__cause__)
    """,
}

SWEEP = """
from _vm import fail_allocation

answers, failures, number = set(), 0, 0
while True:
    number += 1
    fail_allocation(number)
    try:
        answer = work()
    except MemoryError:
        fail_allocation(0)
        failures += 1
        continue
    never_failed = fail_allocation(0) > 0
    answers.add(repr(answer))
    if never_failed:
        break
assert failures > 3, failures
print(*answers, sep="\\n")
"""


@pytest.mark.parametrize("kind", WORK)
def test_each_allocation_can_fail(kind):
    function = "def work():" + textwrap.indent(textwrap.dedent(WORK[kind]), "    ")
    expected = run_on_cpython(function + "print(repr(work()))")
    assert run_on_tile(function + SWEEP, "--gc-stress") == expected
