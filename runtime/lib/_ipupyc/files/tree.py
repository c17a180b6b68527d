"""Paths, mounts and the working directory. Failures are Linux's, in the order that Linux checks.

With nothing mounted at the root, that is an empty directory which cannot be changed.
"""

from __future__ import annotations

from time import time_ns

import _disk

from . import directories
from .contents import Contents
from .devices import Medium, TileDisk
from .errors import (
    EBUSY,
    EEXIST,
    EINVAL,
    EISDIR,
    ENAMETOOLONG,
    ENOENT,
    ENOTDIR,
    ENOTEMPTY,
    EPERM,
    EROFS,
    EXDEV,
    failure,
)
from .metadata import DIRECTORY, MODIFIED, SKIP_LIST_STRUCT, address_in, name_of
from .volume import Volume

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .metadata import Address, Entry

    Parts = tuple[bytes, ...]

_NO_DISK = "This tile has no disk. `--disk` gives one to tile 0, and `os.mount` to any tile."


def encoded(path: Any) -> bytes:
    plain = path.__fspath__() if hasattr(type(path), "__fspath__") else path
    if isinstance(plain, str):
        plain = plain.encode("utf-8", "surrogateescape")
    if not isinstance(plain, bytes):
        raise TypeError(f"expected str, bytes or os.PathLike object, not {type(plain).__name__}")
    if 0 in plain:
        raise ValueError("embedded null byte")
    return plain


def decoded(name: bytes) -> str:
    return name.decode("utf-8", "surrogateescape")


class Place:
    """Where a path leads, whether or not anything is there. It is good until the next change."""

    volume: Any  # None if nothing is mounted.
    parent: Any  # The directory that holds it. None for the root of a disk.
    directory: Any = None  # Its own address, if it is a directory.
    entry: Entry | None = None
    contents: Contents | None = None  # If it is open.
    last_word = b""  # Of the path as it was written, which may end in "." or "..".
    has_slash = False

    def __init__(self, parts: Parts, volume: Volume | None, parent: Address | None) -> None:
        self.parts, self.volume, self.parent = parts, volume, parent
        if parent is None or volume is None:
            self.directory = volume and volume.root
            self.exists = self.is_directory = parent is None
            return
        self.name = name = parts[-1]
        if len(name) > volume.longest_name:
            raise failure(ENAMETOOLONG)
        self.entry = entry = directories.find(volume, parent, name)
        if entry and entry[1] == DIRECTORY:
            self.directory = address_in(entry[3])
        for contents in volume.open_files:
            if contents.name == name and contents.directory == parent:
                self.contents = contents
        self.exists, self.is_directory = bool(entry or self.contents), bool(self.directory)

    def require(self, directory: bool = False) -> Place:
        if not self.exists:
            raise failure(ENOENT, "" if self.volume else _NO_DISK)
        if (directory or self.has_slash) and not self.is_directory:
            raise failure(ENOTDIR)
        return self

    def prepare(self) -> None:
        """Come before a change here."""
        if self.volume is None:
            raise failure(EROFS, _NO_DISK)
        self.volume.prepare()

    def size(self) -> int:
        if self.contents:
            return self.contents.size
        if self.entry is None or self.is_directory:
            return 0
        _, _, layout, data, _ = self.entry
        return int.from_bytes(data[4:], "little") if layout == SKIP_LIST_STRUCT else len(data)

    def modified(self) -> int:
        if self.contents:
            return self.contents.modified
        return int.from_bytes(
            dict(self.entry[4] if self.entry else ()).get(MODIFIED, b""), "little"
        )

    def names(self) -> list[bytes]:
        """What a directory holds on its disk, with any files that are still being made."""
        if self.volume is None:
            return []
        names = [name_of(entry[0]) for entry in directories.entries(self.volume, self.directory)]
        for contents in self.volume.open_files:
            if contents.directory == self.directory and not contents.is_stored:
                names.append(contents.name)
        return names


