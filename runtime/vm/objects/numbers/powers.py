"""Powers, roots and common divisors of ints."""

from __future__ import annotations

from ipupyc.lower.subset import i64, local, u64

from ... import libm
from ...memory.bitmaps import GRANULE_BYTES
from ...tile import poll, tile
from ...values import Value, small_int
from ..exception import raise_memory_error
from ..int import DIGIT_BITS, make_int, make_unsigned
from .arithmetic import (
    divide_towards_zero,
    int_absolute,
    int_add,
    int_compare,
    int_divmod,
    int_floor_divide,
    int_modulo,
    int_multiply,
    int_sign,
    int_subtract,
)
from .big import Room, bit_length_of, digits_of, low_bits, machine_of, spread
from .bitwise import shifted_left, shifted_right
from .wide import divisor_of

_LEADING_BITS = 62  # With room for a sign and a carry in an i64.


def refuse_if_beyond_memory(bits: float) -> None:
    """Spare the long work towards a result of this size, if the tile could never hold it."""
    if bits > 8.0 * GRANULE_BYTES * tile.heap.granules:
        raise_memory_error()


def binary_logarithm(number: Value) -> float:
    """Roughly, of an int's magnitude."""
    leading, dropped, _ = digits_of(spread(number, local(Room))).leading_bits()
    return libm.log2(float(leading)) + dropped


def int_power(base: Value, exponent: Value) -> Value:
    """For an exponent that is not negative."""
    times = machine_of(exponent)[0]
    if times == 2:
        return int_multiply(base, base)
    if times > 64 and int_sign(base):
        refuse_if_beyond_memory(binary_logarithm(base) * times)
    if base is small_int(2):
        return shifted_left(small_int(1), times)
    return _square_and_multiply(base, exponent, None)


def _square_and_multiply(base: Value, exponent: Value, modulus: Value | None) -> Value:
    bits, result = digits_of(spread(exponent, local(Room))), small_int(1)
    for position in range(bits.bit_length() - 1, -1, -1):
        poll()
        result = _reduced(int_multiply(result, result), modulus)
        if bits.bits_from(position) & 1:
            result = _reduced(int_multiply(result, base), modulus)
    return _reduced(result, modulus)


def _reduced(number: Value, modulus: Value | None) -> Value:
    return number if modulus is None else int_modulo(number, modulus)


def modular_power(base: Value, exponent: Value, modulus: Value) -> Value:
    if int_sign(modulus) == 0:
        raise ValueError("pow() 3rd argument cannot be 0")
    if int_sign(exponent) < 0:
        base = _inverse(base, int_absolute(modulus))
    base = int_modulo(base, modulus)
    if int_sign(modulus) < 0 or not 1 < bit_length_of(modulus) <= DIGIT_BITS:
        return _square_and_multiply(base, exponent, modulus)
    divisor, factor, result = divisor_of(low_bits(modulus)), low_bits(base), u64(1)
    bits = digits_of(spread(exponent, local(Room)))
    for position in range(bits.bit_length()):
        if bits.bits_from(position) & 1:
            result = divisor.reduced_product(result, factor)
        factor = divisor.reduced_product(factor, factor)
    return make_unsigned(result)


def _inverse(number: Value, modulus: Value) -> Value:
    """Euclid's algorithm. Each remainder is its factor times the number, modulo the modulus."""
    factor, next_factor = small_int(1), small_int(0)
    remainder, next_remainder = number, modulus
    while int_sign(next_remainder):
        poll()
        quotient, rest = int_divmod(remainder, next_remainder)
        remainder, next_remainder = next_remainder, rest
        factor, next_factor = next_factor, int_subtract(factor, int_multiply(quotient, next_factor))
    if remainder is not small_int(1):
        raise ValueError("base is not invertible for the given modulus")
    return factor


def int_gcd(left: Value, right: Value) -> Value:
    left, right = int_absolute(left), int_absolute(right)
    if int_compare(left, right) < 0:
        left, right = right, left
    while bit_length_of(left) > DIGIT_BITS:
        if int_sign(right) == 0:
            return left
        poll()
        left, right = _euclid_steps(left, right)
    larger, smaller = low_bits(left), low_bits(right)
    while smaller:
        larger, smaller = smaller, larger % smaller
    return make_unsigned(larger)


def _euclid_steps(larger: Value, smaller: Value) -> tuple[Value, Value]:
    """Lehmer's method: take at once all the steps whose quotients the leading bits decide."""
    dropped = bit_length_of(larger) - _LEADING_BITS
    upper = i64(digits_of(spread(larger, local(Room))).bits_from(dropped))
    lower = i64(digits_of(spread(smaller, local(Room))).bits_from(dropped))
    a, b, c, d = i64(1), i64(0), i64(0), i64(1)  # The steps so far, as a matrix.
    while lower + c > 0 and lower + d > 0:
        quotient = (upper + a) // (lower + c)
        if quotient != (upper + b) // (lower + d):
            break
        a, b, c, d = c, d, a - quotient * c, b - quotient * d
        upper, lower = lower, upper - quotient * lower
    if b == 0:
        return smaller, divide_towards_zero(larger, smaller)[1]
    return _weighted_sum(larger, a, smaller, b), _weighted_sum(larger, c, smaller, d)


def _weighted_sum(left: Value, left_weight: i64, right: Value, right_weight: i64) -> Value:
    first = int_multiply(left, make_int(left_weight))
    return int_add(first, int_multiply(right, make_int(right_weight)))


def int_square_root(number: Value) -> Value:
    """Rounded down, for an exact int that is not negative."""
    if number.is_small:
        return small_int(i64(libm.sqrt(float(number.small))))
    # The root of the upper half is so near that one of Newton's steps is at most one too high.
    quarter = (bit_length_of(number) - 1) // 4
    upper = int_add(int_square_root(shifted_right(number, 2 * quarter)), small_int(1))
    guess = shifted_left(upper, quarter)
    root = shifted_right(int_add(guess, int_floor_divide(number, guess)), 1)
    if int_compare(int_multiply(root, root), number) > 0:
        return int_subtract(root, small_int(1))
    return root
