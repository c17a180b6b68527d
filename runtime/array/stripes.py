"""Where the disk that the host has given to tile 0 lies, and the moves to and from it.

Stripe s is on holder s % holder_count. Like tensors, stripes are outside their holder's arena, so
a holder need run nothing to serve them, and they outlast any interpreter.
"""

from __future__ import annotations

from ipupyc.lower.subset import Ptr, Struct, u8

from ..vm.port import copy_bytes


class Stripes(Struct):
    """The host writes the first seven fields."""

    block_bytes: int
    block_count: int  # 0 if there is no disk.
    is_read_only: int
    stripe_bytes: int
    first_holder: Ptr[u8]
    holder_stride: int
    holder_count: int

    # The move that tile 0 is waiting for.
    position: int
    buffer: Ptr[u8]
    size_bytes: int
    is_store: bool

    def make_move(self) -> None:
        """For the exchange between two supersteps, unless tile 0 holds the disk itself."""
        while self.size_bytes:
            stripe, offset = self.position // self.stripe_bytes, self.position % self.stripe_bytes
            count = min(self.size_bytes, self.stripe_bytes - offset)
            holder = self.first_holder + stripe % self.holder_count * self.holder_stride
            place = holder + (stripe // self.holder_count * self.stripe_bytes + offset)
            if self.is_store:
                copy_bytes(place, self.buffer, count)
            else:
                copy_bytes(self.buffer, place, count)
            self.position += count
            self.buffer += count
            self.size_bytes -= count
