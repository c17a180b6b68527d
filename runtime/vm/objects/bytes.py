"""How bytes objects are stored."""

from __future__ import annotations

from ipupyc.lower.subset import Ptr, Tail, i32, u8, u32

from ..image.types import builtin_type
from ..memory.heap import checked_size, new
from ..port import copy_bytes
from ..values import Object
from .str import hash_padded


@builtin_type("bytes", subclassable=True)
class Bytes(Object):
    """An immutable sequence of bytes."""

    length: i32
    known_hash: u32
    data: Tail[u8]

    def hash(self) -> u32:
        if not self.known_hash:
            self.known_hash = hash_padded(self.data, self.length)
        return self.known_hash


def new_blank_bytes(length: int) -> Bytes:
    """Zeros, for the caller to overwrite before Python can see them."""
    made = new(Bytes, checked_size(length, 1))
    made.length = length
    return made


def bytes_from(data: Ptr[u8], length: int) -> Bytes:
    made = new_blank_bytes(length)
    copy_bytes(made.data, data, length)
    return made
