"""Where C++ enters Python: the runtime's side of `runtime/include/ipupyc/abi.h`."""

from __future__ import annotations

from enum import IntEnum
from typing import cast

from ipupyc.lower.subset import (
    Embedded,
    Ptr,
    Struct,
    address,
    atomic_load,
    atomic_store,
    export,
    i32,
    local,
    u8,
    u32,
)

from ..vm.embedding import block_globals, run_unit
from ..vm.objects.code import Unit
from ..vm.objects.elements import TypedArray, borrow_array, load_element
from ..vm.objects.exception import ExceptionObject
from ..vm.objects.list import List, new_list
from ..vm.objects.tuple import new_tuple
from ..vm.values import Value
from .catalogue import unit_for
from .failures import report_exception
from .printing import Capture
from .private import enter_python
from .state import Slot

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


class _Block(Struct):
    kernel: Kernel
    bindings: Ptr[Embedded[Binding]]
    count: int
    stdout: Embedded[Capture]


@export
def ipupyc_run_block_v1(kernel: Kernel, bindings: Ptr[Embedded[Binding]], count: int) -> i32:
    block = local(_Block)
    block.kernel, block.bindings, block.count = kernel, bindings, count
    return not enter_python(_run_block, cast(Ptr[u8], block))


def check_element_count(count: int) -> None:
    if not 0 <= count <= _MOST_ELEMENTS:
        raise OverflowError(f"a block can bind at most {_MOST_ELEMENTS} elements, not {count}")


def _run_block(slot: Slot, argument: Ptr[u8]) -> None:
    block = cast(_Block, argument)
    if block.count and block.bindings[block.count - 1].form == Form.STDOUT:
        block.count -= 1
        block.stdout.open(block.bindings[block.count].data, block.bindings[block.count].count)
        slot.capture = block.stdout
    unit = _unit_of(block.kernel)
    globals, borrowed = block_globals(unit), new_list()
    try:
        for index in range(block.count):
            globals.set(unit.bound_names.items[index], _bind(block.bindings[index], borrowed))
        run_unit(unit, globals)
    except BaseException as error:
        # Its message may show the arrays, so it is reported before they are released.
        report_exception(slot, cast(ExceptionObject, error))
    for index in range(borrowed.length):
        cast(TypedArray, borrowed.items[index]).release()


def _unit_of(kernel: Kernel) -> Unit:
    unit = atomic_load(address(kernel.loaded))
    if unit is None:
        unit = unit_for(kernel.unit, kernel.unit_bytes)
        if unit is None:
            raise SystemError("the code of this block cannot be loaded")
        atomic_store(address(kernel.loaded), unit)
    return unit


def _bind(binding: Binding, borrowed: List) -> Value:
    """What Python sees of a binding. Every array that it makes is added to `borrowed`."""
    if binding.form == Form.NUMBER:
        return load_element(int(binding.element), binding.data, 0)
    if binding.form in (Form.ARRAY, Form.READ_ONLY_ARRAY):
        return _borrow(binding, binding, borrowed)
    rows = new_tuple(binding.count)
    for index in range(binding.count):
        rows.items[index] = _borrow(
            cast(Ptr[Embedded[Span]], binding.data)[index], binding, borrowed
        )
    return rows


def _borrow(span: Span, binding: Binding, borrowed: List) -> TypedArray:
    check_element_count(span.count)
    is_read_only = binding.form in (Form.READ_ONLY_ARRAY, Form.READ_ONLY_ROWS)
    array = borrow_array(span.data, span.count, int(binding.element), is_read_only)
    borrowed.append(array)
    return array
