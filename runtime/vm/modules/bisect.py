"""The `bisect` module."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import i64

from ..image.natives import BuiltinModule, function
from ..objects.containers.list_methods import insert
from ..objects.dict import Dict
from ..objects.int import make_int, wide_index_of
from ..objects.list import List
from ..objects.singletons import NONE
from ..objects.str import text
from ..protocols.calling import call, call_method
from ..protocols.comparing import Relation, holds
from ..protocols.items import get_item
from ..protocols.truth import length_of
from ..values import Value, is_exactly

bisect = BuiltinModule("bisect")


def _rank(item: Value, key: Value | None) -> Value:
    return item if key is None or key is NONE else call(key, item)


def _search(
    sequence: Value, wanted: Value, low: i64, stop: Value | None, key: Value | None, is_right: bool
) -> i64:
    high = -1 if stop is None or stop is NONE else wide_index_of(stop)
    if low < 0:
        raise ValueError("lo must be non-negative")
    high = length_of(sequence) if high == -1 else high
    if low < high and isinstance(sequence, Dict) and sequence.type.is_builtin:
        raise TypeError(f"{sequence.type.name} is not a sequence")
    while low < high:
        middle = low + (high - low) // 2
        if is_exactly(sequence, List) and middle < cast(List, sequence).length:
            rank = _rank(cast(List, sequence).items[middle], key)
        else:
            rank = _rank(get_item(sequence, make_int(middle)), key)
        first, second = (wanted, rank) if is_right else (rank, wanted)
        if holds(first, second, Relation.LESS) == is_right:
            high = middle
        else:
            low = middle + 1
    return low


def _declare(is_right: bool, *suffixes: str) -> None:
    @function(bisect, *(f"bisect{suffix}" for suffix in suffixes))
    def find_place(
        a: Value, x: Value, lo: i64 = 0, hi: Value | None = None, *, key: Value | None = None
    ) -> i64:
        return _search(a, x, lo, hi, key, is_right)

    @function(bisect, *(f"insort{suffix}" for suffix in suffixes))
    def put_in_place(
        a: Value, x: Value, lo: i64 = 0, hi: Value | None = None, *, key: Value | None = None
    ) -> None:
        index = _search(a, _rank(x, key), lo, hi, key, is_right)
        if is_exactly(a, List):
            insert(cast(List, a), int(min(index, cast(List, a).length)), x)
        else:
            call_method(a, text("insert"), make_int(index), x)


_declare(False, "_left")
_declare(True, "_right", "")
