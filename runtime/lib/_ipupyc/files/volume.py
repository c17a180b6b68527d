"""A disk's metadata pairs as a whole: the superblock, commits, free blocks and recovery.

Tails thread every pair into one list, from blocks 0 and 1. A block is free if nothing on that list
refers to it. A change that takes two commits says so in the global state, the XOR of all deltas:

    | pair with a moved entry's old copy 64 | unsettled 1 | DELETE or 0 11 | its id 10 | 0 10 |

"Unsettled" means that the list may hold a directory that has no name. Pairs are never moved, so a
directory is known by the address of its first. A `Pair` is a snapshot: a commit makes a new one.
"""

from __future__ import annotations

from struct import pack, unpack

from .errors import EINVAL, ENODEV, ENOSPC, EROFS, damage, failure
from .metadata import (
    DELETE,
    DIRECTORY_STRUCT,
    INLINE_STRUCT,
    LONGEST_DATA,
    NO_ID,
    SKIP_LIST_STRUCT,
    SOFT_TAIL,
    SUPERBLOCK,
    Pair,
    address_in,
    delta_tag,
    pointer_to,
    read_pair,
    size_of,
)
from .skip_lists import stored_list

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .contents import Contents
    from .devices import Medium
    from .metadata import Address, Tag
    from .skip_lists import SkipList

UNSETTLED = 1 << 31
_FIRST_PAIR = 0, 1
_VERSION, _NEWEST_VERSION = 0x20000, 0x20001  # What 2.1 adds is optional, and is not written here.
_MOST_ENTRIES = 64  # In one pair, so that any pair is small in memory.
_CACHE_BYTES = 24_000


def format_medium(medium: Medium) -> None:
    limits = 255, 2**31 - 1, LONGEST_DATA  # Of a name, a file and an attribute.
    fields = pack("<6I", _VERSION, medium.block_size, medium.block_count, *limits)
    pair = Pair(1, 0, medium.read_word(1, 0))
    pair.entries.append((b"", SUPERBLOCK, INLINE_STRUCT, fields, ()))
    pair.compact(medium)
    pair.compact(medium)  # Nothing of an older disk may remain to fall back on.


def moving(address: Address, id: int) -> int:
    """The global state which says that an entry has been copied elsewhere."""
    return address[1] << 64 | address[0] << 32 | DELETE << 20 | id << 10


def _overlap(one: Address, other: Address) -> bool:
    """Other implementations replace one block of a pair when it wears."""
    return one[0] in other or one[1] in other


def _weight(pair: Pair) -> int:
    """Roughly the bytes of memory that a pair takes."""
    return 200 + 200 * len(pair.entries) + (pair.end or pair.compact_size()) // 2


