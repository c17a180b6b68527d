"""A metadata pair: two blocks, the newer of which holds a log of a directory's entries.

    | revision | tag data | tag data | ... | CRC tag, CRC, padding | next commit ... | erased |

    tag, big-endian and XORed with the one before:  | invalid 1 | type 11 | id 10 | length 10 |

A commit counts only if its CRC is right. When the log is full, what is live is written to the
other block as one commit with the next revision. So a cut leaves the state before or after.
"""

from __future__ import annotations

from struct import pack, unpack, unpack_from

from _vm import crc32

from .errors import ENOSPC, damage, failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .devices import Medium

    Address = tuple[int, int]  # A pair's blocks, the lower first.
    Tag = tuple[int, int, bytes | None]  # Type, id and data. With no data, it deletes.
    # The name's key, the type of the name, the type and data of the struct, and the attributes.
    Entry = tuple[bytes, int, int, bytes, tuple[tuple[int, bytes], ...]]

FILE, DIRECTORY, SUPERBLOCK = 0x001, 0x002, 0x0FF
DIRECTORY_STRUCT, INLINE_STRUCT, SKIP_LIST_STRUCT = 0x200, 0x201, 0x202
MODIFIED = 0x301  # The attribute in which MicroPython keeps a time, in nanoseconds.
CREATE, DELETE, SOFT_TAIL, HARD_TAIL, GLOBAL_DELTA = 0x401, 0x4FF, 0x600, 0x601, 0x7FF
_CRC = 0x500

NO_ID = _DELETED = 0x3FF
LONGEST_DATA = 0x3FE
_ONES = 0xFFFFFFFF
# Room is always kept for the revision, a tail, a delta and a CRC, so a full disk can be emptied.
_OVERHEAD_BYTES = 40
_BLANK: Entry = (b"", 0, INLINE_STRUCT, b"", ())


def key_of(name: bytes) -> bytes:
    """Keys sort as littlefs keeps names: by their bytes, but a name after those it begins."""
    return name.replace(b"\xff", b"\xff\0") + b"\xff\xff"


def name_of(key: bytes) -> bytes:
    return key[:-2].replace(b"\xff\0", b"\xff")


def address_in(data: bytes) -> Address:
    if len(data) != 8:
        raise damage("a directory has no address")
    first, second = unpack("<II", data)
    return (first, second) if first < second else (second, first)


def pointer_to(address: Address | None) -> bytes:
    return pack("<II", *address or (_ONES, _ONES))


def tags_of(entry: Entry, id: int) -> list[Tag]:
    key, kind, layout, data, attributes = entry
    tags: list[Tag] = [(kind, id, b"littlefs" if kind == SUPERBLOCK else name_of(key))]
    return [*tags, (layout, id, data), *[(type, id, value) for type, value in attributes]]


def size_of(entry: Entry) -> int:
    """The bytes that an entry takes in a compacted block, at most."""
    size = 8 + (len(entry[0]) - 2 if entry[0] else 8) + len(entry[3])
    for _, value in entry[4]:
        size += 4 + len(value)
    return size


