"""Primitives that are the VM's general operations, *closed* so that they run no Python.

One that would run some, such as a key's `__eq__`, fails instead. They need no frame, and disturb
nothing but what they are said to write.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from ipupyc.lower.subset import Ptr, i64, stack

from ..modules.random import Twister, next_fraction
from ..objects.builtin import Builtin
from ..objects.containers.list_methods import pop
from ..objects.function import Method
from ..objects.list import List
from ..protocols import items, operators
from ..protocols.calling import call
from ..protocols.comparing import Relation, holds
from ..protocols.truth import is_true
from ..tile import tile
from ..values import Value, is_exactly
from .primitives import primitive


@contextmanager
def closed() -> Iterator[None]:
    tile.forbids_python = True
    try:
        yield
    finally:
        tile.forbids_python = False


@primitive(writes="lists items")
def pop_list(stack: List, index: i64) -> Value:
    return pop(stack, int(index))


@primitive(is_unique=True)
def contains(container: Value, item: Value) -> bool:
    with closed():
        found = items.contains(container, item)
    return found


@primitive(is_unique=True)
def relation_holds(left: Value, right: Value, relation: i64) -> bool:
    with closed():
        found = holds(left, right, cast(Relation, int(relation)))
    return found


@primitive(is_unique=True)
def truth_of(value: Value) -> bool:
    with closed():
        found = is_true(value)
    return found


@primitive(is_unique=True)
def slice_of(sequence: Value, start: Value, stop: Value) -> Value:
    with closed():
        found = items.get_slice(sequence, start, stop)
    return found


@primitive(is_unique=True)
def call_builtin(callee: Value, count: i64, first: Value, second: Value, third: Value) -> Value:
    """Of a builtin that changes nothing. Arguments beyond the count are empty."""
    arguments: Ptr[Value] = stack(Value, 3)
    arguments[0], arguments[1], arguments[2] = first, second, third
    with closed():
        if is_exactly(callee, Builtin):
            result = cast(Builtin, callee).call(arguments, int(count), None)
        else:
            result = call(callee, first, second, third)
    return result


@primitive()
def twister_of(callee: Value, builtin: Value) -> Twister | None:
    method = cast(Method, callee)
    if is_exactly(callee, Method) and method.function is builtin:
        return cast(Twister, method.receiver) if isinstance(method.receiver, Twister) else None
    return None


@primitive(writes="generators")
def random_fraction(twister: Twister) -> float:
    return next_fraction(twister)


def _declare_operator(name: str, operator: Any) -> None:
    @primitive(f"operate_{name}", is_unique=True)
    def operate(left: Value, right: Value) -> Value:
        with closed():
            result = operators.operate(operator, left, right)
        return result


for _name in "add", "multiply", "modulo":
    _declare_operator(_name, getattr(operators, _name.upper()))
