"""Takes in a module of native code, which announces itself when it is loaded or its program starts.

The structs are those that `ipupyc/native/linking.py` writes. A module is built for one exact
runtime, so they need no version.
"""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Embedded, Ptr, Struct, export, i32, i64, u8, variable

from ..vm.importing import builtin_members
from ..vm.native.entries import Entry, attach, mark
from ..vm.native.primitives import primitive
from ..vm.objects.code import Code
from ..vm.objects.dict import Dict
from ..vm.objects.str import Str
from ..vm.objects.type import Type
from ..vm.port import compare_bytes, terminated_length
from ..vm.values import Value
from .catalogue import unit_for
from .state import Array
from .waiting import Lock


class CodeLink(Struct):
    code: Code | None  # Found here.
    unit: Ptr[u8]
    unit_bytes: int
    index: int
    original: Ptr[u8]
    entries: Ptr[Embedded[Entry]]
    entry_count: int
    resumptions: Ptr[i32]  # The offsets to which native code comes back from the interpreter.
    resumption_count: int


class BuiltinLink(Struct):
    value: Value | None  # Found here.
    path: Ptr[u8]  # A module's name and a member's, and perhaps a method's, each ended by a NUL.


class _Attached(Struct):
    lock: Embedded[Lock]
    entry_count: int


_ATTACHED = variable(_Attached)


@primitive(is_unique=True)
def announce(
    codes: Ptr[Embedded[CodeLink]],
    code_count: i64,
    builtins: Ptr[Embedded[BuiltinLink]],
    builtin_count: i64,
) -> None:
    """There is no tile yet."""
    _take_in(codes, int(code_count), builtins, int(builtin_count))


def _take_in(
    codes: Ptr[Embedded[CodeLink]],
    code_count: int,
    builtins: Ptr[Embedded[BuiltinLink]],
    builtin_count: int,
) -> None:
    for index in range(builtin_count):
        builtins[index].value = _builtin_at(builtins[index].path)
    for index in range(code_count):
        if (unit := unit_for(codes[index].unit, codes[index].unit_bytes)) is None:
            return
        codes[index].code = unit.codes[codes[index].index]
    with _ATTACHED.lock.held():
        for index in range(code_count):
            _attach(codes[index], cast(Code, codes[index].code))


def _attach(link: CodeLink, code: Code) -> None:
    for index in range(link.resumption_count):
        mark(code, link.resumptions[index], link.original, is_entry=False)
    for index in range(link.entry_count):
        _ATTACHED.entry_count += 1
        link.entries[index].serial = _ATTACHED.entry_count & 0xFFFF
        attach(code, link.entries[index])
        mark(code, link.entries[index].offset, link.original, is_entry=True)


def _builtin_at(path: Ptr[u8]) -> Value | None:
    found: Value | None = None
    for module, members in builtin_members():
        if _is_spelled(module, path):
            path += module.length + 1
            found = _member(members, path)
            break
    path += terminated_length(path) + 1
    return _member(found.dict, path) if isinstance(found, Type) and path[0] else found


def _member(members: Dict, name: Ptr[u8]) -> Value | None:
    for key, value in members.items():
        if _is_spelled(cast(Str, key), name):
            return value
    return None


def _is_spelled(name: Str, spelling: Ptr[u8]) -> bool:
    size = terminated_length(spelling)
    return name.length == size and compare_bytes(name.data, spelling, size) == 0


@export
def ipupyc_array_allow_native(array: Array, arithmetic: int) -> None:
    """Before the first run: of the native code that the process has, use only these kinds."""
    array.refused_arithmetic = ~arithmetic
