"""Sets of tiles that give their members in order, at a cost in proportion to how many they are."""

from collections.abc import Iterator
from typing import cast

from ipupyc.lower.subset import Ptr, Struct, size_of, trailing_zeros, u8, u64

from . import port


class TileSet(Struct):
    """A bit for each tile, and a summary with a bit for each word of those."""

    words: Ptr[u64]
    summary: Ptr[u64]
    summary_count: int
    count: int

    def open(self, limit: int) -> None:
        self.summary_count = limit // (64 * 64) + 1
        memory = port.allocate_zeros(65 * self.summary_count * size_of(u64))
        self.summary = cast(Ptr[u64], memory)
        self.words = self.summary + self.summary_count

    def close(self) -> None:
        port.free(cast(Ptr[u8], self.summary))

    def add(self, tile: int) -> None:
        self.count += int(~self.words[tile >> 6] >> (tile & 63) & 1)
        self.words[tile >> 6] |= u64(1) << (tile & 63)
        self.summary[tile >> 12] |= u64(1) << (tile >> 6 & 63)

    def drain(self) -> Iterator[int]:
        """Take each member out in turn. The loop's body may put that one back."""
        left, index = self.count, 0
        self.count = 0
        while left:
            summary, self.summary[index] = self.summary[index], u64(0)
            while summary:
                at = index << 6 | int(trailing_zeros(summary))
                word, self.words[at] = self.words[at], u64(0)
                summary &= summary - 1
                while word:
                    yield at << 6 | int(trailing_zeros(word))
                    word &= word - 1
                    left -= 1
            index += 1
