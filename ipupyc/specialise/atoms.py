"""What the analysis knows of a machine value: a set of *atoms*, one of which it is.

An atom is a number, a `range` of numbers, or an `Address`. Numbers are unsigned. Sets only grow,
and one that grows too large is made coarser, so that every analysis ends.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from functools import lru_cache, reduce
from math import gcd
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from .regions import Region


class Address(NamedTuple):
    """An offset in a region or, given a stride, that and any number of strides more."""

    region: Region
    offset: int = 0
    stride: int = 0


Atom = int | range | Address
Atoms = frozenset[Atom]
Known = Any  # Atoms, or a tuple of what is known of each member of an aggregate.

ANY_NUMBER = range(1 << 64)
SMALL_INT = range(0xFFFE << 48, 1 << 64)  # As runtime/vm/values.py boxes them.
DOUBLE = range(1 << 49, 0xFFFE << 48)
_ADDRESSES = range(1, 1 << 32)

NOTHING: Atoms = frozenset()
ANYTHING: Atoms = frozenset([ANY_NUMBER])
ZERO: Atoms = frozenset([0])
ONE: Atoms = frozenset([1])
EITHER = ZERO | ONE

_MOST_NUMBERS = 4
_MOST_OFFSETS = 8
_CACHED = 1 << 16


def only(atom: Atom) -> Atoms:
    return frozenset([atom])


def merge(old: Known, new: Known) -> Known:
    """What is known of a value that is one or the other."""
    if old is new or not new:
        return old
    if not old:
        return new
    if type(old) is tuple:
        return tuple(map(merge, old, new))
    return old if new <= old else _bounded(old | new)


def merge_all(sets: Iterable[Known]) -> Known:
    return reduce(merge, sets, NOTHING)


def coarsened(atom: Atom) -> Atom:
    """An atom with all forgotten but what a type test can see."""
    if isinstance(atom, Address) or atom == 0:
        return atom
    span = _span(atom)
    fitting = (kind for kind in (SMALL_INT, DOUBLE) if span[0] in kind and span[-1] in kind)
    return next(fitting, ANY_NUMBER)


@lru_cache(_CACHED)
def _bounded(atoms: Atoms) -> Atoms:
    numbers = {atom for atom in atoms if not isinstance(atom, Address)}
    if len(numbers) > _MOST_NUMBERS:
        numbers = set(map(coarsened, numbers))  # type: ignore[arg-type]
    if ANY_NUMBER in numbers:
        return ANYTHING
    spans = [atom for atom in numbers if isinstance(atom, range)]
    kept: set[Atom] = {n for n in numbers if not any(_lies_within(n, span) for span in spans)}
    by_region: dict[Region, list[Address]] = {}
    for atom in atoms:
        if isinstance(atom, Address):
            by_region.setdefault(atom.region, []).append(atom)
    for region, addresses in by_region.items():
        addresses = [a for a in addresses if not any(_steps_over(b, a) for b in addresses)]
        if len(addresses) > _MOST_OFFSETS and region.is_an_array:
            first = min(each.offset for each in addresses)
            stride = gcd(*(gcd(each.offset - first, each.stride) for each in addresses))
            addresses = [region.anywhere(first, stride)]
        kept.update(addresses)
    return frozenset(kept)


def _lies_within(atom: int | range, span: range) -> bool:
    return atom != span and _span(atom)[0] in span and _span(atom)[-1] in span


def _steps_over(wide: Address, other: Address) -> bool:
    if not wide.stride or wide == other or other.offset < wide.offset:
        return False
    return gcd(other.offset - wide.offset, other.stride) % wide.stride == 0


def _span(atom: Atom) -> range:
    if isinstance(atom, int):
        return range(atom, atom + 1)
    return atom if isinstance(atom, range) else _ADDRESSES


def signed(number: int, bits: int) -> int:
    return number - (1 << bits) if number >> bits - 1 else number


# Arithmetic

_UNSIGNED: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": operator.lshift,
    "lshr": operator.rshift,
}
_ORDERS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}


@lru_cache(_CACHED)
def calculate(how: str, bits: int, lefts: Atoms, rights: Atoms) -> Atoms:
    """What an LLVM instruction on two integers may give."""
    return _bounded(frozenset(_calculate(how, bits, a, b) for a in lefts for b in rights))


def _calculate(how: str, bits: int, left: Atom, right: Atom) -> Atom:
    limit = 1 << bits
    if isinstance(left, int) and isinstance(right, int):
        if how in _UNSIGNED:
            return _UNSIGNED[how](left, right) % limit
        if how == "ashr":
            return (signed(left, bits) >> right) % limit
        if right and max(left, right) < limit // 2:
            return left // right if how.endswith("div") else left % right
    first, second = _span(left), _span(right)
    if how == "and":
        highest = min(first[-1], second[-1], limit - 1)
        return range(_sure_ones(first) & _sure_ones(second), highest + 1) if highest else 0
    if how == "or" and bits == 64 and max(first[0], second[0]) in SMALL_INT:
        return SMALL_INT
    if how == "sub" and isinstance(right, int) and bits == 64 and first != ANY_NUMBER:
        lowest, highest = (first[0] - right) % limit, (first[-1] - right) % limit
        return range(lowest, highest + 1) if lowest <= highest else ANY_NUMBER
    return ANY_NUMBER


def _sure_ones(span: range) -> int:
    varying = (span[0] ^ span[-1]).bit_length()
    return span[0] >> varying << varying


@lru_cache(_CACHED)
def compare(how: str, bits: int, lefts: Atoms, rights: Atoms) -> Atoms:
    """What `icmp` may give."""
    outcomes = {_compare(how, bits, left, right) for left in lefts for right in rights}
    return EITHER if None in outcomes else frozenset(int(bool(each)) for each in outcomes)


def _compare(how: str, bits: int, left: Atom, right: Atom) -> bool | None:
    if how in ("eq", "ne"):
        are_equal = _are_equal(left, right)
        return None if are_equal is None else are_equal == (how == "eq")
    holds = _ORDERS[how[1:]]
    if how[0] == "s" and isinstance(left, int) and isinstance(right, int):
        return bool(holds(signed(left, bits), signed(right, bits)))
    first, second = _span(left), _span(right)
    if how[0] == "s" and max(first[-1], second[-1]) >> bits - 1:
        return None
    extremes = holds(first[0], second[-1]), holds(first[-1], second[0])
    return extremes[0] if extremes[0] == extremes[1] else None


def _are_equal(left: Atom, right: Atom) -> bool | None:
    if isinstance(left, Address) and isinstance(right, Address):
        if left.region.identity is not right.region.identity:
            return False
        if left.stride or right.stride:
            return None
        if left.offset != right.offset:
            return False
        return True if left.region.is_one_object else None
    first, second = _span(left), _span(right)
    if first[-1] < second[0] or second[-1] < first[0]:
        return False
    return True if isinstance(left, int) and isinstance(right, int) else None


@lru_cache(_CACHED)
def convert(how: str, from_bits: int, to_bits: int, atoms: Atoms) -> Atoms:
    """What a conversion between integers and pointers may give."""
    return _bounded(frozenset(_convert(how, from_bits, to_bits, atom) for atom in atoms))


def _convert(how: str, from_bits: int, to_bits: int, atom: Atom) -> Atom:
    if isinstance(atom, Address):
        return atom if how == "inttoptr" or to_bits == 64 else ANY_NUMBER
    if how == "inttoptr" and from_bits == 64 and _span(atom)[0] >= DOUBLE.start:
        return 0  # The VM may cast a number to a reference, but then never follows it.
    if isinstance(atom, int):
        return (signed(atom, from_bits) if how == "sext" else atom) % (1 << to_bits)
    return atom if atom[-1] < 1 << min(from_bits, to_bits) - 1 else ANY_NUMBER
