"""Turns std::terminate on a tile into that tile's failure, where C++ would end the host's process.

It is what happens to an exception, such as a failed block's, that meets a `noexcept` function.
"""

from __future__ import annotations

from ipupyc.lower.subset import Struct, address, atomic_exchange, callback, i32, variable

from . import port
from .failures import report_native_failure
from .lanes import current_slot, suspend


class _Handlers(Struct):
    is_installed: i32
    earlier: port.TerminateHandler | None


_HANDLERS = variable(_Handlers)


def intercept_terminate() -> None:
    if not atomic_exchange(address(_HANDLERS.is_installed), 1):
        _HANDLERS.earlier = port.set_terminate(_on_terminate)


@callback
def _on_terminate() -> None:
    if (slot := current_slot()) is not None:
        cause = b"an exception may have left a destructor or a noexcept function"
        report_native_failure(slot, b"std::terminate was called", cause)
        suspend(slot)  # A tile that has failed never resumes.
    if (earlier := _HANDLERS.earlier) is not None:
        earlier()
