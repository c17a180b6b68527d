"""What LLVM calls for 64-bit integers on a 32-bit core. None of it may need such a call."""

from __future__ import annotations

from ipupyc.lower.subset import export, i64, u32, u64

_TWO_TO_32 = 2.0**32


def _divide(dividend: u64, divisor: u64) -> tuple[u64, u64]:
    if (dividend | divisor) >> 32 == 0:
        return u64(u32(dividend) // u32(divisor)), u64(u32(dividend) % u32(divisor))
    rest: u64 = 0
    for _ in range(64):  # The quotient's bits enter the dividend as its own leave.
        carries = i64(rest) < 0
        rest, dividend = rest << 1 | dividend >> 63, dividend << 1
        if carries or rest >= divisor:
            rest, dividend = rest - divisor, dividend | 1
    return dividend, rest


@export
def __udivdi3(dividend: u64, divisor: u64) -> u64:
    return _divide(dividend, divisor)[0]


@export
def __umoddi3(dividend: u64, divisor: u64) -> u64:
    return _divide(dividend, divisor)[1]


@export
def __divdi3(dividend: i64, divisor: i64) -> i64:
    quotient = i64(_divide(u64(abs(dividend)), u64(abs(divisor)))[0])
    return -quotient if dividend ^ divisor < 0 else quotient


@export
def __moddi3(dividend: i64, divisor: i64) -> i64:
    rest = i64(_divide(u64(abs(dividend)), u64(abs(divisor)))[1])
    return -rest if dividend < 0 else rest


def _joined(high: u32, low: u32) -> u64:
    return u64(high) << 32 | u64(low)


@export
def __ashldi3(number: u64, count: int) -> u64:
    high, low = u32(number >> 32), u32(number)
    if count & 32:
        return _joined(low << count, 0)
    return _joined(high << count | low >> 1 >> ~count, low << count)


@export
def __lshrdi3(number: u64, count: int) -> u64:
    high, low = u32(number >> 32), u32(number)
    if count & 32:
        return _joined(0, high >> count)
    return _joined(high >> count, low >> count | high << 1 << ~count)


@export
def __ashrdi3(number: i64, count: int) -> i64:
    sign = u64(number >> 63)
    return i64(__lshrdi3(u64(number) ^ sign, count) ^ sign)


@export
def __floatundidf(number: u64) -> float:
    """Both halves are exact, so the sum is rounded once."""
    return float(u32(number >> 32)) * _TWO_TO_32 + float(u32(number))


@export
def __floatdidf(number: i64) -> float:
    return float(int(number >> 32)) * _TWO_TO_32 + float(u32(number))


@export
def __fixunsdfdi(number: float) -> u64:
    high = u32(number / _TWO_TO_32)
    return _joined(high, u32(number - float(high) * _TWO_TO_32))


@export
def __fixdfdi(number: float) -> i64:
    magnitude = i64(__fixunsdfdi(abs(number)))
    return -magnitude if number < 0 else magnitude
