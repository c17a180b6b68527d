"""Where C++ enters Python on a bare-metal core: `ipupyc_run_block_v1` of `ipupyc/abi.h`."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import (
    Embedded,
    Ptr,
    Struct,
    export,
    i32,
    local,
    noinline,
    static,
    u8,
    using,
    variable,
)

from ..vm.bindings import Binding, Block, Capture, Form, Kernel, bind_all, release
from ..vm.blocks import workspace_for
from ..vm.loading import load_own_unit
from ..vm.objects.exception import ExceptionObject
from ..vm.tile import STDOUT, Services, Tile
from .services import SERVICE_FUNCTIONS, write
from .start import fail, start_interpreter
from .units import keep_unit
from .window import desk


class _Printing(Struct):
    capture: Capture | None


_PRINTING = variable(_Printing)


def _write(stream: int, data: Ptr[u8], size_bytes: int) -> None:
    if stream == STDOUT and _PRINTING.capture is not None:
        _PRINTING.capture.write(data, size_bytes)
    else:
        write(stream, data, size_bytes)


_SERVICES = static(Services, **{**SERVICE_FUNCTIONS, "write": _write})


@export
def ipupyc_run_block_v1(kernel: Kernel, bindings: Ptr[Embedded[Binding]], count: int) -> i32:
    """An uncaught exception fails the tile, so this returns only 0."""
    block = local(Block)
    block.kernel, block.bindings, block.count = kernel, bindings, count
    has_stdout = count > 0 and bindings[count - 1].form == Form.STDOUT
    _PRINTING.capture = block.stdout if has_stdout else None
    known = cast("Tile | None", desk().tile)
    with using(start_interpreter(_SERVICES) if known is None else known):
        try:
            _run(block)
        except BaseException as error:
            fail(cast(ExceptionObject, error))
    return 0


@noinline
def _run(block: Block) -> None:
    if (unit := block.kernel.loaded) is None:
        unit = block.kernel.loaded = load_own_unit(block.kernel.unit)
        keep_unit(unit)
    block.workspace = workspace_for(unit)
    bind_all(block, is_first=True)
    block.workspace.run()
    release(block)
    block.workspace.finish()