class Volume:
    def __init__(self, medium: Medium, keeps_times: bool = True) -> None:
        self.medium, self.keeps_times, self.is_read_only = medium, keeps_times, False
        self.open_files: list[Contents] = []  # Their blocks are in use, though on no list.
        self._claimed: list[int] = []  # Likewise: blocks of pairs that are about to be linked.
        self.survey()

    def survey(self) -> None:
        """Forget all that is known of the disk, and read its superblock and global state."""
        self._cache: dict[Address, Pair] = {}  # The most recently used is last.
        self._used, self._next_block = bytearray(), self.medium.block_count
        self.marks: list[tuple[Address, bytes, Address]] = []  # See `directories`.
        if b"littlefs" not in [self.medium.read(block, 8, 8) for block in _FIRST_PAIR]:
            raise OSError(ENODEV, "The device holds no littlefs 2 disk of its block size")
        self.state, superblock = 0, b""
        for pair in self.pairs():
            self.state ^= pair.delta & ~0x3FF
            if pair.entries and pair.entries[0][1] == SUPERBLOCK:
                self.root, superblock = pair.address, pair.entries[0][3]
        self._accept(superblock)
        self._is_in_doubt = False

    def _accept(self, superblock: bytes) -> None:
        if len(superblock) < 24:
            raise damage("it has no superblock")
        version, size, count, longest_name, largest_file, _ = unpack("<6I", superblock[:24])
        medium = self.medium
        if not _VERSION <= version <= _NEWEST_VERSION:
            raise OSError(EINVAL, f"Cannot mount littlefs {version >> 16}.{version & 0xFFFF}")
        if size != medium.block_size or not 2 <= count <= medium.block_count:
            found = f"{medium.block_count} of {medium.block_size}"
            raise OSError(EINVAL, f"The disk has {count} blocks of {size}, and its device {found}")
        medium.block_count = count
        self.longest_name: int = min(longest_name or 255, size - 68)
        self.largest_file: int = largest_file or 2**31 - 1

    # Reading

    def fetch(self, address: Address) -> Pair:
        pair = self._cache.pop(address, None)
        if pair is None:
            return self._remember(read_pair(self.medium, address))
        self._cache[address] = pair
        return pair

    def _remember(self, pair: Pair) -> Pair:
        cache = self._cache
        cache[pair.address] = pair
        weight = sum(map(_weight, cache.values()))
        while weight > _CACHE_BYTES and len(cache) > 3:
            weight -= _weight(cache.pop(next(iter(cache))))
        return pair

    def pairs(self, address: Address = _FIRST_PAIR) -> Iterator[Pair]:
        """The list of pairs, from one of them to its end."""
        for _ in range(self.medium.block_count // 2):
            pair = self.fetch(address)
            yield pair
            if pair.tail is None:
                return
            address = pair.tail
        raise damage("its directories form a loop")

    def moved_id(self, pair: Pair) -> int:
        """Which entry of a pair is the old copy that an unfinished move left, if any."""
        state = self.state
        if state >> 20 & 0x7FF and _overlap(pair.address, (state >> 32 & 0xFFFFFFFF, state >> 64)):
            return state >> 10 & 0x3FF
        return NO_ID

    # Free blocks

    def allocate(self) -> int:
        """Blocks are handed out in order. Those freed meanwhile are found on the next round."""
        for is_fresh in False, True:
            if is_fresh:
                self._used, self._next_block = self._blocks_in_use(), 0
            used = self._used
            for block in range(self._next_block, self.medium.block_count):
                if not used[block >> 3] >> (block & 7) & 1:
                    self._next_block = block + 1
                    return block
            self._next_block = self.medium.block_count
        raise failure(ENOSPC)

    def free_count(self) -> int:
        return self.medium.block_count - sum(map(int.bit_count, self._blocks_in_use()))

    def _blocks_in_use(self) -> bytearray:
        medium = self.medium
        used = bytearray(medium.block_count + 7 >> 3)

        def mark(block: int) -> bool:
            medium.check(block)
            before = used[block >> 3]
            used[block >> 3] = before | 1 << (block & 7)
            return used[block >> 3] != before

        def mark_list(blocks: SkipList | None) -> None:
            for block in blocks or ():
                if not mark(block):  # Versions of a file share their beginning.
                    break

        for pair in self.pairs():
            blocks = [*pair.address]
            for _, _, layout, data, _ in pair.entries:
                if layout == SKIP_LIST_STRUCT:
                    mark_list(stored_list(medium, data)[0])
                elif layout == DIRECTORY_STRUCT:
                    blocks += address_in(data)
            for block in blocks:
                mark(block)
        for contents in self.open_files:
            mark_list(contents.base)
            mark_list(contents.done)
        for block in self._claimed:
            mark(block)
        return used

    # Changing

    def prepare(self) -> None:
        """Come before each change. It finishes any that a cut or an error left half made."""
        if self.is_read_only:
            raise failure(EROFS)
        self._claimed.clear()
        if self._is_in_doubt:
            self.survey()
        if self.state:
            self._recover()

    def new_pair(self) -> Pair:
        """An empty pair, which is not on the disk until it is compacted."""
        for _ in range(2):
            self._claimed.append(self.allocate())
        first, second = self._claimed[-2:]
        pair = Pair(first, second, self.medium.read_word(first, 0))
        self._cache.pop(pair.address, None)
        return pair

    def commit(self, address: Address, tags: list[Tag], change: int = 0, adopted: int = 0) -> None:
        """Apply tags to a pair, and XOR the global state with a change, all at once.

        `adopted` is the delta of pairs that this commit takes off the list.
        """
        old = self.fetch(address)
        if change ^ adopted:
            tags = [*tags, delta_tag(old.delta ^ change ^ adopted)]
        pair = old.changed(tags)
        try:
            is_crowded = len(pair.entries) > max(len(old.entries), _MOST_ENTRIES)
            if is_crowded or not pair.append(self.medium, tags):
                self._split(pair)
                if pair.compact_size() > max(self.medium.block_size, old.compact_size()):
                    raise failure(ENOSPC)
                pair.compact(self.medium)
            self._cache.pop(address, None)
            self._remember(pair)
            self.state ^= change
        except BaseException:
            self._cache.clear()
            self._is_in_doubt = True
            raise

    def _split(self, pair: Pair) -> None:
        """Move entries to new pairs until half of the block is free, or the disk is full."""
        entries, half = pair.entries, self.medium.block_size // 2
        while len(entries) > 1 and (len(entries) > _MOST_ENTRIES or pair.compact_size() > half):
            kept = len(entries) // 2
            while kept < len(entries) - 1 and sum(map(size_of, entries[kept:])) > half:
                kept += 1
            try:
                rest = self.new_pair()
            except OSError as error:
                if error.errno == ENOSPC:
                    return
                raise
            rest.entries, rest.tail, rest.continues = entries[kept:], pair.tail, pair.continues
            rest.compact(self.medium)
            del entries[kept:]
            pair.tail, pair.continues = rest.address, True

    def delete(self, address: Address, id: int, change: int, earlier: Address) -> None:
        """Delete an entry. `earlier` is a pair that is probably not far before its own."""
        pair = self.fetch(address)
        if len(pair.entries) == 1 and address != earlier:
            before = self._before(address, earlier)
            if before.continues:  # Only a directory's first pair may be empty.
                self.marks[:] = [mark for mark in self.marks if mark[2] != address]
                self.commit(before.address, [pair.tail_tag()], change, pair.delta)
                return
        self.commit(address, [(DELETE, id, b"")], change)

    def unlink_directory(self, directory: Address, change: int, earlier: Address) -> None:
        """Take the pairs of a directory that has no name off the list."""
        adopted = 0
        for last in self.pairs(directory):
            adopted ^= last.delta
            if not last.continues:
                break
        self.marks[:] = [mark for mark in self.marks if mark[0] != directory]
        self.commit(self._before(directory, earlier).address, [last.tail_tag()], change, adopted)

    def _before(self, address: Address, earlier: Address) -> Pair:
        for start in earlier, _FIRST_PAIR:
            for pair in self.pairs(start):
                if pair.tail == address:
                    return pair
        raise damage("a directory is not on the list of directories")

    # Recovery

    def _recover(self) -> None:
        if self.state & UNSETTLED:
            self._relink_worn_pairs()
        for pair in self.pairs():
            if (id := self.moved_id(pair)) != NO_ID:
                self.delete(pair.address, id, self.state & ~UNSETTLED, _FIRST_PAIR)
                break
        if self.state & UNSETTLED:
            named = self._named_directories()
            for before, directory in self._listed_directories():
                if directory not in named:
                    self.unlink_directory(directory, 0, before if before in named else _FIRST_PAIR)
        if self.state:
            self.commit(self.root, [], self.state)

    def _relink_worn_pairs(self) -> None:
        """Where a directory's name leads to a newer block than the list does, mend the list."""
        named = self._named_directories()
        for before, directory in self._listed_directories():
            for newer in () if directory in named else named:
                if _overlap(directory, newer):
                    self.commit(before, [(SOFT_TAIL, NO_ID, pointer_to(newer))])
                    self.survey()
                    self._relink_worn_pairs()
                    return

    def _named_directories(self) -> set[Address]:
        return {self.root} | {
            address_in(entry[3])
            for pair in self.pairs()
            for id, entry in enumerate(pair.entries)
            if entry[2] == DIRECTORY_STRUCT and id != self.moved_id(pair)
        }

    def _listed_directories(self) -> list[tuple[Address, Address]]:
        """The first pair of each directory on the list, after the pair whose tail it is."""
        return [
            (pair.address, pair.tail)
            for pair in self.pairs(self.root)
            if pair.tail and not pair.continues
        ]
