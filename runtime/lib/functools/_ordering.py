"""`cmp_to_key` and `total_ordering`."""

from __future__ import annotations

from _functools import partial

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class KeyWrapper:
    __module__ = "functools"
    __slots__ = "_compare", "obj"

    def __init__(self, compare: Any, obj: Any) -> None:
        self._compare, self.obj = compare, obj

    def __lt__(self, other: Any) -> Any:
        return self._compare(self.obj, other.obj) < 0

    def __le__(self, other: Any) -> Any:
        return self._compare(self.obj, other.obj) <= 0

    def __eq__(self, other: Any) -> Any:
        return self._compare(self.obj, other.obj) == 0

    def __gt__(self, other: Any) -> Any:
        return self._compare(self.obj, other.obj) > 0

    def __ge__(self, other: Any) -> Any:
        return self._compare(self.obj, other.obj) >= 0


def cmp_to_key(mycmp: Any) -> Any:
    """A sort key from a function that compares two items and gives a negative, zero or positive."""
    return partial(KeyWrapper, mycmp)


def _derived(known: str, wanted: str) -> Any:
    is_opposite = known[2] != wanted[2]
    allows_equal = wanted[3] == "e"
    # The known answer, turned round if need be, is right for all but equal operands.
    is_exact = ((known[3] == "e") != is_opposite) == allows_equal

    def comparison(self: Any, other: Any) -> Any:
        answer = getattr(type(self), known)(self, other)
        if answer is NotImplemented:
            return answer
        answer = not answer if is_opposite else answer
        if is_exact:
            return answer
        return answer or self == other if allows_equal else answer and self != other

    comparison.__name__ = wanted
    return comparison


def total_ordering(cls: Any) -> Any:
    """Give a class that has `__eq__` and one ordering method the other three."""
    names = "__lt__", "__le__", "__gt__", "__ge__"
    known = [name for name in names if getattr(cls, name, None) is not getattr(object, name, None)]
    if not known:
        raise ValueError("must define at least one ordering operation: < > <= >=")
    for name in names:
        if name not in known:
            setattr(cls, name, _derived(known[0], name))
    return cls
