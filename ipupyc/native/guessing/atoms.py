"""A guess is a set of atoms, each a kind of value."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple


class Atom(NamedTuple):
    """
    | Kind                              | `detail`                  | `extra`                     |
    |-----------------------------------|---------------------------|-----------------------------|
    | int, str                          | The value, if it is known |                             |
    | word                              |                           |                             |
    | array                             | The elements' code        |                             |
    | grid: an `arrays.Array`           | The elements' code        | The number of dimensions    |
    | range                             | The step, if known        | The length, if known        |
    | list, set, dict                   | Where it was made         |                             |
    | tuple                             | Where it was made         | The length, if it is fixed  |
    | bag, mapping: any other container | Where it was made         |                             |
    | view: of a dict                   | Where it was made         | keys, values or items       |
    | walk: `zip` and such, of sequences| Where it was made         | Its `walk_plan`             |
    | iterator                          | What it walks             |                             |
    | function, class, instance         | The routine               |                             |
    | method                            | What it calls             | The receiver                |
    | property, static, wrapped         | The function inside       |                             |
    | module, builtin                   | The dotted name           |                             |
    | cell                              | Its routine               | Its register                |
    """

    kind: str
    detail: Any = None
    extra: Any = None


Guess = frozenset[Atom]
Place = Hashable  # Somewhere in the abstract heap.

_MOST_ATOMS = 24


def only(kind: str, detail: object = None, extra: object = None) -> Guess:
    return frozenset([Atom(kind, detail, extra)])


NOTHING: Guess = frozenset()  # No value has been seen to get here.
UNKNOWN = only("unknown")
ANYTHING = only("unknown", "too many")
UNBOUND = only("unbound")
NONE = only("none")
BOOL = only("bool")
INT = only("int")
WORD = only("word")  # An int that has been masked to 64 bits.
BIG = only("big")  # An int beyond that.
FLOAT = only("float")
SINGLE = only("single")  # A float32, where arithmetic is allowed to stay in that.
NUMBER = INT | FLOAT
STR = only("str")
BYTES = only("bytes")

SEQUENCES = frozenset(["list", "tuple", "array", "bytes", "str"])
NUMERIC = frozenset(["bool", "int", "word", "float", "single"])


def shaped(code: str | None, rank: int) -> Guess:
    """A typed array with so many dimensions."""
    return only("array", code) if rank == 1 else only("grid", code, rank)


def join(*guesses: Guess) -> Guess:
    return joined(guesses)


def joined(guesses: Iterable[Guess]) -> Guess:
    whole = NOTHING.union(*guesses)
    if len(whole) < 2:
        return whole
    if len(whole) > _MOST_ATOMS or ANYTHING <= whole:
        return ANYTHING
    for kind in "int", "str", "range":
        if len(alike := [atom for atom in whole if atom.kind == kind]) > 1:
            whole = whole.difference(alike).union(_generalised(alike))
    return whole


def _generalised(alike: list[Atom]) -> Iterable[Atom]:
    if alike[0].kind != "range":
        return map(in_general, alike)
    steps = {atom.detail for atom in alike}
    return only("range", steps.pop() if len(steps) == 1 else None)


def in_general(atom: Atom) -> Atom:
    """Without its value."""
    if atom.kind == "int" and atom.detail is not None and not -(2**63) <= atom.detail < 2**63:
        return Atom("word" if 0 <= atom.detail < 2**64 else "big")
    return Atom(atom.kind) if atom.kind in ("int", "str") else atom


def kinds(guess: Guess) -> set[str]:
    return {in_general(atom).kind for atom in guess} - {"unbound"}


def sole(guess: Guess, ignoring: tuple[str, ...] = ("unbound",)) -> Atom | None:
    atoms = [atom for atom in guess if atom.kind not in ignoring]
    return atoms[0] if len(atoms) == 1 else None


def known_int(guess: Guess) -> int | None:
    atom = sole(guess)
    return atom.detail if atom is not None and atom.kind == "int" else None


def number_kind(guess: Guess) -> str | None:
    """How to hold a value that is used as a number: int, word, float, single or mixed.

    A None that stands in until the numbers come is passed over, as using it would be an error.
    """
    found = kinds(guess) - {"none"}
    if not found <= NUMERIC | {"unknown"}:
        return None
    is_whole, is_real = bool(found & {"bool", "int", "word"}), bool(found & {"float", "single"})
    if "unknown" in found or is_whole == is_real:
        return "mixed"
    return next((kind for kind in ("single", "float", "word") if kind in found), "int")


def variable_kind(guess: Guess) -> str:
    """How to hold a value, whatever is done with it: as `number_kind` says, or bool, or boxed."""
    found = kinds(guess)
    if found == {"bool"}:
        return "bool"
    is_number = bool(found) and found <= NUMERIC - {"bool"}
    return (number_kind(guess) or "boxed") if is_number else "boxed"
