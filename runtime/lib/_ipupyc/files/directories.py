"""Directories: runs of pairs whose entries are in order of key.

So that a search need not read a large directory from its start, `volume.marks` remembers, in order,
some (directory, key, pair): that key and all greater ones are in that pair or after it.
"""

from __future__ import annotations

from bisect import bisect_left

from .metadata import (
    CREATE,
    DELETE,
    DIRECTORY,
    DIRECTORY_STRUCT,
    MODIFIED,
    NO_ID,
    SOFT_TAIL,
    address_in,
    key_of,
    pointer_to,
    tags_of,
)
from .volume import UNSETTLED, moving

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .metadata import Address, Entry, Pair, Tag
    from .volume import Volume

_MOST_MARKS = 128
_LAST_KEY = b"\xff\xff\xff"


def _search(volume: Volume, directory: Address, key: bytes) -> tuple[Pair, int, Entry | None]:
    """Where a key is or would be put, and its entry."""
    marks = volume.marks
    at = bisect_left(marks, (directory, key + b"\0"))
    start = marks[at - 1][2] if at and marks[at - 1][0] == directory else directory
    pair = volume.fetch(start)
    if pair.continues:
        for pair in volume.pairs(start):
            if not pair.continues or (pair.entries and pair.entries[-1][0] >= key):
                break
    if pair.address != start and pair.entries:
        if len(marks) == _MOST_MARKS:
            del marks[::2]
        mark = directory, pair.entries[0][0], pair.address
        if mark not in marks[(at := bisect_left(marks, mark)) : at + 1]:
            marks.insert(at, mark)
    id = bisect_left(pair.entries, (key,))
    is_found = id < len(pair.entries) and pair.entries[id][0] == key
    return pair, id, pair.entries[id] if is_found and id != volume.moved_id(pair) else None


def find(volume: Volume, directory: Address, name: bytes) -> Entry | None:
    return _search(volume, directory, key_of(name))[2]


def entries(volume: Volume, directory: Address) -> Iterator[Entry]:
    """Nothing may change the disk meanwhile."""
    for pair in volume.pairs(directory):
        moved = volume.moved_id(pair)
        for id, entry in enumerate(pair.entries):
            if entry[0] and id != moved:
                yield entry
        if not pair.continues:
            break


def time_attributes(volume: Volume, nanoseconds: int) -> tuple[tuple[int, bytes], ...]:
    return ((MODIFIED, nanoseconds.to_bytes(8, "little")),) if volume.keeps_times else ()


def _creation(entry: Entry, id: int) -> list[Tag]:
    return [(CREATE, id, b""), *tags_of(entry, id)]


def store(volume: Volume, directory: Address, entry: Entry) -> None:
    """Add an entry, or give the one of its name its struct and attributes."""
    pair, id, old = _search(volume, directory, entry[0])
    volume.commit(pair.address, tags_of(entry, id)[1:] if old else _creation(entry, id))


def make_directory(volume: Volume, parent: Address, name: bytes, nanoseconds: int) -> None:
    """Its pair joins the list after the parent's last, and then gets its name."""
    key = key_of(name)
    last = _search(volume, parent, _LAST_KEY)[0]
    made = volume.new_pair()
    made.tail = last.tail
    made.compact(volume.medium)
    pointer = pointer_to(made.address)
    entry = key, DIRECTORY, DIRECTORY_STRUCT, pointer, time_attributes(volume, nanoseconds)
    link: list[Tag] = [(SOFT_TAIL, NO_ID, pointer)]
    pair, id, _ = _search(volume, parent, key)
    if pair.address == last.address:
        volume.commit(pair.address, _creation(entry, id) + link)
    else:
        volume.commit(last.address, link, UNSETTLED)
        volume.commit(pair.address, _creation(entry, id), UNSETTLED)


def _unsettling(entry: Entry | None) -> int:
    """The change to the global state when an entry, if any, is deleted."""
    return UNSETTLED if entry and entry[1] == DIRECTORY else 0


def remove(volume: Volume, directory: Address, name: bytes) -> None:
    """Remove a file or an empty directory that exists."""
    key = key_of(name)
    pair, id, entry = _search(volume, directory, key)
    volume.delete(pair.address, id, _unsettling(entry), _earlier(volume, directory, pair))
    if entry and entry[1] == DIRECTORY:
        volume.unlink_directory(address_in(entry[3]), UNSETTLED, directory)


def _earlier(volume: Volume, directory: Address, pair: Pair) -> Address:
    """A pair of the directory that comes before this one, unless this is its first."""
    at = bisect_left(volume.marks, (directory, pair.entries[0][0]))
    while at and volume.marks[at - 1][0] == directory:
        at -= 1
        if volume.marks[at][2] != pair.address:
            return volume.marks[at][2]
    return directory


def rename(volume: Volume, directory: Address, name: bytes, to: Address, new_name: bytes) -> None:
    """Move an entry that exists, over any file or empty directory that has the new name."""
    source, old_id, entry = _search(volume, directory, key_of(name))
    target, id, replaced = _search(volume, to, key_of(new_name))
    assert entry is not None
    tags: list[Tag] = [(DELETE, id, b"")] if replaced else []
    tags += _creation((key_of(new_name), *entry[1:]), id)
    if source.address == target.address:
        old_id += not replaced and id <= old_id
        volume.commit(target.address, [*tags, (DELETE, old_id, b"")], _unsettling(replaced))
    else:
        move = moving(source.address, old_id)
        volume.commit(target.address, tags, move | _unsettling(replaced))
        volume.delete(source.address, old_id, move, _earlier(volume, directory, source))
    if replaced and replaced[1] == DIRECTORY:
        volume.unlink_directory(address_in(replaced[3]), UNSETTLED, to)
