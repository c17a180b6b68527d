"""libIPUpy's C functions, which `runtime/include/ipupyc/libipupy.h` declares.

Each converts its arguments, and calls its namesake in `runtime/lib/_ipupyc/libipupy.py`.
What must not be in the tile's heap, such as C's pointers, is in the slot's `Session`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

from ipupyc.lower.subset import Embedded, Foreign, Ptr, Struct, address, export, i32, local, u8

from ..vm.bindings import Capture, check_element_count
from ..vm.image.natives import BuiltinModule, function
from ..vm.memory.heap import new_bytes
from ..vm.objects.bytes import Bytes, bytes_from
from ..vm.objects.elements import TypedArray, borrow_array
from ..vm.objects.str import Str, text
from ..vm.port import find_byte, terminated_length
from ..vm.protocols.calling import call_library
from ..vm.protocols.truth import is_true
from ..vm.tile import tile
from ..vm.values import Value, small_int
from . import port
from .interpreters import Task
from .private import enter_python, ipupyc_traceback_v1
from .state import Slot

Callback = Foreign[Callable[[], None]]

_TYPE_CODES = b"?bBhHiIqQefd"


class Session(Struct):
    stdout: Embedded[Capture]
    has_stdout: bool
    stdin: Ptr[u8] | None  # What is left of it.
    syscall: Callback | None

    def close(self) -> None:
        self.has_stdout, self.stdin, self.syscall = False, None, None


class _Request(Struct):
    """The arguments of any of the functions."""

    name: Ptr[u8]
    data: Ptr[u8]
    count: int
    number: int


@export
def IPUpy_init(stack_bottom: Ptr[u8] | None) -> None:
    _submit(_init, None, None, 0, 0)


@export
def IPUpy_deinit() -> None:
    _submit(_deinit, None, None, 0, 0)


@export
def IPUpy_do_str(source: Ptr[u8], is_single_line: i32) -> None:
    _submit(_do_str, None, source, 0, is_single_line)


@export
def IPUpy_set_stdout(buffer: Ptr[u8], size_bytes: i32) -> None:
    _submit(_set_stdout, None, buffer, size_bytes, 0)


@export
def IPUpy_set_stdin(buffer: Ptr[u8]) -> None:
    _submit(_set_stdin, None, buffer, 0, 0)


@export
def IPUpy_add_int(name: Ptr[u8], value: i32) -> None:
    _submit(_add_int, name, None, 0, value)


@export
def IPUpy_add_memory_as_array(name: Ptr[u8], data: Ptr[u8], count: int, type_code: i32) -> None:
    _submit(_add_array, name, data, count, type_code & 0xFF)


@export
def IPUpy_add_memory_as_string(name: Ptr[u8], data: Ptr[u8], size_bytes: int) -> None:
    _submit(_add_string, name, data, size_bytes, 0)


@export
def IPUpy_add_memory_as_relocatable_array(name: Ptr[u8], place: Ptr[u8], count: int) -> None:
    _submit(_add_relocatable_array, name, place, count, 0)


@export
def IPUpy_register_syscall_callback(callback: Ptr[u8]) -> None:
    _submit(_register_callback, None, callback, 0, 0)


@export
def pyexec_event_repl_init() -> None:
    _submit(_start_repl, None, None, 0, 0)


@export
def pyexec_event_repl_process_char(character: i32) -> i32:
    return _submit(_feed_repl, None, None, 0, character & 0xFF)


def _submit(task: Task, name: Ptr[u8] | None, data: Ptr[u8] | None, count: int, number: int) -> int:
    """Gives the number that the task left, or 1 if it failed, which also fails an array's run."""
    request = local(_Request)
    request.name, request.data = cast(Ptr[u8], name), cast(Ptr[u8], data)
    request.count, request.number = count, number
    if enter_python(task, cast(Ptr[u8], request)):
        return request.number
    if (traceback := ipupyc_traceback_v1()) is not None:
        port.complain(cast(bytes, traceback))
        port.complain(b"\n")
    return 1


