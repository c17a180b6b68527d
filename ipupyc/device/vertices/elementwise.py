"""The instructions of the `Map` vertex, and arithmetic with NumPy's infinities and NaNs.

This runs on tiles. The host imports it for the opcodes, which are named after NumPy's ufuncs.
"""

import math
from math import copysign, inf, nan

# An instruction is an opcode, a target register and three operands.
INSTRUCTION_LENGTH = 5

LOAD_FLOAT32, LOAD_FLOAT16, LOAD_INT32, LOAD_BOOL, LOAD_NUMBER = 0, 1, 2, 3, 4
TO_FLOAT32, TO_FLOAT16, TO_INT32, TO_BOOL = 5, 6, 7, 8
ADD, SUBTRACT, MULTIPLY, DIVIDE, MAXIMUM, MINIMUM, WHERE = 9, 10, 11, 12, 13, 14, 15
LESS, LESS_EQUAL, EQUAL, NOT_EQUAL, NEGATIVE, ABSOLUTE, SQRT = 16, 17, 18, 19, 20, 21, 22
POWER, FLOOR_DIVIDE, REMAINDER, ARCTAN2, LOGADDEXP, COPYSIGN, INDEX = 23, 24, 25, 26, 27, 28, 29
EXP, EXP2, EXPM1, EXPIT, LOG, LOG2, LOG10, LOG1P = 30, 31, 32, 33, 34, 35, 36, 37
TANH, SINH, COSH, ARCSINH, ARCCOSH, ARCTANH, ERF, CBRT = 38, 39, 40, 41, 42, 43, 44, 45
SIN, COS, TAN, ARCSIN, ARCCOS, ARCTAN = 46, 47, 48, 49, 50, 51
SIGN, FLOOR, CEIL, TRUNC, RINT = 52, 53, 54, 55, 56


def divide(a: float, b: float) -> float:
    return a / b if b != 0 else a * copysign(inf, b)


def power(a: float, b: float) -> float:
    if a < 0 and a > -inf and abs(b) < inf and b % 1 != 0:
        return nan
    if (a == 0 and b < 0) or (a != 0 and b * math.log(abs(a)) > 700):
        return copysign(inf, a) if abs(b) < inf and b % 2 == 1 else inf
    return math.pow(a, b)


def of_two(opcode: int, a: float, b: float) -> float:
    if opcode == POWER:
        return power(a, b)
    if opcode == FLOOR_DIVIDE:
        return a // b if b != 0 else divide(a, b)
    if opcode == REMAINDER:
        return a % b if b != 0 else nan
    if opcode == ARCTAN2:
        return math.atan2(a, b)
    if opcode == COPYSIGN:
        return copysign(a, b)
    if opcode == LOGADDEXP:
        return a + math.log(2.0) if a == b else max(a, b) + math.log1p(math.exp(-abs(a - b)))
    if not -b <= a < b:
        raise IndexError(f"index {a:.0f} is out of bounds for an axis of size {b:.0f}")
    return a + b if a < 0 else a


def exponential(opcode: int, a: float) -> float:
    """Whatever is beyond e**700 is an infinity in every type that a result can be given."""
    if opcode == EXPIT:
        return 0.0 if a < -700 else 1 / (1 + math.exp(-a))
    if a > 700:
        return inf
    return math.exp(a) if opcode == EXP else math.exp2(a) if opcode == EXP2 else math.expm1(a)


def logarithm(opcode: int, a: float) -> float:
    pole = -1.0 if opcode == LOG1P else 0.0
    if a <= pole:
        return -inf if a == pole else nan
    if opcode == LOG:
        return math.log(a)
    return math.log2(a) if opcode == LOG2 else math.log10(a) if opcode == LOG10 else math.log1p(a)


def hyperbolic(opcode: int, a: float) -> float:
    if opcode == TANH:
        return math.tanh(a)
    if opcode == SINH:
        return a * inf if abs(a) > 700 else math.sinh(a)
    if opcode == COSH:
        return inf if abs(a) > 700 else math.cosh(a)
    if opcode == ARCSINH:
        return math.asinh(a)
    if opcode == ARCCOSH:
        return nan if a < 1 else math.acosh(a)
    if opcode == ARCTANH:
        return math.atanh(a) if abs(a) < 1 else a * inf if abs(a) == 1 else nan
    return math.erf(a) if opcode == ERF else math.cbrt(a)


def circular(opcode: int, a: float) -> float:
    if opcode == ARCTAN:
        return math.atan(a)
    if opcode >= ARCSIN:
        return nan if abs(a) > 1 else math.asin(a) if opcode == ARCSIN else math.acos(a)
    if abs(a) == inf:
        return nan
    return math.sin(a) if opcode == SIN else math.cos(a) if opcode == COS else math.tan(a)


def whole(opcode: int, a: float) -> float:
    if opcode == SIGN:
        return 1.0 if a > 0 else -1.0 if a < 0 else abs(a)
    if not abs(a) < 1e14:  # No float32 that is so large has a fraction.
        return a
    if opcode == FLOOR or opcode == CEIL:
        return copysign(math.floor(a) if opcode == FLOOR else math.ceil(a), a)
    return copysign(math.trunc(a) if opcode == TRUNC else round(a), a)


def offset_at(walks: "list[int]", walk: int, position: int) -> int:
    """A walk is a count of axes, and then the length and stride of each, innermost first.

    The annotation is quoted, as evaluating it would load a module into every tile.
    """
    offset = 0
    for axis in range(walks[walk]):
        length = walks[walk + 2 * axis + 1]
        offset += position % length * walks[walk + 2 * axis + 2]
        position //= length
    return offset
