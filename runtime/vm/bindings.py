"""Lends C++'s variables to a block. The structs are those of `runtime/include/ipupyc/abi.h`."""

from __future__ import annotations

from enum import IntEnum
from typing import cast

from ipupyc.lower.subset import (
    Const,
    Embedded,
    Ptr,
    Struct,
    inline,
    noinline,
    u8,
    u32,
)

from .blocks import Workspace
from .objects.code import Unit
from .objects.elements import TypedArray, borrow_array, load_element
from .objects.tuple import new_tuple
from .objects.utf8 import start_of_character
from .port import copy_bytes
from .values import Value

_MOST_ELEMENTS = 2**31 - 1


class Form(IntEnum):
    NUMBER = 0
    ARRAY = 1
    READ_ONLY_ARRAY = 2
    ROWS = 3
    READ_ONLY_ROWS = 4
    STDOUT = 5


class Span(Struct):
    data: Ptr[u8]
    count: int


class Binding(Span):
    element: u32
    form: u32


class Kernel(Struct):
    unit: Ptr[u8]
    unit_bytes: int
    names: Ptr[u8]
    loaded: Unit | None


class Capture(Struct):
    """A C++ buffer that holds NUL-terminated text. Once some text has not fitted, it takes none."""

    end: Ptr[u8]
    room_bytes: int

    def open(self, buffer: Ptr[u8], size_bytes: int) -> None:
        self.end = buffer
        self.room_bytes = max(size_bytes - 1, 0)
        if size_bytes:
            buffer[0] = 0

    def write(self, text: Ptr[u8], size_bytes: int) -> None:
        if self.room_bytes == 0:
            return
        if size_bytes <= self.room_bytes:
            self.room_bytes -= size_bytes
        else:
            size_bytes = start_of_character(text, self.room_bytes)
            self.room_bytes = 0
        copy_bytes(self.end, text, size_bytes)
        self.end += size_bytes
        self.end[0] = 0


class Block(Struct):
    kernel: Kernel
    bindings: Ptr[Embedded[Binding]]
    count: int
    stdout: Embedded[Capture]
    outer: Block | None  # The block whose Python called the C++ that this one is in.
    workspace: Workspace
    lent_count: int  # How many of its arrays have their memory.


def check_element_count(count: int) -> None:
    if not 0 <= count <= _MOST_ELEMENTS:
        raise OverflowError(f"a block can bind at most {_MOST_ELEMENTS} elements, not {count}")


def bind_all(block: Block, is_first: Const[bool]) -> None:
    workspace = block.workspace
    for index in range(block.count):
        binding = block.bindings[index]
        if binding.form == Form.STDOUT:
            block.stdout.open(binding.data, binding.count)
        elif is_first:
            workspace.bind(index, _bind(block, binding))
        else:
            workspace.globals.set(workspace.unit.bound_names.items[index], _bind(block, binding))


@inline
def _bind(block: Block, binding: Binding) -> Value:
    """What Python sees of a binding."""
    if binding.form == Form.NUMBER:
        return load_element(int(binding.element), binding.data, 0)
    if binding.form in (Form.ARRAY, Form.READ_ONLY_ARRAY):
        return _lend(block, binding, binding)
    return _rows(block, binding)


@noinline
def _rows(block: Block, binding: Binding) -> Value:
    rows = new_tuple(binding.count)
    for index in range(binding.count):
        rows.items[index] = _lend(block, cast(Ptr[Embedded[Span]], binding.data)[index], binding)
    return rows


@inline
def _lend(block: Block, span: Span, binding: Binding) -> TypedArray:
    check_element_count(span.count)
    if block.lent_count < block.workspace.arrays.length:
        array = cast(TypedArray, block.workspace.arrays.items[block.lent_count])
        array.borrow(span.data, span.count)
    else:
        is_read_only = binding.form in (Form.READ_ONLY_ARRAY, Form.READ_ONLY_ROWS)
        array = borrow_array(span.data, span.count, int(binding.element), is_read_only)
        block.workspace.arrays.append(array)
    block.lent_count += 1
    return array


def release(block: Block) -> None:
    for index in range(block.lent_count):
        cast(TypedArray, block.workspace.arrays.items[index]).release()
    block.lent_count = 0
