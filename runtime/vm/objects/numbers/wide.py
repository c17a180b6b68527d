"""Products and quotients that are twice as wide as a digit."""

from __future__ import annotations

from ipupyc.lower.subset import (
    Record,
    checked_add,
    inline,
    leading_zeros,
    multiply_high,
    u64,
    unlikely,
)

from ..int import DIGIT_BITS

LARGEST_DIGIT: int = 2**DIGIT_BITS - 1
_HALF_BITS = DIGIT_BITS // 2
_HALF_MASK: int = 2**_HALF_BITS - 1


@inline
def multiply_add(left: u64, right: u64, addend: u64) -> tuple[u64, u64]:
    """The high digit and the low one."""
    low, carry = checked_add(left * right, addend)
    return multiply_high(left, right) + carry, low


@inline
def joined(high: u64, low: u64, dropped: int) -> u64:
    """The digit that is left of two after dropping the last bits, from none to 63."""
    return high << 1 << DIGIT_BITS - 1 - dropped | low >> dropped


@inline
def raised(high: u64, low: u64, bits: int) -> u64:
    """The high digit, once both are shifted up by from none to 63 bits."""
    return high << bits | low >> 1 >> DIGIT_BITS - 1 - bits


class Divisor(Record):
    """A digit made ready to divide by, with multiplications, as Möller and Granlund describe."""

    scaled: u64  # The digit, shifted until its top bit is set.
    shift: int
    reciprocal: u64  # (2**128 - 1) // scaled, without its leading bit.

    @inline
    def divide(self, high: u64, low: u64) -> tuple[u64, u64]:
        """The quotient and the remainder by `scaled`, which must exceed the high digit."""
        quotient, fraction = multiply_add(self.reciprocal, high, low)
        quotient += high + 1
        rest = low - quotient * self.scaled
        is_over = rest > fraction
        quotient, rest = quotient - is_over, rest + (self.scaled & -u64(is_over))
        if unlikely(rest >= self.scaled):
            return quotient + 1, rest - self.scaled
        return quotient, rest

    @inline
    def reduced_product(self, left: u64, right: u64) -> u64:
        """Of two numbers below the digit, modulo the digit."""
        return self.divide(*multiply_add(left << self.shift, right, 0))[1] >> self.shift


def divisor_of(digit: u64) -> Divisor:
    """The reciprocal comes from a long division in half digits, which any machine can do."""
    shift = leading_zeros(digit)
    scaled = digit << shift
    upper, lower = scaled >> _HALF_BITS, scaled & _HALF_MASK
    rest, reciprocal = ~scaled, u64(0)
    for _ in range(2):
        guess = min(rest // upper, _HALF_MASK)
        spare = rest - guess * upper
        while spare <= _HALF_MASK and guess * lower > spare << _HALF_BITS | _HALF_MASK:
            guess, spare = guess - 1, spare + upper
        rest = (rest << _HALF_BITS | _HALF_MASK) - guess * scaled
        reciprocal = reciprocal << _HALF_BITS | guess
    return Divisor(scaled, shift, reciprocal)
