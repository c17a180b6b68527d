"""Puts an image in the memory of tiles for tile 0 to mount, and saves it from there."""

from __future__ import annotations

import ctypes
import signal
import sys
import threading
from array import array
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from ipupyc.host.array import TileArray
from ipupyc.host.capacity import check_capacity
from ipupyc.host.disks import images
from ipupyc.host.disks.images import DiskError, Image
from ipupyc.host.disks.storage import ImageFile
from ipupyc.targets import KIB, Target, format_size

_STRIPE_BYTES = 4 * KIB
# The parts of its memory that a tile may give up, if it also runs the program.
_OWN_SHARE, _HOLDER_SHARE = 1 / 4, 1 / 2
_LEAST_TILE_BYTES = 128 * KIB
_BLOCKS_IN_MEMORY = 16  # That tile 0 must have room for.


class Placement(NamedTuple):
    first_tile: int
    tile_count: int
    bytes_each: int


def place(size_bytes: int, target: Target, has_tensors: bool = False) -> Placement | None:
    """In tile 0; else on the chips' idle tiles, which costs the program nothing; else on all.

    Tiles that hold tensors are left alone, since their memory is planned already.
    """
    stripes = -(-size_bytes // _STRIPE_BYTES)
    idle = Target(target.name, target.num_ipus).num_tiles - target.num_tiles
    enough = -(-stripes // max(target.tile_memory // _STRIPE_BYTES, 1))
    for first, count, share in (
        (0, 1, 0 if has_tensors else _OWN_SHARE),
        (target.num_tiles, min(idle, enough), 1),
        (1, min(target.num_tiles - 1, stripes), 0 if has_tensors else _HOLDER_SHARE),
    ):
        if count and (each := -(-stripes // count) * _STRIPE_BYTES) <= share * target.tile_memory:
            return Placement(first, count, each)
    return None


class Disk:
    """An image in the tiles of an array that has not yet run. With no path, it is never saved."""

    def __init__(
        self, path: str | None, tiles: TileArray, target: Target, has_tensors: bool = False
    ) -> None:
        with ExitStack() as held:
            self._file = None if path is None else held.enter_context(ImageFile(path))
            content = self._file.read() if self._file else None
            is_new = content is None
            if content is None:
                content = images.blank(images.DEFAULT_BYTES, images.DEFAULT_BLOCK_BYTES)
            self._image = image = images.checked(content, path or "the disk")
            self.placement = placement = _placed(image, target, has_tensors)
            if self._file and is_new:
                self._file.save(content)
                print(f"{path}: made an empty disk of {format_size(len(content))}", file=sys.stderr)
            if placement.first_tile < target.num_tiles:
                holders, first = tiles, placement.first_tile
                sizes = array("q", [0] * first + [placement.bytes_each] * placement.tile_count)
                sizes.extend([0] * (tiles.tile_count - len(sizes)))
                tiles.prepare(sizes.buffer_info()[0], ())
            else:
                holders, first = TileArray(_like(target, placement.tile_count), threads=1), 0
                held.callback(holders.close)
            self._holders, self._first = holders, holders.base + first * holders.stride
            for stripe, memory in self._stripes():
                memory[:] = stripe
            is_read_only = self._file is not None and not self._file.is_writable
            geometry = image.block_bytes, image.block_count, is_read_only
            layout = _STRIPE_BYTES, self._first, holders.stride, placement.tile_count
            tiles.give_disk(*geometry, *layout)
            self._held, self._is_saved = held.pop_all(), True

    def __str__(self) -> str:
        name = self._file.name if self._file else "temporary"
        return f"{name}, {format_size(self._image.size_bytes)}"

    def _stripes(self) -> Iterator[tuple[memoryview, memoryview]]:
        """Each stripe of the host's copy, and of the tiles'."""
        content = memoryview(self._image.content)[: self._image.size_bytes]
        _, count, bytes_each = self.placement
        for holder in range(count):
            address = self._first + holder * self._holders.stride
            memory = memoryview((ctypes.c_char * bytes_each).from_address(address)).cast("B")
            starts = range(holder * _STRIPE_BYTES, len(content), count * _STRIPE_BYTES)
            for row, start in enumerate(starts):
                stripe = content[start : start + _STRIPE_BYTES]
                yield stripe, memory[row * _STRIPE_BYTES :][: len(stripe)]

    def save(self) -> None:
        """Between runs, however the last one ended: a disk is sound after any of its writes."""
        if self._file is None:
            return
        with _deaf_to_ctrl_c():
            for stripe, memory in self._stripes():
                if stripe.tobytes() != memory.tobytes():
                    stripe[:], self._is_saved = memory, False
            if not self._is_saved:
                self._file.save(self._image.content)
                self._is_saved = True

    def close(self) -> None:
        """Save, before the tiles are closed."""
        with self._held:
            self.save()


def _like(target: Target, tile_count: int) -> Target:
    return Target(target.name, num_tiles=tile_count, tile_memory=target.tile_memory)


def _placed(image: Image, target: Target, has_tensors: bool) -> Placement:
    memory = format_size(target.tile_memory)
    if image.block_count > images.MOST_BLOCKS:
        raise DiskError(f"{image.name}: a tile can mount at most {images.MOST_BLOCKS:,} blocks")
    if _BLOCKS_IN_MEMORY * image.block_bytes > target.tile_memory:
        raise DiskError(
            f"{image.name}: blocks of {format_size(image.block_bytes)} are too large for a tile of "
            f"{memory}; use a larger --tile-memory"
        )
    if (placement := place(image.size_bytes, target, has_tensors)) is None:
        advice = (
            "leave some idle with --tiles" if has_tensors else "use more --ipus or --tile-memory"
        )
        raise DiskError(
            f"{image.name}: a disk of {format_size(image.size_bytes)} does not fit beside a "
            f"program on {target.num_tiles:,} tiles of {memory}; {advice}"
        )
    if target.tile_memory < _LEAST_TILE_BYTES:
        least = format_size(_LEAST_TILE_BYTES)
        raise DiskError(f"files need a --tile-memory of {least} or more, not {memory}")
    check_capacity(target, 2 * image.size_bytes)
    return placement


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """A second Ctrl-C, meant for the run, must not cost the disk its changes."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
