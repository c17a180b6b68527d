"""Values on their way to the host, and back."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from ipupyc.lower.subset import Ptr, local, u8

from ..array.buffers import Buffer
from ..array.packing import pack
from ..array.unpacking import unpack
from ..vm.values import Value
from .scratch import free
from .window import Item, desk, tell


def tell_value(request: int, number: int, value: Value) -> None:
    buffer = local(Buffer)
    try:
        pack(value, buffer)
        tell(request, number, 0, buffer.data, buffer.length)
    finally:
        free(buffer.data)


@contextmanager
def items_of_answer() -> Iterator[Item]:
    """The first item of the latest answer. They all last, whatever else is asked meanwhile."""
    first = desk().items
    try:
        yield first
    finally:
        free(cast(Ptr[u8], first))


def value_of(item: Item) -> Value:
    return unpack(item.data, item.size_bytes)


def value_of_answer() -> Value:
    with items_of_answer() as item:
        return value_of(item)
