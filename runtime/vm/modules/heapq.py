"""The hot functions of `heapq`. Items end up where CPython's would, as programs print heaps."""

from __future__ import annotations

from ipupyc.lower.subset import inline, unlikely

from ..image.natives import BuiltinModule, function
from ..objects.list import List
from ..protocols.comparing import Relation, holds
from ..values import Value

heapq = BuiltinModule("_heapq")


@inline
def _is_less(heap: List, first: int, second: int) -> bool:
    length = heap.length
    is_less = holds(heap.items[first], heap.items[second], Relation.LESS)
    if unlikely(heap.length != length):
        raise RuntimeError("list changed size during iteration")
    return is_less


@inline
def _swap(heap: List, first: int, second: int) -> None:
    heap.items[first], heap.items[second] = heap.items[second], heap.items[first]


def _raise_item(heap: List, index: int, top: int) -> None:
    while index > top and _is_less(heap, index, parent := (index - 1) // 2):
        _swap(heap, index, parent)
        index = parent


def _lower_item(heap: List, top: int) -> None:
    """Most items belong near the bottom, so go all the way there and then back up a little."""
    index = top
    while (child := 2 * index + 1) < heap.length:
        if child + 1 < heap.length:
            child += not _is_less(heap, child, child + 1)
        _swap(heap, index, child)
        index = child
    _raise_item(heap, index, top)


@function(heapq)
def heappush(heap: List, item: Value, /) -> None:
    heap.append(item)
    _raise_item(heap, heap.length - 1, 0)


@function(heapq)
def heappop(heap: List, /) -> Value:
    if heap.length == 0:
        raise IndexError("index out of range")
    last = heap.pop()
    heap.release_spare()
    return heapreplace(heap, last) if heap.length else last


@function(heapq)
def heapreplace(heap: List, item: Value, /) -> Value:
    if heap.length == 0:
        raise IndexError("index out of range")
    least, heap.items[0] = heap.items[0], item
    _lower_item(heap, 0)
    return least


@function(heapq)
def heappushpop(heap: List, item: Value, /) -> Value:
    if heap.length and holds(heap.items[0], item, Relation.LESS):
        return heapreplace(heap, item)
    return item


@function(heapq)
def heapify(heap: List, /) -> None:
    for index in range(heap.length // 2 - 1, -1, -1):
        _lower_item(heap, index)
