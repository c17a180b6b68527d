"""Unsigned arithmetic on runs of 64-bit digits, least significant first.

The caller supplies each result's room. Unless a function says otherwise, its target may be the
same memory as its first operand, and operands may have leading zeros.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from ipupyc.lower.subset import (
    Ptr,
    Record,
    checked_add,
    checked_subtract,
    i64,
    inline,
    leading_zeros,
    size_of,
    u8,
    u64,
)

from ...memory.heap import checked_size, new_bytes
from ...port import fill_bytes, move_bytes
from ...tile import poll
from ..int import DIGIT_BITS
from .wide import LARGEST_DIGIT, divisor_of, joined, multiply_add, raised

_KARATSUBA_DIGITS = 32  # Below this, long multiplication is faster.
_KARATSUBA_SLACK_DIGITS = 256  # Each level of its recursion rounds a few lengths up.


class Digits(Record):
    items: Ptr[u64]
    length: int

    @inline
    def at(self, index: int) -> u64:
        """A digit, or zero beyond the last."""
        return self.items[index] if index < self.length else u64(0)

    @inline
    def below(self, index: int) -> Digits:
        return Digits(self.items, min(index, self.length))

    @inline
    def above(self, index: int) -> Digits:
        return Digits(self.items + index, self.length - index)

    @inline
    def trimmed(self) -> Digits:
        """Without leading zeros."""
        length = self.length
        while length and not self.items[length - 1]:
            length -= 1
        return Digits(self.items, length)

    def bit_length(self) -> i64:
        """Of trimmed digits."""
        if self.length == 0:
            return 0
        return i64(self.length) * DIGIT_BITS - leading_zeros(self.items[self.length - 1])

    def leading_bits(self) -> tuple[u64, i64, bool]:
        """The first 64 bits of trimmed digits, how many follow them, and whether any is set."""
        dropped = max(self.bit_length() - 64, 0)
        return self.bits_from(dropped), dropped, self.has_bits_below(dropped)

    def bits_from(self, position: i64) -> u64:
        whole = int(position // DIGIT_BITS)
        return joined(self.at(whole + 1), self.at(whole), int(position % DIGIT_BITS))

    def has_bits_below(self, position: i64) -> bool:
        whole = int(position // DIGIT_BITS)
        partial = self.at(whole) & (u64(1) << position % DIGIT_BITS) - 1
        return partial != 0 or self.below(whole).trimmed().length != 0


def new_digits(count: int) -> Ptr[u64]:
    return cast(Ptr[u64], new_bytes(checked_size(count, size_of(u64))))


@inline
def copy_digits(target: Ptr[u64], source: Digits) -> None:
    move_bytes(cast(Ptr[u8], target), cast(Ptr[u8], source.items), source.length * size_of(u64))


@inline
def clear_digits(target: Ptr[u64], count: int) -> None:
    fill_bytes(cast(Ptr[u8], target), 0, count * size_of(u64))


def compare_digits(left: Digits, right: Digits) -> int:
    """-1, 0 or 1, for trimmed digits."""
    if left.length != right.length:
        return -1 if left.length < right.length else 1
    for index in range(left.length - 1, -1, -1):
        if left.items[index] != right.items[index]:
            return -1 if left.items[index] < right.items[index] else 1
    return 0


def _unrolled(count: int) -> Iterator[int]:
    """As `range`. Within a turn of four, a carry can stay in the processor's flag."""
    index = 0
    while index + 4 <= count:
        for offset in (0, 1, 2, 3):
            yield index + offset
        index += 4
    while index < count:
        yield index
        index += 1


def add_digits(target: Ptr[u64], longer: Digits, shorter: Digits) -> bool:
    """Write as many digits as the longer has, and give the carry."""
    carry, common = False, min(shorter.length, longer.length)
    for index in _unrolled(common):
        total, overflowed = checked_add(longer.items[index], shorter.items[index])
        target[index], carry = checked_add(total, u64(carry))
        carry |= overflowed
    for index in range(common, longer.length):
        target[index], carry = checked_add(longer.items[index], u64(carry))
    return carry


def subtract_digits(target: Ptr[u64], larger: Digits, smaller: Digits) -> None:
    borrow, common = False, min(smaller.length, larger.length)
    for index in _unrolled(common):
        difference, overflowed = checked_subtract(larger.items[index], smaller.items[index])
        target[index], borrow = checked_subtract(difference, u64(borrow))
        borrow |= overflowed
    for index in range(common, larger.length):
        target[index], borrow = checked_subtract(larger.items[index], u64(borrow))


def shift_digits_up(target: Ptr[u64], source: Digits, bits: int) -> u64:
    """Shift by less than a digit, and give what came out at the top."""
    below = u64(0)
    for index in range(source.length):
        target[index], below = raised(source.items[index], below, bits), source.items[index]
    return raised(0, below, bits)


def shift_digits_down(target: Ptr[u64], source: Digits, bits: int) -> None:
    """Shift by less than a digit. The target may also lie below the source."""
    for index in range(source.length):
        target[index] = joined(source.at(index + 1), source.items[index], bits)


def multiply_by_digit(target: Ptr[u64], source: Digits, factor: u64, carry: u64 = 0) -> u64:
    """Add in the given carry, and give the one that comes out."""
    for index in _unrolled(source.length):
        carry, target[index] = multiply_add(source.items[index], factor, carry)
    return carry


def divide_by_digit(target: Ptr[u64], source: Digits, digit: u64) -> u64:
    """Give the remainder."""
    if source.length <= 1:
        only = source.at(0)
        if source.length:
            target[0] = only // digit
        return only % digit
    divisor = divisor_of(digit)
    rest = raised(0, source.items[source.length - 1], divisor.shift)
    for index in range(source.length - 1, -1, -1):
        below = source.items[index - 1] if index else u64(0)
        target[index], rest = divisor.divide(
            rest, raised(source.items[index], below, divisor.shift)
        )
    return rest >> divisor.shift


