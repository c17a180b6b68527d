"""Loaded units, and the host's answers to imports. Each is fetched once and then shared."""

from __future__ import annotations

from typing import Annotated, cast

from ipupyc.lower.subset import Embedded, Inline, Ptr, Struct, address, size_of, u8, u64, variable
from ipupyc.protocol import Event, ModuleKind

from ..vm.loading import load_unit
from ..vm.objects.code import Code, Unit
from ..vm.objects.str import hash_bytes
from ..vm.port import compare_bytes
from . import port
from .buffers import Buffer
from .mailbox import Mailbox
from .waiting import Lock

_BUCKETS = 256
_NAME_BASIS, _NAME_PRIME = 0xCBF2_9CE4_8422_2325, 0x100_0000_01B3  # FNV-1a


class Entry(Struct):
    next: Entry | None
    key: Embedded[Buffer]
    unit: Unit | None
    kind: int  # For a module: a ModuleKind, and the host's reason if that says there is none.
    reason: Embedded[Buffer]


class Catalogue(Struct):
    """A table whose keys are bytes. All zeros is an empty one, and entries never change."""

    lock: Embedded[Lock]
    buckets: Annotated[Ptr[Entry | None], Inline(_BUCKETS)]

    def find_or_add(self, key: Ptr[u8], size_bytes: int) -> tuple[Entry, bool]:
        """The entry, and whether it is new. Hold the lock until a new one has been filled in."""
        bucket = self.buckets + int(hash_bytes(key, size_bytes) % _BUCKETS)
        entry = bucket[0]
        while entry is not None:
            if entry.key.length == size_bytes and not compare_bytes(
                entry.key.data, key, size_bytes
            ):
                return entry, False
            entry = entry.next
        made = cast(Entry, port.allocate_zeros(size_of(Entry)))
        made.key.append(key, size_bytes)
        made.next = bucket[0]
        bucket[0] = made
        return made, True

    def release(self) -> None:
        for index in range(_BUCKETS):
            while (entry := self.buckets[index]) is not None:
                self.buckets[index] = entry.next
                entry.key.release()
                entry.reason.release()
                port.free(cast(Ptr[u8], entry))


# A loaded unit lasts as long as the process, so every array that needs one shares the first copy.
_UNITS = variable(Catalogue)
_UNITS_BY_NAME = variable(Catalogue)  # Under the same lock.


def unit_for(data: Ptr[u8], size_bytes: int) -> Unit | None:
    with _UNITS.lock.held():
        entry, is_new = _UNITS.find_or_add(data, size_bytes)
        if is_new:
            entry.unit = load_unit(data, size_bytes)
            _give_name(entry.unit, data, size_bytes)
        return entry.unit


def unit_named(name: Ptr[u8], size_bytes: int) -> Unit | None:
    with _UNITS.lock.held():
        return _UNITS_BY_NAME.find_or_add(name, size_bytes)[0].unit


def _give_name(unit: Unit | None, data: Ptr[u8], size_bytes: int) -> None:
    """A hash of its content, so that it means the same in every process."""
    if unit is not None:
        unit.name = _NAME_BASIS
        for index in range(size_bytes):
            unit.name = (unit.name ^ u64(data[index])) * _NAME_PRIME
        name = cast(Ptr[u8], address(unit.name))
        _UNITS_BY_NAME.find_or_add(name, size_of(u64))[0].unit = unit


def is_shared_code(code: Code) -> bool:
    """Whether an address, which may be any at all, is that of a code in a loaded unit."""
    with _UNITS.lock.held():
        for bucket in range(_BUCKETS):
            entry = _UNITS.buckets[bucket]
            while entry is not None:
                if (unit := entry.unit) is not None:
                    for index in range(unit.code_count):
                        if unit.codes[index] is code:
                            return True
                entry = entry.next
    return False


def module_for(modules: Catalogue, mailbox: Mailbox, name: Ptr[u8], size_bytes: int) -> Entry:
    """The first tile to import a name asks the host, while any others wait for the lock."""
    with modules.lock.held():
        entry, is_new = modules.find_or_add(name, size_bytes)
        if is_new:
            mailbox.ask(Event.IMPORT, name, size_bytes)
            entry.kind = mailbox.answer_kind
            if entry.kind in (ModuleKind.MODULE, ModuleKind.PACKAGE):
                entry.unit = unit_for(mailbox.answer.data, mailbox.answer.length)
            else:
                entry.reason.swap(mailbox.answer)
        return entry
