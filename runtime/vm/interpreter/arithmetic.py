"""Instructions for the operators. Small ints and floats never leave their handler."""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

from ipupyc.lower.subset import (
    Const,
    checked_add,
    checked_multiply,
    checked_subtract,
    i64,
    inline,
    likely,
    u32,
    u64,
)

from ..objects.singletons import make_bool
from ..protocols import operators
from ..protocols.operators import Operator, operate, operate_on_one
from ..protocols.truth import is_true
from ..values import SMALL_SHIFT, SMALL_TAG, Value, fits_small, make_float, small_int
from .frames import Frame
from .opcodes import Constant, Register, Small, Target, declare, opcode

# Each of these gives None where the answer needs more than it can do, or is an error.
OnInts = Callable[[Value, Value], "Value | None"]
OnFloats = Callable[[float, float], "Value | None"]


@inline
def both_small(left: Value, right: Value) -> bool:
    return left.bits & right.bits >= SMALL_TAG


@inline
def raised(value: Value) -> i64:
    """A small int moved to the top of the word, where the processor's overflow flag serves it."""
    return i64(value.bits << SMALL_SHIFT)


@inline
def _lowered(outcome: tuple[i64, bool]) -> Value | None:
    number, overflowed = outcome
    return cast(Value, u64(number) >> SMALL_SHIFT | SMALL_TAG) if likely(not overflowed) else None


@inline
def _add(left: Value, right: Value) -> Value | None:
    return _lowered(checked_add(raised(left), raised(right)))


@inline
def _subtract(left: Value, right: Value) -> Value | None:
    return _lowered(checked_subtract(raised(left), raised(right)))


@inline
def _multiply(left: Value, right: Value) -> Value | None:
    return _lowered(checked_multiply(raised(left), right.small))


@inline
def _true_divide(left: Value, right: Value) -> Value | None:
    return make_float(left.small / right.small) if right.small else None


@inline
def _floor_divide(left: Value, right: Value) -> Value | None:
    if likely(u64(left.small | right.small) < 2**32 and right.small != 0):
        return small_int(u32(left.small) // u32(right.small))
    return small_int(left.small // right.small) if right.small > 0 else None


@inline
def _modulo(left: Value, right: Value) -> Value | None:
    if likely(u64(left.small | right.small) < 2**32 and right.small != 0):
        return small_int(u32(left.small) % u32(right.small))
    return small_int(left.small % right.small) if right.small else None


@inline
def _bit_and(left: Value, right: Value) -> Value | None:
    return cast(Value, left.bits & right.bits)


@inline
def _bit_or(left: Value, right: Value) -> Value | None:
    return cast(Value, left.bits | right.bits)


@inline
def _bit_xor(left: Value, right: Value) -> Value | None:
    return cast(Value, left.bits ^ right.bits | SMALL_TAG)


@inline
def _shift_left(left: Value, right: Value) -> Value | None:
    shifted = raised(left) << right.small
    return _lowered((shifted, u64(right.small) >= 64 or shifted >> right.small != raised(left)))


@inline
def _shift_right(left: Value, right: Value) -> Value | None:
    return small_int(left.small >> min(right.small, 63)) if right.small >= 0 else None


@inline
def _add_floats(left: float, right: float) -> Value | None:
    return make_float(left + right)


@inline
def _subtract_floats(left: float, right: float) -> Value | None:
    return make_float(left - right)


@inline
def _multiply_floats(left: float, right: float) -> Value | None:
    return make_float(left * right)


@inline
def _divide_floats(left: float, right: float) -> Value | None:
    return make_float(left / right) if right != 0 else None


@inline
def as_double(number: Value) -> float:
    """A small int, which converts exactly, or a float."""
    return float(number.small) if number.is_small else number.double


@inline
def _calculate(
    operator: Const[Operator],
    on_ints: Const[OnInts | None],
    on_floats: Const[OnFloats | None],
    in_place: Const[bool],
    left: Value,
    right: Value,
) -> Value:
    result: Value | None = None
    if on_ints and likely(both_small(left, right)):
        result = on_ints(left, right)
    elif on_floats and likely(left.is_double and right.is_double):
        result = on_floats(left.double, right.double)
    elif on_floats and not left.is_object and not right.is_object:
        result = on_floats(as_double(left), as_double(right))
    if likely(result is not None):
        return cast(Value, result)
    return operate(operator, left, right, in_place)


def _declare(name: str, on_ints: OnInts | None, on_floats: OnFloats | None, in_place: bool) -> None:
    operator = getattr(operators, name.upper())
    full_name, doc = (
        "inplace_" * in_place + name,
        name.replace("_", " ").capitalize() + " in place" * in_place,
    )

    @declare(full_name, f"{doc}.")
    def with_register(frame: Frame, result: Target, left: Register, right: Register) -> None:
        frame[result] = _calculate(
            operator, on_ints, on_floats, in_place, frame[left], frame[right]
        )

    def with_constant(frame: Frame, result: Target, left: Register, right: Constant) -> None:
        second = frame.constant(right)
        frame[result] = _calculate(operator, on_ints, on_floats, in_place, frame[left], second)

    def with_small(frame: Frame, result: Target, left: Register, right: Small) -> None:
        second = small_int(right)
        frame[result] = _calculate(operator, on_ints, on_floats, in_place, frame[left], second)

    if name != "matrix_multiply":
        declare(f"{full_name}_constant", f"{doc}, with a constant on the right.")(with_constant)
    if name in ("add", "subtract"):
        declare(f"{full_name}_small", f"{doc}, with a small int on the right.")(with_small)


for _in_place in False, True:
    _declare("add", _add, _add_floats, _in_place)
    _declare("subtract", _subtract, _subtract_floats, _in_place)
    _declare("multiply", _multiply, _multiply_floats, _in_place)
    _declare("true_divide", _true_divide, _divide_floats, _in_place)
    _declare("floor_divide", _floor_divide, None, _in_place)
    _declare("modulo", _modulo, None, _in_place)
    _declare("bit_and", _bit_and, None, _in_place)
    _declare("bit_or", _bit_or, None, _in_place)
    _declare("bit_xor", _bit_xor, None, _in_place)
    _declare("shift_left", _shift_left, None, _in_place)
    _declare("shift_right", _shift_right, None, _in_place)
    _declare("power", None, None, _in_place)
    _declare("matrix_multiply", None, None, _in_place)


@opcode
def negate(frame: Frame, result: Target, operand: Register) -> None:
    """Unary minus."""
    value = frame[operand]
    if value.is_small and fits_small(-value.small):
        frame[result] = small_int(-value.small)
    elif value.is_double:
        frame[result] = make_float(-value.double)
    else:
        frame[result] = operate_on_one("__neg__", "unary -", value)


@opcode
def positive(frame: Frame, result: Target, operand: Register) -> None:
    """Unary plus."""
    frame[result] = operate_on_one("__pos__", "unary +", frame[operand])


@opcode
def invert(frame: Frame, result: Target, operand: Register) -> None:
    """Flip every bit."""
    value = frame[operand]
    if value.is_small:
        frame[result] = small_int(~value.small)
    else:
        frame[result] = operate_on_one("__invert__", "unary ~", value)


@opcode
def logical_not(frame: Frame, result: Target, operand: Register) -> None:
    """True for a false operand, and False for a true one."""
    frame[result] = make_bool(not is_true(frame[operand]))
