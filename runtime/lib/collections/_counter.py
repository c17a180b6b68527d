"""`Counter`."""

from __future__ import annotations

import sys
from _collections import _count_elements
from itertools import chain, repeat, starmap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _is_mapping(source: object) -> bool:
    # Nothing but a dict or a proxy of one can be a Mapping before that class has been imported.
    mapping = getattr(sys.modules.get("_collections_abc"), "Mapping", type(type.__dict__))
    return isinstance(source, (dict, mapping))


def _is_within(small: Any, large: Any) -> bool:
    for key in chain(small, large):
        if not small[key] <= large[key]:
            return False
    return True


def _positive(pairs: Any) -> Counter:
    made = Counter()
    for key, count in pairs:
        if count > 0:
            made[key] = count
    return made


def _combining(merge: Any, lone: Any) -> Any:
    """An operator. Its functions give a count from both sides', or from the right's alone."""

    def operator(self: Counter, other: Any) -> Any:
        if not isinstance(other, Counter):
            return NotImplemented
        pairs = [(key, merge(count, other[key])) for key, count in self.items()]
        return _positive(pairs + [(key, lone(n)) for key, n in other.items() if key not in self])

    return operator


def _changing(merge: Any, walks_self: bool = False) -> Any:
    def operator(self: Counter, other: Any) -> Counter:
        for key, _ in (self if walks_self else other).items():
            self[key] = merge(self[key], other[key])
        for key in [key for key, count in self.items() if not count > 0]:
            del self[key]
        return self

    return operator


class Counter(dict):  # type: ignore[type-arg]
    """A dict of how often each element occurs. A missing element counts as zero."""

    def __init__(self, iterable: Any = None, /, **counts: Any) -> None:
        super().__init__()
        self.update(iterable, **counts)

    def __missing__(self, key: object) -> int:
        return 0

    def __delitem__(self, key: object) -> None:
        dict.pop(self, key, None)

    def __repr__(self) -> str:
        try:
            counts = dict(self.most_common())
        except TypeError:
            counts = dict(self)
        return f"{self.__class__.__name__}({counts or ''})"

    def __reduce__(self) -> tuple[Any, ...]:
        return self.__class__, (dict(self),)

    @classmethod
    def fromkeys(cls, iterable: Any, v: Any = None) -> Any:
        raise NotImplementedError(
            "Counter.fromkeys() is undefined.  Use Counter(iterable) instead."
        )

    def copy(self) -> Counter:
        return self.__class__(self)

    def total(self) -> Any:
        return sum(self.values())

    def elements(self) -> Any:
        return chain.from_iterable(starmap(repeat, self.items()))

    def most_common(self, n: int | None = None) -> list[tuple[Any, Any]]:
        # Only keys are sorted, as a pair for each would take several times the memory.
        keys = sorted(self, key=super().__getitem__, reverse=True)
        return [(key, dict.__getitem__(self, key)) for key in keys[: n and max(n, 0)]]

    def update(self, iterable: Any = None, /, **counts: Any) -> None:
        if iterable is None:
            pass
        elif not _is_mapping(iterable):
            _count_elements(self, iterable)
        elif self:
            for key, count in iterable.items():
                self[key] = count + self.get(key, 0)
        else:
            super().update(iterable)
        if counts:
            self.update(counts)

    def subtract(self, iterable: Any = None, /, **counts: Any) -> None:
        if _is_mapping(iterable):
            pairs = iterable.items()
        else:
            pairs = () if iterable is None else zip(iterable, repeat(1))
        for key, count in chain(pairs, counts.items()):
            self[key] = self.get(key, 0) - count

    def __eq__(self, other: object) -> Any:
        if not isinstance(other, Counter):
            return NotImplemented
        return all(self[key] == other[key] for key in chain(self, other))

    def __ne__(self, other: object) -> Any:
        return not self == other if isinstance(other, Counter) else NotImplemented

    def __le__(self, other: object) -> Any:
        return _is_within(self, other) if isinstance(other, Counter) else NotImplemented

    def __ge__(self, other: object) -> Any:
        return _is_within(other, self) if isinstance(other, Counter) else NotImplemented

    def __lt__(self, other: object) -> Any:
        return self <= other and self != other if isinstance(other, Counter) else NotImplemented

    def __gt__(self, other: object) -> Any:
        return self >= other and self != other if isinstance(other, Counter) else NotImplemented

    def __pos__(self) -> Counter:
        return _positive(self.items())

    def __neg__(self) -> Counter:
        return _positive([(key, 0 - count) for key, count in self.items()])

    __add__ = _combining(lambda own, other: own + other, lambda other: other)
    __sub__ = _combining(lambda own, other: own - other, lambda other: 0 - other)
    __or__ = _combining(max, lambda other: other)
    __and__ = _combining(lambda own, other: min(other, own), lambda other: 0)
    __iadd__ = _changing(lambda own, other: own + other)
    __isub__ = _changing(lambda own, other: own - other)
    __ior__ = _changing(max)
    __iand__ = _changing(min, walks_self=True)
