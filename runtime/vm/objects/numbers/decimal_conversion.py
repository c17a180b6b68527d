"""Between floats and decimal digits, exactly, with neither tables nor the C library.

Each conversion is one scaling of a long integer by powers of two and ten, which remembers whether
it lost anything. That integer has only a few digits unless the float's exponent is extreme.
"""

from __future__ import annotations

from typing import Annotated

from ipupyc.lower.subset import Inline, Ptr, Struct, i64, inline, local, table, u8, u64

from ..int import DIGIT_BITS
from .digits import (
    Digits,
    clear_digits,
    copy_digits,
    divide_by_digit,
    multiply_by_digit,
    shift_digits_down,
)
from .real_conversion import FRACTION_BITS, INFINITY, LEAST_EXPONENT, nearest_float, split_float

# No float, and no point halfway between two, has more significant digits than this.
MOST_DIGITS = 774
_CHUNK_DIGITS, _CHUNK = 18, 10**18
_LARGEST_FIVES = 27  # The highest power of five that is a single digit.
_FIVES: Ptr[u64] = table(u64, [5**power for power in range(_LARGEST_FIVES + 1)], "powers of five")


class _Scaled(Struct):
    length: int
    is_inexact: bool
    items: Annotated[Ptr[u64], Inline(44)]  # Enough for MOST_DIGITS, scaled to the least float.

    @property
    @inline
    def digits(self) -> Digits:
        return Digits(self.items, self.length)

    def start_from(self, number: u64) -> None:
        self.items[0], self.length, self.is_inexact = number, number != 0, False

    def multiply(self, factor: u64, addend: u64 = 0) -> None:
        if carry := multiply_by_digit(self.items, self.digits, factor, addend):
            self.items[self.length] = carry
            self.length += 1

    def scale(self, twos: int, tens: int) -> None:
        """Multiply by these powers of two and ten, and round down."""
        twos += tens
        for left in range(tens, 0, -_LARGEST_FIVES):
            self.multiply(_FIVES[min(left, _LARGEST_FIVES)])
        whole, part = abs(twos) // DIGIT_BITS, abs(twos) % DIGIT_BITS
        if twos >= 0:
            self.multiply(u64(1) << part)
            copy_digits(self.items + whole, self.digits)
            clear_digits(self.items, whole)
            self.length += whole
        else:
            self.is_inexact |= self.digits.has_bits_below(-twos)
            self.length = max(self.length - whole, 0)
            shift_digits_down(self.items, Digits(self.items + whole, self.length), part)
        for left in range(-tens, 0, -_LARGEST_FIVES):
            divisor = _FIVES[min(left, _LARGEST_FIVES)]
            self.is_inexact |= divide_by_digit(self.items, self.digits, divisor) != 0
        self.length = self.digits.trimmed().length

    def round_from(self, number: float, places: int) -> int:
        """Become a float's magnitude in units of its last decimal place, with ties to even.

        Gives the places that were kept: those beyond could only be zeros.
        """
        mantissa, exponent = split_float(number)
        places = min(places, max(-exponent, 0))
        self.start_from(mantissa)
        self.scale(exponent + 1, places)
        last = self.digits.at(0)
        self.multiply(1, u64(last & 1 == 1 and (self.is_inexact or last & 2 == 2)))
        self.scale(-1, 0)
        self.is_inexact = False
        return places

    def to_float(self, tens: int) -> float:
        # 1700 / 512 is just below the binary logarithm of ten. This leaves about 64 bits.
        twos = 64 - int(self.digits.bit_length()) - (tens * 1700 >> 9)
        self.scale(twos, tens)
        leading, dropped, has_more = self.digits.leading_bits()
        return nearest_float(leading, dropped - twos, has_more or self.is_inexact)


