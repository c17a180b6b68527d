"""The arithmetic operators, for any operands. The interpreter has its own paths for numbers."""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

from ipupyc.lower.subset import Const, Struct, later, noinline, static, u8

from ..objects.concatenation import concatenated
from ..objects.containers.list_methods import list_add
from ..objects.int import is_exact_int
from ..objects.list import List
from ..objects.numbers.int_methods import INT_OPERATIONS
from ..objects.singletons import FALSE, NOT_IMPLEMENTED, TRUE
from ..objects.str import Str
from ..values import Value, is_exactly, small_int
from .specials import call_special, find_special, numbered_special, special_number


class Operator(Struct):
    symbol: Str
    augmented_symbol: Str
    special: u8  # The number of `__add__`; those of `__radd__` and `__iadd__` follow it.
    on_ints: Callable[[Value, Value], Value] | None  # What int's own method does with two ints.


def _operator(name: str, symbol: str, shown: str = "") -> Operator:
    special = special_number(f"__{name}__")
    return static(
        Operator,
        name,
        symbol=shown or symbol,
        augmented_symbol=symbol + "=",
        special=special,
        on_ints=later(lambda _: INT_OPERATIONS.get(name)),
    )


ADD = _operator("add", "+")
SUBTRACT = _operator("sub", "-")
MULTIPLY = _operator("mul", "*")
TRUE_DIVIDE = _operator("truediv", "/")
FLOOR_DIVIDE = _operator("floordiv", "//")
MODULO = _operator("mod", "%")
BIT_AND = _operator("and", "&")
BIT_OR = _operator("or", "|")
BIT_XOR = _operator("xor", "^")
SHIFT_LEFT = _operator("lshift", "<<")
SHIFT_RIGHT = _operator("rshift", ">>")
POWER = _operator("pow", "**", "** or pow()")
MATRIX_MULTIPLY = _operator("matmul", "@")
DIVMOD = _operator("divmod", "divmod()")


def _negotiate(operator: Operator, left: Value, right: Value) -> Value:
    # An int would only decline a float, and leave it to the float's own method.
    is_mixed = left.is_small and right.is_double
    forward = None if is_mixed else numbered_special(left.type, operator.special)
    reflected: Value | None = None
    if right.type is not left.type:
        reflected = numbered_special(right.type, operator.special + 1)
        # A subclass that has its own reflected method goes first, so that it can take over. So
        # does a class that a sequence would otherwise take for a count.
        if (
            reflected is not None
            and reflected is not numbered_special(left.type, operator.special + 1)
            and (
                right.type.is_subtype(left.type)
                or (
                    operator is MULTIPLY
                    and not right.type.is_builtin
                    and _is_builtin_sequence(left)
                )
            )
        ):
            if (result := call_special(reflected, right, left)) is not NOT_IMPLEMENTED:
                return result
            reflected = None
    if (
        forward is not None
        and (result := call_special(forward, left, right)) is not NOT_IMPLEMENTED
    ):
        return result
    return NOT_IMPLEMENTED if reflected is None else call_special(reflected, right, left)


@noinline
def operate(operator: Operator, left: Value, right: Value, in_place: bool = False) -> Value:
    if (on_ints := operator.on_ints) is not None and is_exact_int(left):
        if is_exact_int(right):
            return on_ints(left, right)
        if right is TRUE or right is FALSE:
            return on_ints(left, small_int(right is TRUE))
    if operator is ADD and is_exactly(left, Str) and is_exactly(right, Str):
        return concatenated(cast(Str, left), cast(Str, right))
    if operator is ADD and not in_place and is_exactly(left, List) and is_exactly(right, List):
        return list_add(cast(List, left), right)
    return _operate_by_methods(operator, left, right, in_place)


@noinline
def _operate_by_methods(operator: Operator, left: Value, right: Value, in_place: bool) -> Value:
    """A built-in sequence's `__add__` and `__mul__` leave their TypeErrors to this function."""
    if in_place and (special := numbered_special(left.type, operator.special + 2)) is not None:
        if (result := call_special(special, left, right)) is not NOT_IMPLEMENTED:
            return result
    if (result := _negotiate(operator, left, right)) is not NOT_IMPLEMENTED:
        return result
    first, second = left.type.name, right.type.name
    if operator is ADD and _is_builtin_sequence(left):
        kind = left.type.qualified_name
        raise TypeError(f'can only concatenate {kind} (not "{second}") to {kind}')
    if operator is MULTIPLY and (_is_builtin_sequence(left) or _is_builtin_sequence(right)):
        count = second if _is_builtin_sequence(left) else first
        raise TypeError(f"can't multiply sequence by non-int of type '{count}'")
    symbol = operator.augmented_symbol if in_place else operator.symbol
    raise TypeError(f"unsupported operand type(s) for {symbol}: '{first}' and '{second}'")


def _is_builtin_sequence(value: Value) -> bool:
    if not value.type.is_builtin:
        return False
    return find_special(value, "__len__") is not None and find_special(value, "__mul__") is not None


@noinline
def operate_on_one(name: Const[str], shown: Const[str], operand: Value) -> Value:
    special = find_special(operand, name)
    if special is None:
        raise TypeError(f"bad operand type for {shown}: '{operand.type.name}'")
    return call_special(special, operand)
