"""The builtins that boil a container down to one value: len, sum, min, max, any and all."""

from __future__ import annotations

from ipupyc.lower.subset import likely

from ...image.natives import function
from ...modules.builtins import builtins
from ...protocols.calling import call
from ...protocols.comparing import Relation, holds
from ...protocols.operators import ADD, operate
from ...protocols.truth import is_true, length_of
from ...values import Value, make_float, small_int
from ..builtin import Rest
from ..bytes import Bytes
from ..elements import ByteArray
from ..int import make_int
from ..singletons import FALSE, NONE, TRUE
from ..str import Str
from .sequences import items_of


@function(builtins, "len")
def builtin_len(container: Value, /) -> int:
    return length_of(container)


@function(builtins, "sum")
def builtin_sum(iterable: Value, /, start: Value | None = None) -> Value:
    total = small_int(0) if start is None else start
    if isinstance(total, Str):
        raise TypeError("sum() can't sum strings [use ''.join(seq) instead]")
    if isinstance(total, Bytes) or isinstance(total, ByteArray):
        kind = "bytes" if isinstance(total, Bytes) else "bytearray"
        raise TypeError(f"sum() can't sum {kind} [use b''.join(seq) instead]")
    for item in items_of(iterable):
        if likely(total.is_small and item.is_small):
            total = make_int(total.small + item.small)
        elif total.is_double and item.is_double:
            total = make_float(total.double + item.double)
        elif total.is_small and (item is TRUE or item is FALSE):
            total = make_int(total.small + (item is TRUE))
        else:
            total = operate(ADD, total, item)
    return total


def _extreme(
    name: bytes, better: Relation, arguments: Rest, key: Value | None, default: Value | None
) -> Value:
    """The first candidate than which no other is better."""
    if arguments.length == 0:
        raise TypeError(f"{name!s} expected at least 1 argument, got 0")
    key = None if key is NONE else key
    best: Value | None = None
    best_rank = NONE
    if arguments.length > 1:
        if default is not None:
            raise TypeError(
                f"Cannot specify a default for {name!s}() with multiple positional arguments"
            )
        for item in arguments:
            rank = item if key is None else call(key, item)
            if best is None or holds(rank, best_rank, better):
                best, best_rank = item, rank
    else:
        for item in items_of(arguments.items[0]):
            rank = item if key is None else call(key, item)
            if best is None or holds(rank, best_rank, better):
                best, best_rank = item, rank
    if best is not None:
        return best
    if default is None:
        raise ValueError(f"{name!s}() arg is an empty sequence")
    return default


@function(builtins, "min")
def builtin_min(
    arguments: Rest, /, *, key: Value | None = None, default: Value | None = None
) -> Value:
    return _extreme(b"min", Relation.LESS, arguments, key, default)


@function(builtins, "max")
def builtin_max(
    arguments: Rest, /, *, key: Value | None = None, default: Value | None = None
) -> Value:
    return _extreme(b"max", Relation.GREATER, arguments, key, default)


def _has_item_that(iterable: Value, truth: bool) -> bool:
    for item in items_of(iterable):
        if is_true(item) == truth:
            return True
    return False


@function(builtins, "any")
def builtin_any(iterable: Value, /) -> bool:
    return _has_item_that(iterable, True)


@function(builtins, "all")
def builtin_all(iterable: Value, /) -> bool:
    return not _has_item_that(iterable, False)
