"""Unsigned arithmetic on runs of 32-bit digits, least significant first.

The caller supplies each result's room. Unless a function says otherwise, its target may be the
same memory as its first operand, and operands may have leading zeros.
"""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, Record, i64, inline, leading_zeros, size_of, u8, u32, u64

from ...memory.heap import checked_size, new_bytes
from ...port import fill_bytes, move_bytes
from ...tile import poll
from ..int import DIGIT_BITS

_DIGIT_MASK = 0xFFFF_FFFF
_KARATSUBA_DIGITS = 40  # Below this, long multiplication is faster.
_KARATSUBA_SLACK_DIGITS = 256  # Each level of its recursion rounds a few lengths up.


class Digits(Record):
    items: Ptr[u32]
    length: int

    @inline
    def at(self, index: int) -> u64:
        """A digit, or zero beyond the last."""
        return u64(self.items[index]) if index < self.length else u64(0)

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
        whole, part = int(dropped // DIGIT_BITS), dropped % DIGIT_BITS
        upper = self.at(whole + 2) << DIGIT_BITS | self.at(whole + 1)
        bits = upper << DIGIT_BITS - part | self.at(whole) >> part
        return bits, dropped, self.has_bits_below(dropped)

    def has_bits_below(self, position: i64) -> bool:
        whole = int(position // DIGIT_BITS)
        partial = self.at(whole) & (u64(1) << position % DIGIT_BITS) - 1
        return partial != 0 or self.below(whole).trimmed().length != 0


def new_digits(count: int) -> Ptr[u32]:
    return cast(Ptr[u32], new_bytes(checked_size(count, size_of(u32))))


@inline
def copy_digits(target: Ptr[u32], source: Digits) -> None:
    move_bytes(cast(Ptr[u8], target), cast(Ptr[u8], source.items), source.length * size_of(u32))


@inline
def clear_digits(target: Ptr[u32], count: int) -> None:
    fill_bytes(cast(Ptr[u8], target), 0, count * size_of(u32))


def compare_digits(left: Digits, right: Digits) -> int:
    """-1, 0 or 1, for trimmed digits."""
    if left.length != right.length:
        return -1 if left.length < right.length else 1
    for index in range(left.length - 1, -1, -1):
        if left.items[index] != right.items[index]:
            return -1 if left.items[index] < right.items[index] else 1
    return 0


def add_digits(target: Ptr[u32], longer: Digits, shorter: Digits) -> u32:
    """Write as many digits as the longer has, and give the carry."""
    carry: u64 = 0
    for index in range(longer.length):
        carry += u64(longer.items[index]) + shorter.at(index)
        target[index] = u32(carry)
        carry >>= DIGIT_BITS
    return u32(carry)


def subtract_digits(target: Ptr[u32], larger: Digits, smaller: Digits) -> None:
    borrow: i64 = 0
    for index in range(larger.length):
        borrow += i64(larger.items[index]) - i64(smaller.at(index))
        target[index] = u32(borrow)
        borrow >>= DIGIT_BITS


def shift_digits_up(target: Ptr[u32], source: Digits, bits: int) -> u32:
    """Shift by less than a digit, and give what came out at the top."""
    carry: u64 = 0
    for index in range(source.length):
        carry |= u64(source.items[index]) << bits
        target[index] = u32(carry)
        carry >>= DIGIT_BITS
    return u32(carry)


def shift_digits_down(target: Ptr[u32], source: Digits, bits: int) -> None:
    """Shift by less than a digit. The target may also lie below the source."""
    for index in range(source.length):
        target[index] = u32((source.at(index + 1) << DIGIT_BITS | source.items[index]) >> bits)


def multiply_by_digit(target: Ptr[u32], source: Digits, factor: u32, addend: u32 = 0) -> u32:
    """Give the carry."""
    carry = u64(addend)
    for index in range(source.length):
        carry += u64(source.items[index]) * factor
        target[index] = u32(carry)
        carry >>= DIGIT_BITS
    return u32(carry)


@inline
def divide_by_digit(target: Ptr[u32], source: Digits, divisor: u32) -> u32:
    """Give the remainder. This is inline so that a constant divisor becomes a multiplication."""
    rest: u64 = 0
    for index in range(source.length - 1, -1, -1):
        rest = rest << DIGIT_BITS | source.items[index]
        target[index] = u32(rest // divisor)
        rest %= divisor
    return u32(rest)


def multiply_digits(target: Ptr[u32], left: Digits, right: Digits) -> None:
    """Write as many digits as both have together, to memory that neither uses."""
    longer, shorter = (left, right) if left.length >= right.length else (right, left)
    if shorter.length < _KARATSUBA_DIGITS:
        _multiply_long(target, longer, shorter)
    else:
        needed = 4 * min(longer.length, 2 * shorter.length) + _KARATSUBA_SLACK_DIGITS
        _multiply_split(target, longer, shorter, new_digits(needed))


def _multiply_long(target: Ptr[u32], longer: Digits, shorter: Digits) -> None:
    target[longer.length] = multiply_by_digit(target, longer, shorter.items[0])
    for row in range(1, shorter.length):
        factor, line, carry = u64(shorter.items[row]), target + row, u64(0)
        for index in range(longer.length):
            carry += longer.items[index] * factor + line[index]
            line[index] = u32(carry)
            carry >>= DIGIT_BITS
        line[longer.length] = u32(carry)


def _multiply_split(target: Ptr[u32], longer: Digits, shorter: Digits, scratch: Ptr[u32]) -> None:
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


def divide_digits(quotient: Ptr[u32], rest: Ptr[u32], dividend: Digits, divisor: Digits) -> None:
    """Knuth's algorithm D, for a trimmed divisor of at least two digits and no longer dividend.

    `rest` is room for one digit more than the dividend has, and is left holding the remainder.
    """
    size = divisor.length
    shift = leading_zeros(divisor.items[size - 1])
    scaled = Digits(new_digits(size), size)
    shift_digits_up(scaled.items, divisor, shift)
    rest[dividend.length] = shift_digits_up(rest, dividend, shift)
    top, second = u64(scaled.items[size - 1]), u64(scaled.items[size - 2])
    for place in range(dividend.length - size, -1, -1):
        poll()
        window = rest + place
        head = u64(window[size]) << DIGIT_BITS | window[size - 1]
        guess = min(head // top, _DIGIT_MASK)
        spare = head - guess * top
        while spare <= _DIGIT_MASK and guess * second > spare << DIGIT_BITS | window[size - 2]:
            guess -= 1
            spare += top
        if _subtract_multiple(window, scaled, guess) > window[size]:
            guess -= 1
            add_digits(window, Digits(window, size), scaled)
        window[size], quotient[place] = 0, u32(guess)
    shift_digits_down(rest, Digits(rest, size), shift)


@inline
def _subtract_multiple(target: Ptr[u32], source: Digits, factor: u64) -> u64:
    """Give the borrow."""
    borrow: u64 = 0
    for index in range(source.length):
        # Only the last subtraction depends on the digit before, which keeps the chain short.
        difference = u64(target[index]) - source.items[index] * factor - borrow
        target[index] = u32(difference)
        borrow = u64(u32(-(difference >> DIGIT_BITS)))
    return borrow
