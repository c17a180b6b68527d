"""Sums, products, quotients and order. Operands are any ints, and results are exactly ints."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import (
    checked_add,
    checked_multiply,
    inline,
    local,
    multiply_high,
    noinline,
    stack,
    u64,
)

from ...values import Value, small_int
from ..int import Int, make_int
from .big import (
    Room,
    digits_of,
    exact_int,
    int_from_digits,
    int_from_pair,
    machine_of,
    new_big,
    settle,
    single_digit,
    spread,
)
from .digits import (
    Digits,
    add_digits,
    compare_digits,
    divide_by_digit,
    divide_digits,
    multiply_digits,
    new_digits,
    subtract_digits,
)

_STACK_DIGITS = 16


@inline
def int_sign(number: Value) -> int:
    if number.is_small:
        return (number.small > 0) - (number.small < 0)
    return -1 if cast(Int, number).is_negative else min(cast(Int, number).length, 1)


def int_compare(left: Value, right: Value) -> int:
    """-1, 0 or 1."""
    first, second = spread(left, local(Room)), spread(right, local(Room))
    if first.is_negative != second.is_negative:
        return -1 if first.is_negative else 1
    order = compare_digits(digits_of(first), digits_of(second))
    return -order if first.is_negative else order


def int_negate(number: Value) -> Value:
    if number.is_small:
        return make_int(-number.small)
    return int_from_digits(digits_of(cast(Int, number)), not cast(Int, number).is_negative)


def int_absolute(number: Value) -> Value:
    return int_negate(number) if int_sign(number) < 0 else exact_int(number)


def int_add(left: Value, right: Value) -> Value:
    if left.is_small and right.is_small:
        return make_int(left.small + right.small)
    (first, is_single), (second, is_also_single) = single_digit(left), single_digit(right)
    if is_single and is_also_single:
        total, carry = checked_add(first, second)
        return int_from_pair(u64(carry), total)
    return _sum(left, right, subtracts=False)


def int_subtract(left: Value, right: Value) -> Value:
    if left.is_small and right.is_small:
        return make_int(left.small - right.small)
    return _sum(left, right, subtracts=True)


@noinline
def _sum(left: Value, right: Value, subtracts: bool) -> Value:
    first, second = spread(left, local(Room)), spread(right, local(Room))
    larger, smaller = digits_of(first), digits_of(second)
    is_negative, signs_differ = (
        first.is_negative,
        first.is_negative ^ second.is_negative ^ subtracts,
    )
    if compare_digits(larger, smaller) < 0:
        larger, smaller, is_negative = smaller, larger, is_negative ^ signs_differ
    made = new_big(larger.length + 1, is_negative)
    if signs_differ:
        subtract_digits(made.digits, larger, smaller)
    else:
        made.digits[larger.length] = add_digits(made.digits, larger, smaller)
    return settle(made)


def int_multiply(left: Value, right: Value) -> Value:
    (first, is_single), (second, is_also_single) = single_digit(left), single_digit(right)
    if is_single and is_also_single:
        return int_from_pair(multiply_high(first, second), first * second)
    return _product(left, right)


@noinline
def _product(left: Value, right: Value) -> Value:
    if left.is_small and right.is_small:
        product, overflowed = checked_multiply(left.small, right.small)
        if not overflowed:
            return make_int(product)
    first, second = spread(left, local(Room)), spread(right, local(Room))
    if first.length == 0 or second.length == 0:
        return small_int(0)
    made = new_big(first.length + second.length, first.is_negative != second.is_negative)
    multiply_digits(made.digits, digits_of(first), digits_of(second))
    return settle(made)


def int_floor_divide(left: Value, right: Value) -> Value:
    return int_divmod(left, right)[0]


def int_modulo(left: Value, right: Value) -> Value:
    if int_sign(right) == 0:
        raise ZeroDivisionError("integer modulo by zero")
    (dividend, is_single), (divisor, is_also_single) = single_digit(left), single_digit(right)
    if is_single and is_also_single:
        return int_from_pair(0, dividend % divisor)
    return int_divmod(left, right)[1]


def int_divmod(left: Value, right: Value) -> tuple[Value, Value]:
    dividend, fits = machine_of(left)
    if fits and right.is_small and right.small > 0:
        return make_int(dividend // right.small), small_int(dividend % right.small)
    quotient, remainder = divide_towards_zero(left, right)
    if int_sign(remainder) == -int_sign(right):
        return int_subtract(quotient, small_int(1)), int_add(remainder, right)
    return quotient, remainder


def divide_towards_zero(left: Value, right: Value) -> tuple[Value, Value]:
    """The quotient, and a remainder with the dividend's sign."""
    dividend, divisor = spread(left, local(Room)), spread(right, local(Room))
    if divisor.length == 0:
        raise ZeroDivisionError("integer division or modulo by zero")
    if dividend.length < divisor.length:
        return small_int(0), exact_int(left)
    is_negative = dividend.is_negative != divisor.is_negative
    quotient = new_big(dividend.length - divisor.length + 1, is_negative)
    size, needed = divisor.length, dividend.length + divisor.length + 1
    rest = stack(u64, _STACK_DIGITS) if needed <= _STACK_DIGITS or size == 1 else new_digits(needed)
    if size == 1:
        rest[0] = divide_by_digit(quotient.digits, digits_of(dividend), divisor.digits[0])
    else:
        divide_digits(quotient.digits, rest, digits_of(dividend), digits_of(divisor))
    return settle(quotient), int_from_digits(Digits(rest, size), dividend.is_negative)
