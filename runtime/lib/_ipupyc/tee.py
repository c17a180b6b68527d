"""`itertools.tee`."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _tee:
    """Reads a chain of links, `[item, next link]`. The last is empty until someone gets there."""

    __module__ = "itertools"
    __slots__ = "_source", "_link"

    def __init__(self, source: Any, link: list[Any]) -> None:
        self._source, self._link = source, link

    def __iter__(self) -> _tee:
        return self

    def __next__(self) -> Any:
        link = self._link
        if not link:
            item = next(self._source)
            if link:
                raise RuntimeError("cannot re-enter the tee iterator")
            link += item, []
        item, self._link = link
        return item

    def __copy__(self) -> _tee:
        return _tee(self._source, self._link)


def tee(iterable: Any, n: int = 2, /) -> tuple[Any, ...]:
    """Several iterators that each give all the items of one."""
    if n < 0:
        raise ValueError("n must be >= 0")
    if not range(n):
        return ()
    first = iter(iterable)
    if not hasattr(first, "__copy__"):
        first = _tee(first, [])
    return first, *[first.__copy__() for _ in range(n - 1)]
