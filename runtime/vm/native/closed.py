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
from ..objects.dict import Dict
from ..objects.function import Method
from ..objects.list import List
from ..objects.set import Set
from ..protocols import items, operators
from ..protocols.calling import call
from ..protocols.comparing import Relation, holds
from ..protocols.truth import is_true
from ..tile import tile
from ..values import Value, is_exactly
from .primitives import Failed, primitive


@contextmanager
def _closed() -> Iterator[None]:
    tile.forbids_python = True
    try:
        yield
    finally:
        tile.forbids_python = False


@primitive(reads="places")
def as_dict(value: Value) -> tuple[Dict, bool]:
    """Native code may hold some of a namespace's values elsewhere, so that is no dict here."""
    table = cast(Dict, value)
    return table, not is_exactly(value, Dict) or table.is_watched


@primitive()
def as_set(value: Value) -> tuple[Set, bool]:
    return cast(Set, value), not is_exactly(value, Set)


@primitive(is_unique=True)
def dict_get(table: Dict, key: Value, default: Value | None) -> Value | None:
    with _closed():
        found = table.get(key)
    return default if found is None else found


@primitive(writes="tables")
def set_dict_item(table: Dict, key: Value, value: Value) -> Failed:
    if table.is_watched:  # Native code may have found a place in it since it was checked.
        return True
    with _closed():
        table.set(key, value)
    return False


@primitive(writes="tables")
def add_to_set(members: Set, key: Value) -> None:
    with _closed():
        members.add(key)


@primitive(writes="lists items")
def pop_list(stack: List, index: i64) -> Value:
    return pop(stack, int(index))


@primitive(is_unique=True)
def contains(container: Value, item: Value) -> bool:
    with _closed():
        found = items.contains(container, item)
    return found


@primitive(is_unique=True)
def relation_holds(left: Value, right: Value, relation: i64) -> bool:
    with _closed():
        found = holds(left, right, cast(Relation, int(relation)))
    return found


@primitive(is_unique=True)
def truth_of(value: Value) -> bool:
    with _closed():
        found = is_true(value)
    return found


@primitive(is_unique=True)
def slice_of(sequence: Value, start: Value, stop: Value) -> Value:
    with _closed():
        found = items.get_slice(sequence, start, stop)
    return found


@primitive(is_unique=True)
def call_builtin(callee: Value, count: i64, first: Value, second: Value, third: Value) -> Value:
    """Of a builtin that changes nothing. Arguments beyond the count are empty."""
    arguments: Ptr[Value] = stack(Value, 3)
    arguments[0], arguments[1], arguments[2] = first, second, third
    with _closed():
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
        with _closed():
            result = operators.operate(operator, left, right)
        return result


for _name in "add", "multiply", "modulo":
    _declare_operator(_name, getattr(operators, _name.upper()))