class Tree:
    def __init__(self) -> None:
        self.mounts: dict[Parts, Volume] = {}
        self.working_directory: Parts = ()

    def locate(self, path: Any) -> Place:
        plain = encoded(path)
        if not plain:
            raise failure(ENOENT)
        words = [word for word in plain.split(b"/") if word]
        way = [Place((), self.mounts.get(()), None)]
        for word in words if plain[0] == ord("/") else [*self.working_directory, *words]:
            here = way[-1].require(directory=True)
            if word == b"..":
                del way[max(len(way) - 1, 1) :]
            elif word == b".":
                pass
            elif (parts := (*here.parts, word)) in self.mounts:
                way.append(Place(parts, self.mounts[parts], None))
            else:
                way.append(Place(parts, here.volume, here.directory or (0, 0)))
        place = way[-1]
        place.last_word, place.has_slash = words[-1] if words else b"", plain.endswith(b"/")
        return place

    def mount(self, volume: Volume, path: Any) -> None:
        """As in MicroPython, there need be no directory to mount on."""
        parts = self.locate(path).parts
        if parts in self.mounts:
            raise failure(EPERM, "A disk is mounted there already.")
        self.mounts[parts] = volume
        _disk.import_from_files()

    def unmount(self, parts: Parts) -> None:
        """Files that are still open are saved, and then cut off from the disk."""
        volume = self.mounts.pop(parts)
        if self.working_directory[: len(parts)] == parts:
            self.working_directory = ()
        try:
            for contents in volume.open_files:
                contents.commit()
        finally:
            while volume.open_files:
                volume.open_files.pop().abandon()

    def names(self, place: Place) -> list[bytes]:
        names = place.require(directory=True).names()
        for parts in self.mounts:
            if parts and parts[:-1] == place.parts and parts[-1] not in names:
                names.append(parts[-1])
        names.sort()
        return names

    def open(self, place: Place) -> Contents:
        """The contents of a file that exists or is to be made, for one more user."""
        contents = place.contents
        if contents is None:
            modified = place.modified() if place.exists else time_ns()
            contents = Contents(place.volume, place.parent, place.name, place.entry, modified)
            place.volume.open_files.append(contents)
        contents.users += 1
        return contents

    def make_directory(self, place: Place) -> None:
        if place.exists:
            raise failure(EEXIST)
        place.prepare()
        directories.make_directory(place.volume, place.parent, place.name, time_ns())

    def remove_file(self, place: Place) -> None:
        if place.require().is_directory:
            raise failure(EISDIR)
        place.prepare()
        if place.entry:
            directories.remove(place.volume, place.parent, place.name)
        if place.contents:
            place.contents.directory = None

    def remove_directory(self, place: Place) -> None:
        if place.last_word in (b".", b".."):
            raise failure(EINVAL if place.last_word == b"." else ENOTEMPTY)
        self._require_movable(place.require(directory=True))
        if place.names():
            raise failure(ENOTEMPTY)
        place.prepare()
        directories.remove(place.volume, place.parent, place.name)

    def _require_movable(self, place: Place) -> None:
        if not place.parts or place.parts in [at[: len(place.parts)] for at in self.mounts]:
            raise failure(EBUSY)

    def rename(self, source: Place, target: Place) -> None:
        for place in source, target:
            if place.parent is None or place.last_word in (b".", b".."):
                raise failure(EBUSY)
        if source.volume is not target.volume:
            raise failure(EXDEV)
        source.require(directory=target.has_slash)
        depth = min(len(source.parts), len(target.parts))
        if source.parts[:depth] == target.parts[:depth]:
            if source.parts == target.parts:
                return
            raise failure(EINVAL if depth == len(source.parts) else ENOTEMPTY)
        if target.exists and target.is_directory != source.is_directory:
            raise failure(EISDIR if target.is_directory else ENOTDIR)
        if target.is_directory and target.names():
            raise failure(ENOTEMPTY)
        self._require_movable(source)
        self._require_movable(target)
        source.prepare()
        if source.contents:
            source.contents.commit()  # Whoever replaces a file means to have its new contents.
        directories.rename(source.volume, source.parent, source.name, target.parent, target.name)
        if target.contents:
            target.contents.directory = None
        if source.contents:
            source.contents.directory, source.contents.name = target.parent, target.name
        if self.working_directory[: len(source.parts)] == source.parts:
            self.working_directory = target.parts + self.working_directory[len(source.parts) :]

    def set_time(self, place: Place, nanoseconds: int) -> None:
        place.require().prepare()
        if place.contents:
            place.contents.commit()
            place.contents.modified = nanoseconds
        if place.parent and (entry := directories.find(place.volume, place.parent, place.name)):
            times = directories.time_attributes(place.volume, nanoseconds)
            directories.store(place.volume, place.parent, (*entry[:4], times))


TREE = Tree()
if _disk.geometry()[1]:
    TREE.mounts[()] = Volume(Medium(TileDisk(), 1, 1))
    TREE.mounts[()].is_read_only = bool(_disk.geometry()[2])
