"""The trace that is being recorded."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from ipupyc.device import nodes, places
from ipupyc.device.nodes import Node, Values
from ipupyc.diagnostics import CompileError

if TYPE_CHECKING:
    from ipupyc.device.resident import DeviceArray

# What NumPy raises for a wrong shape, axis, index or argument.
_MISUSES = (ValueError, TypeError, IndexError, AttributeError, ArithmeticError)
# A larger array is made read-only for the trace and not copied, as the model may well not fit.
_MOST_BYTES_COPIED = 2**25

_current: ContextVar[Trace | None] = ContextVar("trace", default=None)


class Trace:
    def __init__(self) -> None:
        # For each resident that the model uses, by `id`: itself, its node, and its latest value.
        self.residents: dict[int, DeviceArray] = {}
        self.first_values: dict[int, Node] = {}
        self.last_values: dict[int, Node] = {}
        self._constants: dict[Hashable, tuple[Values, Node]] = {}
        self._frozen: list[Values] = []
        self.refusal: CompileError | None = None

    def refuse(self, message: str, hint: str) -> NoReturn:
        """This stands even if the model catches it, which would take it down a wrong path."""
        self.refusal = CompileError(message, places.users_place().span(), hint=hint)
        raise CompileError(message, hint=hint)

    def constant(self, given: Any) -> Node:
        """An array's present values. One that is used again unchanged is kept once."""
        values = checked_array(given)
        unique = nodes.compact(values)
        key = values.ctypes.data, values.shape, values.strides, values.dtype
        if unique.nbytes > _MOST_BYTES_COPIED and unique.dtype.isnative:
            self._freeze(values)
            if key not in self._constants:
                self._constants[key] = unique, nodes.constant(values)
            return self._constants[key][1]
        if key not in self._constants or not _are_same(self._constants[key][0], unique):
            kept = unique.astype(unique.dtype.newbyteorder("="), order="C")
            self._constants[key] = kept, nodes.constant(kept, values.shape)
        return self._constants[key][1]

    def _freeze(self, values: Any) -> None:
        if isinstance(values, np.ndarray):
            self._freeze(values.base)
            if values.flags.writeable:
                values.flags.writeable = False
                self._frozen.append(values)

    def thaw(self) -> None:
        """A base comes before its views, which cannot be made writable while it is not."""
        for values in self._frozen:
            with suppress(ValueError):  # NumPy refuses for a view that `as_strided` made.
                values.flags.writeable = True


def _are_same(kept: Values, now: Values) -> bool:
    bits = f"u{now.itemsize}"
    return np.array_equal(kept.view(bits), now.view(bits))


def checked_array(given: Any) -> Values:
    if hasattr(given, "mask") and np.ma.is_masked(given):
        raise TypeError("masked arrays are not supported; use .filled()")
    if isinstance(given, np.matrix):  # Its operators mean other things.
        raise TypeError("numpy.matrix is not supported; use numpy.asarray and @")
    values = np.asarray(given)
    if values.dtype.kind not in "biuf" or values.itemsize > 8:
        what = f"an array of {values.dtype}" if values.ndim else f"a {type(given).__name__}"
        raise TypeError(f"tiles hold bools, integers and floats, not {what}")
    return values


def is_tracing() -> bool:
    return _current.get() is not None


def current_trace() -> Trace:
    trace = _current.get()
    if trace is None:
        raise outlived()
    return trace


def outlived() -> CompileError:
    return CompileError(
        "this array was kept from an earlier call of a model, and has no values",
        places.users_place().span(),
        hint="return it, or update a resident array with w -= ... or w[...] = ...",
    )


@contextmanager
def tracing() -> Iterator[Trace]:
    """Refusals, and misuses of arrays, come out as errors at the user's line."""
    token = _current.set(trace := Trace())
    try:
        yield trace
        if trace.refusal is not None:
            raise trace.refusal
    except (CompileError, *_MISUSES) as error:
        # NumPy wraps what an array raises on being asked for a number.
        reason = error.__cause__ if isinstance(error.__cause__, CompileError) else error
        at = places.place_of_failure(error.__traceback__).span()
        if isinstance(reason, CompileError):
            raise CompileError(reason.message, reason.at or at, hint=reason.hint) from None
        if places.arose_in_tracer(error):
            raise CompileError(str(error), at) from error
        raise
    finally:
        _current.reset(token)
        trace.thaw()
