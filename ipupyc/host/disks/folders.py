"""Packs a folder of the host into an image, and unpacks an image into one."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from littlefs import LittleFSError

from ipupyc.host.disks import images
from ipupyc.host.disks.images import MODIFIED, NAME_ENCODING, DiskError, Image, Item, shown
from ipupyc.host.disks.storage import ImageFile, read_image
from ipupyc.targets import format_size
from ipupyc.toolchain.files import write_atomically


def pack(
    folder: str, disk: str, size_bytes: int | None, block_bytes: int, warn: Callable[[str], None]
) -> None:
    """With no size, the disk has at least as much room again as its files take."""
    with ImageFile(disk) as file:
        if not file.is_writable:
            raise DiskError(f"{disk}: cannot be written, or its folder does not exist")
        if old := file.read():
            try:
                images.checked(old, disk)
            except DiskError as error:
                raise DiskError(f"{error}; remove it, or choose another name") from None
        items = list(_items_in(folder, os.path.realpath(disk), warn))
        needed = sum(_bytes_taken(item, block_bytes) for item in items) + 2 * block_bytes
        largest = min(images.MOST_BYTES, images.MOST_BLOCKS * block_bytes)
        roomy = max(images.DEFAULT_BYTES, 16 * block_bytes, 1 << (2 * needed - 1).bit_length())
        size_bytes = min(roomy, largest) if size_bytes is None else size_bytes
        too_small = DiskError(
            f"{folder}: needs about {format_size(needed)}, and does not fit in a disk of "
            f"{format_size(size_bytes)}"
        )
        if sum(item.size_bytes for item in items) > size_bytes:
            raise too_small
        image = Image(images.blank(size_bytes, block_bytes), disk, may_change=True)
        for item in items:
            source = Path(folder, os.fsdecode(item.path))
            try:
                _add(image, item, source)
            except LittleFSError as error:
                if error.code == LittleFSError.Error.LFS_ERR_NOSPC:
                    raise too_small from None
                raise DiskError(f"{source}: cannot be put on a disk: {error.name}") from None
        file.save(image.content)


def _bytes_taken(item: Item, block_bytes: int) -> int:
    entry = 2 * (32 + len(os.path.basename(item.path)))  # A block of entries is kept half free.
    if item.is_directory:
        return 2 * (entry + block_bytes)
    if item.size_bytes <= min(block_bytes // 8, 512):
        return 2 * (entry + 2 * item.size_bytes)
    return 2 * entry + -(-item.size_bytes // (block_bytes - 8)) * block_bytes


def _items_in(folder: str, image_path: str, warn: Callable[[str], None]) -> Iterator[Item]:
    """A link is followed only to a file in the folder, since the user hands over no others."""
    root, waiting = Path(folder).resolve(), [""]
    while waiting:
        directory = waiting.pop()
        with os.scandir(os.path.join(folder, directory) if directory else folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            path, real = os.path.join(directory, entry.name), os.path.realpath(entry.path)
            if entry.is_dir(follow_symlinks=False):
                waiting.append(path)
                yield Item(os.fsencode(path), True, 0)
            elif not os.path.isfile(real) or not Path(real).is_relative_to(root):
                kind = "a link to no file in the folder" if entry.is_symlink() else "not a file"
                warn(f"{shown(os.fsencode(entry.path))}: warning: left out, as it is {kind}")
            elif real != image_path:
                yield Item(os.fsencode(path), False, entry.stat().st_size)


def _add(image: Image, item: Item, source: Path) -> None:
    name = item.path.decode(NAME_ENCODING)
    if item.is_directory:
        image.driver.mkdir(name)
    else:
        image.write(item.path, source.read_bytes())
    image.driver.setattr(name, MODIFIED, max(source.stat().st_mtime_ns, 0).to_bytes(8, "little"))


def unpack(disk: str, folder: str) -> None:
    """Files of the same names are replaced. Any other obstacle is found before one is written."""
    image = read_image(disk)
    targets = {item: Path(folder, os.fsdecode(item.path)) for item in image.items()}
    for item, target in targets.items():
        name = shown(os.fsencode(target))
        if target.is_symlink():
            raise DiskError(f"{name}: is a link, which could lead out of {folder}")
        if target.exists() and target.is_dir() != item.is_directory:
            kinds = ("a folder", "a file") if target.is_dir() else ("a file", "a folder")
            raise DiskError(f"{name}: is {kinds[0]}, where the image has {kinds[1]}")
        if target.exists() and target.samefile(disk):
            raise DiskError(f"{name}: is the image, which has a file of that name")
    contents = {item: image.read(item) for item in targets if not item.is_directory}
    os.makedirs(folder, exist_ok=True)
    for item, target in targets.items():
        if item.is_directory:
            target.mkdir(exist_ok=True)
            continue
        write_atomically(target, contents[item])
        if (time := image.modified(item)) is not None:
            os.utime(target, ns=(time, time))
