"""Arithmetic by the shortest methods rather than the fastest. A small heap holds no long ints."""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from ipupyc.lower.subset import local, u64

from ..metal.standing_in import replaces
from ..vm import libm
from ..vm.image.objects import image_value
from ..vm.objects.int import DIGIT_BITS, Int
from ..vm.objects.numbers import (
    arithmetic,
    digits,
    float_methods,
    int_methods,
    powers,
    real_conversion,
)
from ..vm.objects.numbers.arithmetic import int_multiply, int_sign
from ..vm.objects.numbers.big import Room, digits_of, new_big, settle, spread
from ..vm.objects.numbers.digits import compare_digits, subtract_digits
from ..vm.objects.numbers.float_methods import float_operand, is_int_or_float
from ..vm.objects.numbers.real_conversion import is_finite, is_nan
from ..vm.objects.singletons import NONE, NOT_IMPLEMENTED
from ..vm.values import Value, make_float, small_int

_HALF: Value = image_value(0.5)


@replaces(digits._unrolled)
def _one_by_one(count: int) -> Iterator[int]:
    for index in range(count):
        yield index


@replaces(arithmetic.int_add)
def _add(left: Value, right: Value) -> Value:
    return arithmetic._sum(left, right, subtracts=False)


@replaces(arithmetic.int_multiply)
def _multiply(left: Value, right: Value) -> Value:
    first, second = spread(left, local(Room)), spread(right, local(Room))
    made = new_big(first.length + second.length, first.is_negative != second.is_negative)
    for row in range(second.length):
        carry = digits._add_multiple(made.digits + row, digits_of(first), second.digits[row])
        made.digits[row + first.length] = carry
    return settle(made)


@replaces(arithmetic.divide_towards_zero)
def _divide(left: Value, right: Value) -> tuple[Value, Value]:
    """A bit at a time."""
    dividend, divisor = spread(left, local(Room)), spread(right, local(Room))
    if divisor.length == 0:
        raise ZeroDivisionError("integer division or modulo by zero")
    quotient = new_big(dividend.length, dividend.is_negative != divisor.is_negative)
    rest = new_big(divisor.length + 1, dividend.is_negative)
    for position in range(dividend.length * DIGIT_BITS - 1, -1, -1):
        index, bit = position // DIGIT_BITS, u64(1) << position % DIGIT_BITS
        digits.add_digits(rest.digits, digits_of(rest), digits_of(rest))
        rest.digits[0] |= dividend.digits[index] & bit != 0
        if compare_digits(digits_of(rest).trimmed(), digits_of(divisor)) >= 0:
            subtract_digits(rest.digits, digits_of(rest), digits_of(divisor))
            quotient.digits[index] |= bit
    return settle(quotient), settle(rest)


@replaces(real_conversion.float_from_int)
def _to_float(number: Value) -> float:
    if number.is_small:
        return float(number.small)
    big = cast(Int, number)
    leading, dropped, has_more = digits_of(big).leading_bits()
    result = float(leading | has_more)
    for _ in range(int(dropped)):
        result += result
    if not is_finite(result):
        raise OverflowError("int too large to convert to float")
    return -result if big.is_negative else result


# Powers. An exponent that is a constant arrives as itself, so a square needs no general power.


@replaces(int_methods._plain_power)
def _int_power(base: Value, exponent: Value) -> Value:
    if exponent is small_int(2):
        return int_multiply(base, base)
    if int_sign(exponent) < 0:
        return _real_power(_to_float(base), _to_float(exponent))
    return powers._square_and_multiply(base, exponent, None)


@replaces(float_methods._power)
def _float_power(base: Value, exponent: Value, modulus: Value) -> Value:
    if modulus is not NONE:
        raise TypeError("pow() 3rd argument not allowed unless all arguments are integers")
    if not is_int_or_float(base) or not is_int_or_float(exponent):
        return NOT_IMPLEMENTED
    number = float_operand(base)
    if exponent is small_int(2):
        return _checked(number * number, number, 2.0)
    if exponent is _HALF:
        return _checked(libm.sqrt(number if is_finite(number) else abs(number)) + 0.0, number, 0.5)
    return _real_power(number, float_operand(exponent))


@replaces(float_methods.float_power)
def _real_power(base: float, exponent: float) -> Value:
    return _checked(libm.pow(base, exponent), base, exponent)


def _checked(result: float, base: float, exponent: float) -> Value:
    if is_finite(result) or not is_finite(base) or not is_finite(exponent):
        return make_float(result)
    if base == 0:
        raise ZeroDivisionError("0.0 cannot be raised to a negative power")
    if is_nan(result):
        raise NotImplementedError("this power is complex, which needs --whole-interpreter")
    raise OverflowError("(34, 'Numerical result out of range')")
