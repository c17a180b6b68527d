"""The blocks of a file that is too large for its directory entry.

They are linked backwards, so a new version shares every block before the first that differs.
Block n begins with a pointer to block n - 2**k for each 2**k that divides n. Block 0 has none.
"""

from __future__ import annotations

from struct import pack, unpack

from .errors import damage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .devices import Medium


def pointer_count(index: int) -> int:
    return (index & -index).bit_length()


def start_of(index: int, block_size: int) -> int:
    """The position in the file of a block's first byte of data."""
    return index and index * (block_size - 8) + 8 + 4 * (index - 1).bit_count()


def index_of(position: int, block_size: int) -> int:
    index = position // (block_size - 8)
    while start_of(index, block_size) > position:
        index -= 1
    return index


class SkipList:
    def __init__(self, medium: Medium, last_index: int, head: int) -> None:
        self._medium, self.last_index, self.head = medium, last_index, head
        # The way from the head to the block found last. The way to the next is mostly the same.
        self._way = [(last_index, head)]

    def block(self, index: int) -> int:
        way = self._way
        while way[-1][0] < index:
            way.pop()
        at, block = way[-1]
        while at > index:
            skip = min(pointer_count(at), (at - index).bit_length()) - 1
            at, block = at - (1 << skip), self._medium.read_word(block, 4 * skip)
            way.append((at, block))
        del way[1:-64]  # Reading backwards would make it as long as the file.
        return block

    def __iter__(self) -> Iterator[int]:
        """Every block, from the last."""
        block = self.head
        for _ in range(self.last_index):
            yield block
            block = self._medium.read_word(block, 0)
        yield block

    def read(self, position: int, size: int) -> bytearray:
        """So many bytes, or as many as the block that holds the first has left."""
        medium = self._medium
        index = index_of(position, medium.block_size)
        offset = 4 * pointer_count(index) + position - start_of(index, medium.block_size)
        return medium.read(self.block(index), offset, min(size, medium.block_size - offset))

    def up_to(self, last_index: int) -> SkipList:
        return SkipList(self._medium, last_index, self.block(last_index))

    def next_pointers(self) -> bytearray:
        """What the block after the last must begin with."""
        index, pointers = self.last_index + 1, bytearray()
        for skip in range(pointer_count(index)):
            pointers += pack("<I", self.block(index - (1 << skip)))
        return pointers


def stored_list(medium: Medium, struct: bytes) -> tuple[SkipList | None, int]:
    """The blocks and the size of the file that an entry's struct describes."""
    head, size = unpack("<II", struct) if len(struct) == 8 else (0, -1)
    if not 0 <= size <= medium.block_size * medium.block_count:
        raise damage("a file is larger than the disk")
    return SkipList(medium, index_of(size - 1, medium.block_size), head) if size else None, size
