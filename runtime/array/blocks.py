"""Where C++ enters Python: the runtime's side of `runtime/include/ipupyc/abi.h`."""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum
from typing import cast

from ipupyc.lower.subset import (
    Const,
    Embedded,
    Foreign,
    Ptr,
    Struct,
    address,
    atomic_load,
    atomic_store,
    export,
    i32,
    inline,
    local,
    noinline,
    u8,
    u32,
)

from ..vm.blocks import Workspace, workspace_for
from ..vm.objects.code import Unit
from ..vm.objects.elements import TypedArray, borrow_array, load_element
from ..vm.objects.exception import ExceptionObject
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


class _Binder(Struct):
    bind: Foreign[Callable[[_Binder], None]]


class Kernel(Struct):
    unit: Ptr[u8]
    unit_bytes: int
    names: Ptr[u8]
    loaded: Unit | None


class Block(Struct):
    kernel: Kernel
    bindings: Ptr[Embedded[Binding]]
    count: int
    stdout: Embedded[Capture]
    outer: Block | None  # The block whose Python called the C++ that this one is in.
    workspace: Workspace
    lent_count: int  # How many of its arrays have their memory.


@export
def ipupyc_run_block_v1(kernel: Kernel, bindings: Ptr[Embedded[Binding]], count: int) -> i32:
    block = local(Block)
    block.kernel, block.bindings, block.count = kernel, bindings, count
    return not enter_python(_run_block, cast(Ptr[u8], block))


def check_element_count(count: int) -> None:
    if not 0 <= count <= _MOST_ELEMENTS:
        raise OverflowError(f"a block can bind at most {_MOST_ELEMENTS} elements, not {count}")


def release_arrays(innermost: Block | None) -> None:
    """For a worker that is being parked: the memory of its fields will be others' meanwhile."""
    block = innermost
    while block is not None:
        _release(block)
        block = block.outer


def bind_again(innermost: Block | None) -> None:
    """For a worker that resumes. Its arrays are the same objects, wherever they have been put."""
    block = innermost
    while block is not None:
        binder = cast(_Binder, block.bindings[block.count].data)
        binder.bind(binder)
        _bind_all(block, is_first=False)
        block = block.outer


def _run_block(slot: Slot, argument: Ptr[u8]) -> None:
    block = cast(Block, argument)
    if block.count and block.bindings[block.count - 1].form == Form.STDOUT:
        slot.capture = block.stdout
    # The collector scans this variable, but not the block, which is above the stack's base.
    block.workspace = workspace = workspace_for(_unit_of(block.kernel))
    block.outer, slot.block = slot.block, block
    try:
        _bind_all(block, is_first=True)
        workspace.run()
    except BaseException as error:
        # Its message may show the arrays, so it is reported before they are released.
        report_exception(slot, cast(ExceptionObject, error))
    slot.block = block.outer
    _release(block)
    workspace.finish()


def _unit_of(kernel: Kernel) -> Unit:
    unit = atomic_load(address(kernel.loaded))
    if unit is None:
        unit = unit_for(kernel.unit, kernel.unit_bytes)
        if unit is None:
            raise SystemError("the code of this block cannot be loaded")
        atomic_store(address(kernel.loaded), unit)
    return unit


def _bind_all(block: Block, is_first: Const[bool]) -> None:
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


def _release(block: Block) -> None:
    for index in range(block.lent_count):
        cast(TypedArray, block.workspace.arrays.items[index]).release()
    block.lent_count = 0
