"""Shifts and bit operations, which see an int as two's complement that goes on for ever."""

from __future__ import annotations

from enum import IntEnum
from typing import cast

from ipupyc.lower.subset import checked_add, i64, inline, local, noinline, u64

from ...values import Value, small_int
from ..int import DIGIT_BITS, Int, make_int
from .arithmetic import int_sign, int_subtract
from .big import (
    Room,
    digits_of,
    int_from_pair,
    low_bits,
    machine_of,
    new_big,
    settle,
    single_digit,
    spread,
)
from .digits import shift_digits_down, shift_digits_up
from .wide import raised


class _Gate(IntEnum):
    AND = 0
    OR = 1
    XOR = 2


def int_invert(number: Value) -> Value:
    return int_subtract(small_int(-1), number)


def int_and(left: Value, right: Value) -> Value:
    if single_digit(left)[1] or single_digit(right)[1]:
        return int_from_pair(0, low_bits(left) & low_bits(right))
    return _combine(_Gate.AND, left, right)


def int_or(left: Value, right: Value) -> Value:
    return _combine(_Gate.OR, left, right)


def int_xor(left: Value, right: Value) -> Value:
    return _combine(_Gate.XOR, left, right)


@inline
def _apply(gate: _Gate, left: u64, right: u64) -> u64:
    return left & right if gate == _Gate.AND else left | right if gate == _Gate.OR else left ^ right


@inline
def complement(digit: u64, is_negative: bool, carry: bool) -> tuple[u64, bool]:
    """One digit, to or from two's complement, and the next carry. The first carry is set."""
    return checked_add(~digit, u64(carry)) if is_negative else (digit, carry)


@inline
def _combine(gate: _Gate, left: Value, right: Value) -> Value:
    (one, is_single), (two, is_also_single) = single_digit(left), single_digit(right)
    if is_single and is_also_single:
        return int_from_pair(0, _apply(gate, one, two))
    return _combine_digits(gate, left, right)


@noinline
def _combine_digits(gate: _Gate, left: Value, right: Value) -> Value:
    left_bits, left_fits = machine_of(left)
    right_bits, right_fits = machine_of(right)
    if left_fits and right_fits:
        return make_int(i64(_apply(gate, u64(left_bits), u64(right_bits))))
    first, second = spread(left, local(Room)), spread(right, local(Room))
    is_negative = _apply(gate, u64(first.is_negative), u64(second.is_negative)) != 0
    length = max(first.length, second.length) + is_negative
    for operand in first, second:
        if gate == _Gate.AND and not operand.is_negative:
            length = min(length, operand.length)
    made = new_big(length, is_negative)
    first_carry = second_carry = carry = True
    for index in range(length):
        one, first_carry = complement(digits_of(first).at(index), first.is_negative, first_carry)
        two, second_carry = complement(
            digits_of(second).at(index), second.is_negative, second_carry
        )
        digit, carry = complement(_apply(gate, one, two), is_negative, carry)
        made.digits[index] = digit
    return settle(made)


def _distance(count: Value) -> i64:
    if int_sign(count) < 0:
        raise ValueError("negative shift count")
    return machine_of(count)[0]


def int_shift_left(number: Value, count: Value) -> Value:
    distance = _distance(count)
    if int_sign(number) and not count.is_small and cast(Int, count).length > 1:
        raise OverflowError("too many digits in integer")
    return shifted_left(number, distance)


def int_shift_right(number: Value, count: Value) -> Value:
    return shifted_right(number, _distance(count))


def shifted_left(number: Value, distance: i64) -> Value:
    digit, is_single = single_digit(number)
    if is_single and distance < DIGIT_BITS:
        return int_from_pair(raised(0, digit, int(distance)), digit << distance)
    if number.is_small and distance < 64 and number.small << distance >> distance == number.small:
        return make_int(number.small << distance)
    source = spread(number, local(Room))
    if source.length == 0:
        return small_int(0)
    whole, part = distance // DIGIT_BITS, int(distance % DIGIT_BITS)
    made = new_big(whole + source.length + 1, source.is_negative)
    made.digits[made.length - 1] = shift_digits_up(made.digits + whole, digits_of(source), part)
    return settle(made)


def shifted_right(number: Value, distance: i64) -> Value:
    digit, is_single = single_digit(number)
    if is_single and distance < DIGIT_BITS:
        return int_from_pair(0, digit >> distance)
    bits, fits = machine_of(number)
    if fits:
        return make_int(bits >> min(distance, 63))
    source = cast(Int, number)
    if source.is_negative:
        return int_invert(shifted_right(int_invert(number), distance))
    if distance // DIGIT_BITS >= source.length:
        return small_int(0)
    kept = digits_of(source).above(int(distance // DIGIT_BITS))
    made = new_big(kept.length, False)
    shift_digits_down(made.digits, kept, int(distance % DIGIT_BITS))
    return settle(made)
