"""Primitives that find the special method which the interpreter would call, and only that one."""

from __future__ import annotations

from typing import Any

from ipupyc.lower.subset import i64, noinline

from ..objects.instance import Instance
from ..objects.singletons import NOT_IMPLEMENTED
from ..protocols import operators
from ..protocols.operators import Operator
from ..protocols.specials import find_special, numbered_special
from ..values import Value
from .primitives import Failed, primitive


@primitive(reads="places")
def item_getter(owner: Value) -> Value | None:
    return find_special(owner, "__getitem__") if isinstance(owner, Instance) else None


@primitive(reads="places")
def item_setter(owner: Value) -> Value | None:
    return find_special(owner, "__setitem__") if isinstance(owner, Instance) else None


@primitive()
def expect_answer(result: Value) -> Failed:
    return result is NOT_IMPLEMENTED


@noinline
def _forward_method(operator: Operator, left: Value, right: Value, in_place: i64) -> Value | None:
    """A subclass on the right may take over, and so may a method that works in place."""
    if not isinstance(left, Instance):
        return None
    if right.type is not left.type and right.type.is_subtype(left.type):
        return None
    if in_place and numbered_special(left.type, operator.special + 2) is not None:
        return None
    return numbered_special(left.type, operator.special)


def _declare(name: str, operator: Any) -> None:
    @primitive(f"method_for_{name}", reads="places")
    def method_for(left: Value, right: Value, in_place: i64) -> Value | None:
        return _forward_method(operator, left, right, in_place)


for _name in (
    "add subtract multiply true_divide floor_divide modulo power "
    "bit_and bit_or bit_xor shift_left shift_right"
).split():
    _declare(_name, getattr(operators, _name.upper()))
