"""Where C++ enters Python: the runtime's side of `runtime/include/ipupyc/abi.h`."""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

from ipupyc.lower.subset import (
    Embedded,
    Foreign,
    Ptr,
    Struct,
    address,
    atomic_load,
    atomic_store,
    export,
    i32,
    local,
    u8,
)

from ..vm.bindings import Binding, Block, Form, Kernel, bind_all, release
from ..vm.blocks import workspace_for
from ..vm.objects.code import Unit
from ..vm.objects.exception import ExceptionObject
from .catalogue import unit_for
from .failures import report_exception
from .private import enter_python
from .state import Slot


class _Binder(Struct):
    bind: Foreign[Callable[[_Binder], None]]


@export
def ipupyc_run_block_v1(kernel: Kernel, bindings: Ptr[Embedded[Binding]], count: int) -> i32:
    block = local(Block)
    block.kernel, block.bindings, block.count = kernel, bindings, count
    return not enter_python(_run_block, cast(Ptr[u8], block))


def release_arrays(innermost: Block | None) -> None:
    """For a worker that is being parked: the memory of its fields will be others' meanwhile."""
    block = innermost
    while block is not None:
        release(block)
        block = block.outer


def bind_again(innermost: Block | None) -> None:
    """For a worker that resumes. Its arrays are the same objects, wherever they have been put."""
    block = innermost
    while block is not None:
        binder = cast(_Binder, block.bindings[block.count].data)
        binder.bind(binder)
        bind_all(block, is_first=False)
        block = block.outer


def _run_block(slot: Slot, argument: Ptr[u8]) -> None:
    block = cast(Block, argument)
    if block.count and block.bindings[block.count - 1].form == Form.STDOUT:
        slot.capture = block.stdout
    # The collector scans this variable, but not the block, which is above the stack's base.
    block.workspace = workspace = workspace_for(_unit_of(block.kernel))
    block.outer, slot.block = slot.block, block
    try:
        bind_all(block, is_first=True)
        workspace.run()
    except BaseException as error:
        # Its message may show the arrays, so it is reported before they are released.
        report_exception(slot, cast(ExceptionObject, error))
    slot.block = block.outer
    release(block)
    workspace.finish()


def _unit_of(kernel: Kernel) -> Unit:
    unit = atomic_load(address(kernel.loaded))
    if unit is None:
        unit = unit_for(kernel.unit, kernel.unit_bytes)
        if unit is None:
            raise SystemError("the code of this block cannot be loaded")
        atomic_store(address(kernel.loaded), unit)
    return unit