def multiply_digits(target: Ptr[u64], left: Digits, right: Digits) -> None:
    """Write as many digits as both have together, to memory that neither uses."""
    longer, shorter = (left, right) if left.length >= right.length else (right, left)
    if left.items == right.items and 4 < left.length == right.length < 2 * _KARATSUBA_DIGITS:
        _square_long(target, left)
    elif shorter.length < _KARATSUBA_DIGITS:
        _multiply_long(target, longer, shorter)
    else:
        needed = 4 * min(longer.length, 2 * shorter.length) + _KARATSUBA_SLACK_DIGITS
        _multiply_split(target, longer, shorter, new_digits(needed))


def _multiply_long(target: Ptr[u64], longer: Digits, shorter: Digits) -> None:
    target[longer.length] = multiply_by_digit(target, longer, shorter.items[0])
    for row in range(1, shorter.length):
        target[row + longer.length] = _add_multiple(target + row, longer, shorter.items[row])


def _square_long(target: Ptr[u64], number: Digits) -> None:
    """Each product of two different digits comes twice, and is worked out once."""
    length = number.length
    target[0] = target[2 * length - 1] = 0
    target[length] = multiply_by_digit(target + 1, number.above(1), number.items[0])
    for row in range(1, length - 1):
        line = target + (2 * row + 1)
        target[row + length] = _add_multiple(line, number.above(row + 1), number.items[row])
    shift_digits_up(target, Digits(target, 2 * length), 1)
    carry = u64(0)
    for index in range(length):
        high, low = multiply_add(number.items[index], number.items[index], carry)
        target[2 * index], overflowed = checked_add(target[2 * index], low)
        target[2 * index + 1], overflowed = checked_add(target[2 * index + 1], high + overflowed)
        carry = u64(overflowed)


def _add_multiple(target: Ptr[u64], source: Digits, factor: u64) -> u64:
    """Give the carry."""
    carry = u64(0)
    for index in _unrolled(source.length):
        high, low = multiply_add(source.items[index], factor, target[index])
        target[index], overflowed = checked_add(low, carry)
        carry = high + overflowed
    return carry


def _multiply_split(target: Ptr[u64], longer: Digits, shorter: Digits, scratch: Ptr[u64]) -> None:
    """Karatsuba's method: three products of halves take the place of four."""
    total, half = longer.length + shorter.length, (longer.length + 1) // 2
    if shorter.length < _KARATSUBA_DIGITS:
        _multiply_long(target, longer, shorter)
        return
    poll()
    if shorter.length <= half:
        clear_digits(target, total)
        for start in range(0, longer.length, shorter.length):
            piece = longer.above(start).below(shorter.length)
            product = Digits(scratch, shorter.length + piece.length)
            _multiply_split(scratch, shorter, piece, scratch + product.length)
            add_digits(target + start, Digits(target + start, product.length), product)
        return
    _multiply_split(target, longer.below(half), shorter.below(half), scratch)
    _multiply_split(target + 2 * half, longer.above(half), shorter.above(half), scratch)
    first, second = Digits(scratch, half + 1), Digits(scratch + half + 1, half + 1)
    first.items[half] = add_digits(first.items, longer.below(half), longer.above(half))
    second.items[half] = add_digits(second.items, shorter.below(half), shorter.above(half))
    middle, whole = Digits(second.items + half + 1, 2 * half + 2), Digits(target, total)
    _multiply_split(middle.items, first, second, middle.items + middle.length)
    subtract_digits(middle.items, middle, whole.below(2 * half))
    subtract_digits(middle.items, middle, whole.above(2 * half))
    add_digits(target + half, whole.above(half), middle)


def divide_digits(quotient: Ptr[u64], rest: Ptr[u64], dividend: Digits, divisor: Digits) -> None:
    """Knuth's algorithm D, for a trimmed divisor of two digits or more that is not the longer.

    `rest` is room for one digit more than both have, and is left beginning with the remainder.
    """
    size = divisor.length
    shift = leading_zeros(divisor.items[size - 1])
    scaled = Digits(rest + dividend.length + 1, size)
    shift_digits_up(scaled.items, divisor, shift)
    rest[dividend.length] = shift_digits_up(rest, dividend, shift)
    top, second = divisor_of(scaled.items[size - 1]), scaled.items[size - 2]
    for place in range(dividend.length - size, -1, -1):
        poll()
        window, guess = rest + place, u64(LARGEST_DIGIT)
        spare, is_settled = checked_add(window[size - 1], top.scaled)
        if window[size] < top.scaled:
            (guess, spare), is_settled = top.divide(window[size], window[size - 1]), False
        while not is_settled:
            high, low = multiply_add(guess, second, 0)
            if high < spare or (high == spare and low <= window[size - 2]):
                break
            guess -= 1
            spare, is_settled = checked_add(spare, top.scaled)
        if _subtract_multiple(window, scaled, guess) > window[size]:
            guess -= 1
            add_digits(window, Digits(window, size), scaled)
        quotient[place] = guess
    shift_digits_down(rest, Digits(rest, size), shift)


@inline
def _subtract_multiple(target: Ptr[u64], source: Digits, factor: u64) -> u64:
    """Give the borrow."""
    borrow = u64(0)
    for index in _unrolled(source.length):
        high, low = multiply_add(source.items[index], factor, 0)
        # Only the second subtraction waits for the digit before, which keeps the chain short.
        difference, overflowed = checked_subtract(target[index], low)
        target[index], overflowed_again = checked_subtract(difference, borrow)
        borrow = high + overflowed + overflowed_again
    return borrow
