"""A number's hash is its value modulo a prime, so that equal numbers of any types hash alike."""

from __future__ import annotations

from ipupyc.lower.subset import i64, local, u64

from ...values import Value
from ..int import DIGIT_BITS
from .big import Room, spread
from .real_conversion import is_finite, is_nan, split_float

_BITS = 61
MODULUS: int = 2**_BITS - 1
INFINITY_HASH = 314159
IMAGINARY_FACTOR = 1000003


def _doubled(residue: u64, times: int) -> u64:
    """For this modulus, doubling is a rotation."""
    return residue << times & MODULUS | residue >> _BITS - times


def _signed(residue: u64, is_negative: bool) -> i64:
    hashed = -i64(residue) if is_negative else i64(residue)
    return -2 if hashed == -1 else hashed


def hash_int(number: Value) -> i64:
    big, residue = spread(number, local(Room)), u64(0)
    for index in range(big.length - 1, -1, -1):
        digit = big.digits[index]
        residue = _doubled(residue, DIGIT_BITS - _BITS) + (digit & MODULUS) + (digit >> _BITS)
        while residue >= MODULUS:
            residue -= MODULUS
    return _signed(residue, big.is_negative)


def hash_float(number: float) -> i64:
    if not is_finite(number):
        return 0 if is_nan(number) else _signed(INFINITY_HASH, number < 0)
    mantissa, exponent = split_float(number)
    return _signed(_doubled(mantissa, exponent % _BITS), number < 0)