def _call(slot: Slot, name: Str, first: Value | None = None, second: Value | None = None) -> Value:
    slot.capture = slot.session.stdout if slot.session.has_stdout else None
    return call_library(text("_ipupyc.libipupy"), name, first, second)


def _string(terminated: Ptr[u8]) -> Bytes:
    if cast(int, terminated) == 0:
        raise ValueError("a libIPUpy function was given a null string")
    return bytes_from(terminated, terminated_length(terminated))


def _borrow(data: Ptr[u8], count: int, type_code: int) -> TypedArray:
    check_element_count(count)
    if count and cast(int, data) == 0:
        raise ValueError("a libIPUpy function was given a null array")
    return borrow_array(data, count, type_code, False)


# Tasks


def _init(slot: Slot, argument: Ptr[u8]) -> None:
    _call(slot, text("init"))


def _deinit(slot: Slot, argument: Ptr[u8]) -> None:
    _call(slot, text("deinit"))
    slot.session.close()


def _do_str(slot: Slot, argument: Ptr[u8]) -> None:
    request = cast(_Request, argument)
    _call(slot, text("do_str"), _string(request.data), small_int(request.number))


def _set_stdout(slot: Slot, argument: Ptr[u8]) -> None:
    request = cast(_Request, argument)
    slot.session.has_stdout = cast(int, request.data) != 0
    slot.session.stdout.open(request.data, max(request.count, 0) if slot.session.has_stdout else 0)


def _set_stdin(slot: Slot, argument: Ptr[u8]) -> None:
    slot.session.stdin = cast(_Request, argument).data


def _register_callback(slot: Slot, argument: Ptr[u8]) -> None:
    slot.session.syscall = cast(Callback | None, cast(_Request, argument).data)


def _add_int(slot: Slot, argument: Ptr[u8]) -> None:
    request = cast(_Request, argument)
    _call(slot, text("add_int"), _string(request.name), small_int(request.number))


def _add_array(slot: Slot, argument: Ptr[u8]) -> None:
    request = cast(_Request, argument)
    if find_byte(cast(Ptr[u8], _TYPE_CODES), request.number, len(_TYPE_CODES)) is None:
        raise ValueError(f"an array's type code is one of {_TYPE_CODES!s}, not {request.number:c}")
    array = _borrow(request.data, request.count, request.number)
    _call(slot, text("add_array"), _string(request.name), array)


def _add_string(slot: Slot, argument: Ptr[u8]) -> None:
    request = cast(_Request, argument)
    array = _borrow(request.data, request.count, ord("B"))
    _call(slot, text("add_string"), _string(request.name), array)


def _add_relocatable_array(slot: Slot, argument: Ptr[u8]) -> None:
    """Until C first moves it, the array lies over zeros in the heap."""
    request = cast(_Request, argument)
    check_element_count(request.count)
    array = _borrow(new_bytes(request.count), request.count, ord("b"))
    _call(slot, text("add_relocatable_array"), _string(request.name), array)
    cast(Ptr[int], request.data)[0] = cast(int, address(array.data))


def _start_repl(slot: Slot, argument: Ptr[u8]) -> None:
    _call(slot, text("start_repl"))


def _feed_repl(slot: Slot, argument: Ptr[u8]) -> None:
    request = cast(_Request, argument)
    request.number = is_true(_call(slot, text("feed_repl"), small_int(request.number)))


# What the library needs in return

session_module = BuiltinModule("_session")


@function(session_module)
def syscall() -> None:
    callback = cast(Slot, tile.embedder).session.syscall
    if callback is None:
        raise RuntimeError("ipusyscall needs a callback from IPUpy_register_syscall_callback")
    callback()


@function(session_module)
def read_line() -> Bytes:
    """The next line of the buffer that IPUpy_set_stdin gave, with its newline; empty at the end."""
    session, size = cast(Slot, tile.embedder).session, 0
    start = session.stdin
    if start is None:
        return bytes_from(cast(Ptr[u8], b""), 0)
    while start[size] and (size == 0 or start[size - 1] != ord("\n")):
        size += 1
    session.stdin = start + size
    return bytes_from(start, size)


@function(session_module)
def release(array: TypedArray, /) -> None:
    array.release()
