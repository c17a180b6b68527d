"""The modules that are linked into a program with no host, and how a private tile finds them.

The lists only grow, and a record never changes once it is on one, so reading takes no lock.
"""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import (
    Embedded,
    Ptr,
    Struct,
    address,
    atomic_load,
    atomic_store,
    export,
    u8,
    u32,
    u64,
    variable,
)

from ..vm.objects.bytes import Bytes
from ..vm.objects.str import Str, text
from ..vm.port import compare_bytes, terminated_length
from ..vm.protocols.calling import call_method
from ..vm.tile import FoundModule
from .catalogue import unit_for
from .waiting import Lock


class LinkedModule(Struct):
    """`ipupyc_module` in ipupyc/abi.h."""

    name: Ptr[u8]
    id: u64
    unit: Ptr[u8]
    unit_bytes: int
    is_package: u32
    next: LinkedModule | None

    def is_named(self, name: Bytes) -> bool:
        size = terminated_length(self.name)
        return size == name.length and not compare_bytes(self.name, name.data, size)


class _Modules(Struct):
    lock: Embedded[Lock]
    first: LinkedModule | None

    def add(self, module: LinkedModule) -> None:
        with self.lock.held():
            module.next = self.first
            atomic_store(address(self.first), module)

    def find(self, name: Str, encoded: Bytes) -> LinkedModule | None:
        """Several sources may carry the same module, but not different ones of the same name."""
        found: LinkedModule | None = None
        module = atomic_load(address(self.first))
        while module is not None:
            if module.is_named(encoded):
                if found is not None and found.id != module.id:
                    raise ImportError(f"this program holds two different modules named {name!r}")
                found = module
            module = module.next
        return found


_PROGRAM = variable(_Modules)
_LIBRARY = variable(_Modules)


@export
def ipupyc_add_module_v1(module: LinkedModule) -> None:
    _PROGRAM.add(module)


@export
def ipupyc_add_library_module_v1(module: LinkedModule) -> None:
    _LIBRARY.add(module)


def has_library() -> bool:
    """False in the runtime's shared object, whose tiles ask a host instead."""
    return atomic_load(address(_LIBRARY.first)) is not None


def find_linked_module(name: Str, found: FoundModule) -> bool:
    encoded = cast(Bytes, call_method(name, text("encode")))
    module = _PROGRAM.find(name, encoded)
    if module is None:
        module = _LIBRARY.find(name, encoded)
    if module is not None:
        found.unit = unit_for(module.unit, module.unit_bytes)
        found.is_package = module.is_package != 0
    return module is not None
