"""Lets one algorithm serve every int: operands are spread into digits, and results are settled."""

from __future__ import annotations

from typing import Annotated, cast

from ipupyc.lower.subset import Inline, Ptr, Struct, i64, inline, local, size_of, u64

from ...memory.heap import checked_size, new, new_inline
from ...values import SMALL_LIMIT, Value, is_exactly, small_int
from ..int import Int, make_unsigned
from .digits import Digits, copy_digits


class Room(Struct):
    """Stack space for an Int of one digit, which Python must never see."""

    words: Annotated[Ptr[u64], Inline(3)]


@inline
def spread(number: Value, room: Room) -> Int:
    """Any int as an Int. A small one is laid out in the room, so pass `local(Room)`."""
    if not number.is_small:
        return cast(Int, number)
    made = cast(Int, room)
    made.length, made.is_negative = number.small != 0, number.small < 0
    made.digits[0] = u64(abs(number.small))
    return made


@inline
def digits_of(number: Int) -> Digits:
    return Digits(number.digits, number.length)


@inline
def new_big(length: i64, is_negative: bool) -> Int:
    """Cleared digits for the caller to fill and then `settle`."""
    made = new(Int, checked_size(length, size_of(u64)))
    made.length, made.is_negative = length, is_negative
    return made


def settle(result: Int) -> Value:
    """Drop a new Int's leading zeros, and make it small if it fits."""
    digits = digits_of(result).trimmed()
    result.length = digits.length
    if digits.length <= 1 and (magnitude := digits.at(0)) < u64(SMALL_LIMIT) + result.is_negative:
        return small_int(-i64(magnitude) if result.is_negative else i64(magnitude))
    return result


def int_from_digits(digits: Digits, is_negative: bool) -> Value:
    if digits.length == 1 and digits.items[0] < SMALL_LIMIT:
        return small_int(-i64(digits.items[0]) if is_negative else i64(digits.items[0]))
    made = new_big(digits.length, is_negative)
    copy_digits(made.digits, digits)
    return settle(made)


def exact_int(number: Value) -> Value:
    """The plain int that a bool, or an instance of another subclass, stands for."""
    if number.is_small or is_exactly(number, Int):
        return number
    big = cast(Int, number)
    if big.length <= 1 and not big.is_negative:
        return make_unsigned(digits_of(big).at(0))
    return int_from_digits(digits_of(big), big.is_negative)


@inline
def machine_of(number: Value) -> tuple[i64, bool]:
    """An int's value, and whether it fits. If not, the nearest value that does."""
    if number.is_small:
        return number.small, True
    return cast(Int, number).to_machine()


@inline
def low_bits(number: Value) -> u64:
    """The last 64 bits of an int's two's complement."""
    if number.is_small:
        return u64(number.small)
    big = cast(Int, number)
    magnitude = digits_of(big).at(0)
    return -magnitude if big.is_negative else magnitude


@inline
def single_digit(number: Value) -> tuple[u64, bool]:
    """An int's last digit, and whether that is all of it: it is neither longer nor negative."""
    if number.is_small:
        return u64(number.small), number.small >= 0
    big = cast(Int, number)
    return digits_of(big).at(0), big.length <= 1 and not big.is_negative


@inline
def int_from_pair(high: u64, low: u64) -> Value:
    if high == 0 and low < SMALL_LIMIT:
        return small_int(i64(low))
    made = new_inline(Int, 2 * size_of(u64))
    made.length, made.digits[0], made.digits[1] = 1 + (high != 0), low, high
    return made


def bit_length_of(number: Value) -> i64:
    return digits_of(spread(number, local(Room))).bit_length()
