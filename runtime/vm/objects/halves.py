"""IEEE binary16, which is C++'s `half` on a tile and the code `e` in arrays and `struct`."""

from ipupyc.lower.subset import float_from_bits, float_to_bits, u64

_SIGN, _INFINITY, _NAN = 0x8000, 0x7C00, 0x7E00
_LEAST_NORMAL = 0x400
_BIAS_GAP = 1023 - 15
_LOST_BITS = 52 - 10


def half_from_float(number: float) -> int:
    """The bits of the nearest half, which may be infinite. A tie goes to the even one."""
    bits = float_to_bits(number)
    sign, exponent = int(bits >> 48) & _SIGN, (int(bits >> 52) & 0x7FF) - _BIAS_GAP
    if exponent > 30:
        return sign | (_NAN if number != number else _INFINITY)
    if exponent < -10:
        return sign
    # The leading one adds itself to the exponent, and so does a carry out of the rounding.
    digits, lost = bits & (2**52 - 1) | 2**52, u64(_LOST_BITS + max(1 - exponent, 0))
    rounded = (digits + (u64(1) << lost - 1) - 1 + (digits >> lost & 1)) >> lost
    return sign | (max(exponent - 1, 0) << 10) + int(rounded)


def float_from_half(bits: int) -> float:
    size = bits & ~_SIGN
    if size < _LEAST_NORMAL:
        return float(size) * (-(2.0**-24) if bits & _SIGN else 2.0**-24)
    gap = _BIAS_GAP if size < _INFINITY else 2 * _BIAS_GAP
    return float_from_bits(u64(bits & _SIGN) << 48 | u64(size + (gap << 10)) << _LOST_BITS)
