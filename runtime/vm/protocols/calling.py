"""Calls anything. The interpreter has its own path from one Python function to another."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, inline, likely, noinline, stack

from ..importing import import_module
from ..interpreter.arguments import push_call
from ..interpreter.loop import run_frame
from ..memory.heap import move_values, new_values
from ..objects.builtin import Builtin, Deferred
from ..objects.classes import instantiate
from ..objects.dict import Dict
from ..objects.function import Function, Method
from ..objects.str import Str
from ..objects.tuple import Tuple, new_tuple
from ..objects.type import Type
from ..tile import nested, tile
from ..values import Value, is_exactly
from .attributes import get_attribute
from .descriptors import bind, is_plain_method
from .specials import find_special

_STACK_ARGUMENTS = 8


def invoke(
    callee: Value, receiver: Value | None, arguments: Ptr[Value], count: int, names: Tuple | None
) -> Value:
    """Call with any receiver, then count positional arguments, then the named ones."""
    if is_exactly(callee, Function):
        return run_frame(push_call(cast(Function, callee), receiver, arguments, count, names))
    if receiver is not None:
        total = count + (0 if names is None else names.length)
        joined = (
            stack(Value, _STACK_ARGUMENTS) if total < _STACK_ARGUMENTS else new_values(total + 1)
        )
        joined[0] = receiver
        for index in range(total):
            joined[index + 1] = arguments[index]
        arguments, count = joined, count + 1
    if is_exactly(callee, Builtin):
        return cast(Builtin, callee).call(arguments, count, names)
    if is_exactly(callee, Type):
        return instantiate(cast(Type, callee), arguments, count, names)
    with nested(b"while calling a Python object"):
        if isinstance(callee, Method):
            return invoke(callee.function, callee.receiver, arguments, count, names)
        if isinstance(callee, Deferred):
            return invoke(callee.resolve(), None, arguments, count, names)
        special = find_special(callee, "__call__")
        if special is None:
            raise TypeError(f"'{callee.type.name}' object is not callable")
        return invoke_special(special, callee, arguments, count, names)


@inline
def invoke_special(
    special: Value, receiver: Value, arguments: Ptr[Value], count: int, names: Tuple | None
) -> Value:
    """As `call_special`, with any arguments."""
    if is_plain_method(special):
        return invoke(special, receiver, arguments, count, names)
    return invoke(bind(special, receiver, receiver.type), None, arguments, count, names)


@noinline
def call(
    callee: Value,
    first: Value | None = None,
    second: Value | None = None,
    third: Value | None = None,
) -> Value:
    count, caller = (first is not None) + (second is not None) + (third is not None), tile.frame
    if is_exactly(callee, Function) and likely(caller.can_call(cast(Function, callee), count)):
        frame = caller.begin(cast(Function, callee), caller.top, caller.room)
        frame[0], frame[1], frame[2] = first, second, third
        frame.clear_registers(3)
        return run_frame(frame)
    arguments = cast(Ptr[Value | None], stack(Value, 3))
    arguments[0], arguments[1], arguments[2] = first, second, third
    if is_exactly(callee, Builtin):
        return cast(Builtin, callee).call(cast(Ptr[Value], arguments), count, None)
    return invoke(callee, None, cast(Ptr[Value], arguments), count, None)


def call_method(
    owner: Value, name: Str, first: Value | None = None, second: Value | None = None
) -> Value:
    return call(get_attribute(owner, name), first, second)


def call_library(
    module: Str,
    name: Str,
    first: Value | None = None,
    second: Value | None = None,
    third: Value | None = None,
) -> Value:
    """Call something that a module of runtime/lib defines."""
    return call(get_attribute(import_module(module), name), first, second, third)


def call_spread(callee: Value, positional: Tuple, keywords: Dict | None) -> Value:
    """What `callee(*positional, **keywords)` does."""
    arguments, names = spread(positional, keywords)
    return invoke(callee, None, arguments, positional.length, names)


def spread(positional: Tuple, keywords: Dict | None) -> tuple[Ptr[Value], Tuple | None]:
    """All of a call's arguments in one run, and the names of the last."""
    if keywords is None or keywords.length == 0:
        return positional.items, None
    arguments, names = new_values(positional.length + keywords.length), new_tuple(keywords.length)
    move_values(arguments, positional.items, positional.length)
    index = 0
    for name, value in keywords.items():
        if not isinstance(name, Str):
            raise TypeError("keywords must be strings")
        names.items[index], arguments[positional.length + index] = name, value
        index += 1
    return arguments, names


def is_callable(value: Value) -> bool:
    return find_special(value, "__call__") is not None
