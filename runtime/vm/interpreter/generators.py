"""Instructions that make generators and coroutines, and suspend them."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import noinline, stack

from ..objects.generator import Coroutine, Resumable, awaited, new_resumable, resumable_of, send_to
from ..objects.singletons import NONE
from ..protocols.iteration import iterate
from ..protocols.specials import call_special, find_special
from ..values import Value
from .frames import Frame
from .opcodes import Register, Target, opcode


@opcode
def make_generator(frame: Frame) -> Frame:
    """Move the frame into a new generator or coroutine, and return that."""
    return frame.finish(new_resumable(frame))


@opcode
def yield_value(frame: Frame, result: Target, value: Register) -> Frame:
    """Yield. The result is what is then sent."""
    resumable_of(frame).suspend(result, None)
    return frame.finish(frame[value])


@opcode
def yield_from(frame: Frame, result: Target, iterable: Register) -> Frame:
    """Yield all that an iterable does. The result is what it returns."""
    source = frame[iterable]
    if isinstance(source, Coroutine) and not frame.function.is_awaitable:
        raise TypeError("cannot 'yield from' a coroutine object in a non-coroutine generator")
    return _delegate(frame, result, source if isinstance(source, Coroutine) else iterate(source))


@opcode
def await_value(frame: Frame, result: Target, awaitable: Register) -> Frame:
    """Await."""
    iterator = awaited(frame[awaitable])
    if isinstance(iterator, Coroutine) and cast(Resumable, iterator).delegate is not None:
        raise RuntimeError("coroutine is being awaited already")
    return _delegate(frame, result, iterator)


@noinline
def _delegate(frame: Frame, result: int, iterator: Value) -> Frame:
    returned = stack(Value, 1)
    item = send_to(iterator, NONE, returned)
    if item is None:
        frame[result] = returned[0]
        return frame
    resumable_of(frame).suspend(result, iterator)
    return frame.finish(item)


@opcode
def get_async_iterator(frame: Frame, result: Target, iterable: Register) -> None:
    """Begin an `async for`."""
    source = frame[iterable]
    special = find_special(source, "__aiter__")
    if special is None:
        raise TypeError(
            f"'async for' requires an object with __aiter__ method, got {source.type.name}"
        )
    iterator = call_special(special, source)
    if find_special(iterator, "__anext__") is None:
        raise TypeError(
            "'async for' received an object from __aiter__ that does not implement __anext__: "
            f"{iterator.type.name}"
        )
    frame[result] = iterator


@opcode
def get_async_next(frame: Frame, result: Target, iterator: Register) -> None:
    """Get the awaitable for the next item of an `async for`."""
    source = frame[iterator]
    special = find_special(source, "__anext__")
    if special is None:
        raise TypeError(
            f"'async for' requires an iterator with __anext__ method, got {source.type.name}"
        )
    frame[result] = call_special(special, source)