class Pair:
    """What a pair's log comes to. An entry's id is its position, and a superblock has no key."""

    def __init__(self, block: int, spare: int, revision: int) -> None:
        self.block, self.spare, self.revision = block, spare, revision
        self.address = (block, spare) if block < spare else (spare, block)
        self.entries: list[Entry] = []
        self.tail: Address | None = None  # The next of all the disk's pairs,
        self.continues = False  # and whether that is more of the same directory.
        self.delta = 0  # Its share of the global state.
        self.end = 0  # Where the next commit can go; 0 if that is not known to be erased.
        self.last_tag = _ONES

    def changed(self, tags: list[Tag]) -> Pair:
        made = Pair(self.block, self.spare, self.revision)
        made.entries, made.tail, made.continues = self.entries[:], self.tail, self.continues
        made.delta, made.end, made.last_tag = self.delta, self.end, self.last_tag
        for type, id, data in tags:
            made.apply(type, id, data)
        return made

    def apply(self, type: int, id: int, data: bytes | None) -> None:
        entries = self.entries
        if type == CREATE:
            entries.insert(id, _BLANK)
        elif type == DELETE:
            del entries[id : id + 1]
        elif type in (SOFT_TAIL, HARD_TAIL):
            tail = address_in(data or b"")
            self.tail = None if tail[1] == _ONES else tail
            self.continues = type == HARD_TAIL and self.tail is not None
        elif type == GLOBAL_DELTA:
            self.delta = int.from_bytes(data or b"", "little")
        elif type < 0x400 and id != NO_ID:
            if id >= len(entries):  # A compacted log has no CREATE tags.
                entries += [_BLANK] * (id + 1 - len(entries))
            key, kind, layout, content, attributes = entries[id]
            if type <= SUPERBLOCK:
                key, kind = b"" if type == SUPERBLOCK else key_of(data or b""), type
            elif type >= 0x300:
                attributes = tuple([each for each in attributes if each[0] != type])
                attributes += () if data is None else ((type, data),)
            elif type >= DIRECTORY_STRUCT:
                layout, content = type, data or b""
            entries[id] = key, kind, layout, content, attributes

    def tail_tag(self) -> Tag:
        return HARD_TAIL if self.continues else SOFT_TAIL, NO_ID, pointer_to(self.tail)

    def compact_size(self) -> int:
        return _OVERHEAD_BYTES + sum(map(size_of, self.entries))

    def append(self, medium: Medium, tags: list[Tag]) -> bool:
        """Add a commit to the log, if there is room."""
        if not self.end:
            return False
        commit = bytearray()
        last_tag = _encode(commit, tags, self.last_tag)
        if self.end + len(commit) + _OVERHEAD_BYTES > medium.block_size:
            return False
        self._seal(medium, self.end, commit, last_tag)
        return True

    def compact(self, medium: Medium) -> None:
        """Write all that is live to the spare block, which becomes the newer."""
        commit, last_tag = bytearray(pack("<I", self.revision + 1 & _ONES)), _ONES
        for id, entry in enumerate(self.entries):
            last_tag = _encode(commit, tags_of(entry, id), last_tag)
        if self.tail:
            last_tag = _encode(commit, [self.tail_tag()], last_tag)
        if self.delta:
            last_tag = _encode(commit, [delta_tag(self.delta)], last_tag)
        if len(commit) + 8 > medium.block_size or len(self.entries) >= NO_ID:
            raise failure(ENOSPC)
        self.block, self.spare, self.revision = self.spare, self.block, self.revision + 1 & _ONES
        medium.erase(self.block)
        self._seal(medium, 0, commit, last_tag)

    def _seal(self, medium: Medium, offset: int, commit: bytearray, last_tag: int) -> None:
        """End a commit with its CRC, and write it. Long padding takes further, empty commits."""
        end = offset + len(commit) + 8
        end += -end % medium.program_size
        # The CRC tag's lowest bit makes whatever follows the commit read as an invalid tag.
        following = medium.read(self.block, end, 1)[0] if end < medium.block_size else 0xFF
        checked = 0
        while left := end - offset - len(commit):
            length = left - 4 if left - 4 <= LONGEST_DATA else LONGEST_DATA - 8
            flip = int(following < 0x80 and length == left - 4)
            tag = (_CRC | flip) << 20 | NO_ID << 10 | length
            commit += pack(">I", tag ^ last_tag)
            commit += pack("<I", crc32(commit[checked:]) ^ _ONES) + b"\xff" * (length - 4)
            checked, last_tag = len(commit), tag ^ flip << 31
        medium.program(self.block, offset, commit)
        medium.sync()
        self.end, self.last_tag = end, last_tag


def delta_tag(delta: int) -> Tag:
    return GLOBAL_DELTA, NO_ID, delta.to_bytes(12, "little")


def _encode(commit: bytearray, tags: list[Tag], last_tag: int) -> int:
    for type, id, data in tags:
        tag = type << 20 | id << 10 | (_DELETED if data is None else len(data))
        commit += pack(">I", tag ^ last_tag)
        commit += data or b""
        last_tag = tag
    return last_tag


def read_pair(medium: Medium, address: Address) -> Pair:
    first, second = address
    if medium.read_word(first, 0) - medium.read_word(second, 0) & 0x80000000:
        first, second = second, first
    pair = _read_log(medium, first, second) or _read_log(medium, second, first)
    if pair is None:
        raise damage(f"neither of blocks {first} and {second} has a valid checksum")
    return pair


def _read_log(medium: Medium, block: int, spare: int) -> Pair | None:
    """The state after a block's last whole commit, if it has any."""
    log = medium.read(block, 0, medium.block_size)
    pair = Pair(block, spare, int.from_bytes(log[:4], "little"))
    tags: list[Tag] = []
    at, committed, last_tag = 4, 0, _ONES
    while at + 4 <= len(log):
        tag = unpack_from(">I", log, at)[0] ^ last_tag
        type, length = tag >> 20, tag & 0x3FF
        start, last_tag = at + 4, tag
        at = start if length == _DELETED else start + length
        if type > 0x7FF or at > len(log):
            break
        if type & 0x780 != _CRC:
            data = None if length == _DELETED else bytes(log[start:at])
            tags.append((type, tag >> 10 & 0x3FF, data))
            continue
        if log[start : start + 4] != pack("<I", crc32(log[committed:start]) ^ _ONES):
            break
        for type, id, data in tags:
            pair.apply(type, id, data)
        tags.clear()
        committed = at
        pair.last_tag = last_tag = tag ^ (tag >> 20 & 1) << 31
    is_erased = log.count(0xFF, committed) == len(log) - committed
    if is_erased and committed % medium.program_size == 0:
        pair.end = committed
    return pair if committed else None