class Decimal(Struct):
    """A magnitude, 0.DIGITS times ten to the power of `point`. Get one with `local(Decimal)`."""

    count: int  # Of the digits, whose first and last are not zero. Zero has none.
    point: int
    digits: Annotated[Ptr[u8], Inline(MOST_DIGITS + _CHUNK_DIGITS)]  # As characters.

    def set_shortest(self, number: float) -> None:
        """The fewest digits that read back as this finite float, and of those the nearest."""
        scaled, tens = local(_Scaled), 0
        if number != 0:
            whole, tens = _shortest(number, scaled)
            scaled.start_from(whole)
        self._spell(scaled, tens)

    def set_fixed(self, number: float, places: int) -> None:
        scaled = local(_Scaled)
        self._spell(scaled, -scaled.round_from(number, places))

    def set_significant(self, number: float, count: int) -> None:
        count = min(count, MOST_DIGITS)
        mantissa, exponent = split_float(number)
        scaled = local(_Scaled)
        scaled.start_from(mantissa)
        point = _tens_in(exponent + int(scaled.digits.bit_length()) - 1) + 1
        scaled.scale(exponent, -point)
        point += scaled.length  # What is left is 1 if the estimate was too low, and else nothing.
        self.set_fixed(number, count - point)

    def _spell(self, scaled: _Scaled, tens: int) -> None:
        start = end = MOST_DIGITS + _CHUNK_DIGITS
        while scaled.length:
            chunk = divide_by_digit(scaled.items, scaled.digits, _CHUNK)
            scaled.length = scaled.digits.trimmed().length
            stop = start - _CHUNK_DIGITS
            while chunk or (scaled.length and start > stop):
                start -= 1
                self.digits[start] = ord("0") + chunk % 10
                chunk //= 10
        self.point = end - start + tens if end > start else 1
        while end > start and self.digits[end - 1] == ord("0"):
            end -= 1
        self.count = end - start
        for index in range(self.count):
            self.digits[index] = self.digits[start + index]

    def to_float(self) -> float:
        """Here the digits may end in zeros."""
        if self.count == 0 or self.point < -324:
            return 0.0
        if self.point > 310:
            return INFINITY
        scaled = local(_Scaled)
        for start in range(0, self.count, _CHUNK_DIGITS):
            chunk, size = i64(0), i64(1)
            for index in range(start, min(start + _CHUNK_DIGITS, self.count)):
                chunk, size = chunk * 10 + self.digits[index] - ord("0"), size * 10
            scaled.multiply(u64(size), u64(chunk))
        return scaled.to_float(self.point - self.count)


def round_to_places(number: float, places: int) -> float:
    """A finite float's magnitude, rounded in decimal; infinite if that is too large."""
    scaled = local(_Scaled)
    return scaled.to_float(-scaled.round_from(number, places))


@inline
def _tens_in(twos: int, of_three_quarters: bool = False) -> int:
    """The decimal logarithm of a power of two, rounded down."""
    return twos * 1262611 - (524031 if of_three_quarters else 0) >> 22


def _shortest(number: float, scaled: _Scaled) -> tuple[u64, int]:
    """Giulietti's Schubfach method, which gives a whole number and a power of ten.

    The power is such that the interval of reals that round to the float holds at least one
    multiple of it, and at most one of the next. Positions are in quarters of that power.
    """
    mantissa, exponent = split_float(number)
    is_lopsided = mantissa == 2**FRACTION_BITS and exponent > LEAST_EXPONENT
    tens = _tens_in(exponent, is_lopsided)
    middle = _position(4 * mantissa, exponent, tens, scaled)
    # The ends are ties, which belong to the float only if it is even.
    lower = _position(4 * mantissa - 2 + is_lopsided, exponent, tens, scaled) + (mantissa & 1)
    upper = _position(4 * mantissa + 2, exponent, tens, scaled) - (mantissa & 1)
    coarse, fine = middle // 40, middle // 4
    if coarse and (lower <= 40 * coarse) != (40 * coarse + 40 <= upper):
        return coarse + (40 * coarse + 40 <= upper), tens + 1
    if (lower <= 4 * fine) != (4 * fine + 4 <= upper):
        return fine + (4 * fine + 4 <= upper), tens
    return fine + (middle + (fine & 1) > 4 * fine + 2), tens


def _position(quarters: u64, exponent: int, tens: int, scaled: _Scaled) -> u64:
    """Rounded to odd, so that it compares with an even number as the exact value would."""
    scaled.start_from(quarters)
    scaled.scale(exponent, -tens)
    return scaled.digits.at(0) | scaled.is_inexact
