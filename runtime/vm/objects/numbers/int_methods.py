"""What Python sees of int and bool."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated

from ipupyc.lower.subset import count_ones, i64, local, noinline, size_of, u64

from ...image.natives import Converter, constructor, getter, method
from ...memory.heap import new_as
from ...protocols.comparing import Relation, comparisons, relates
from ...protocols.showing import str_of
from ...protocols.specials import call_special, find_special
from ...values import Value, is_exactly, make_float, small_int
from ..buffers import is_buffer
from ..bytes import Bytes
from ..elements import ByteArray
from ..int import Bool, Int, clamped_index_of, has_index, integer_of, is_int, make_int
from ..singletons import NONE, NOT_IMPLEMENTED, make_bool
from ..str import Str
from ..tuple import Tuple, make_tuple
from ..type import Type
from .arithmetic import (
    int_absolute,
    int_add,
    int_compare,
    int_divmod,
    int_floor_divide,
    int_modulo,
    int_multiply,
    int_negate,
    int_sign,
    int_subtract,
)
from .big import Room, bit_length_of, digits_of, exact_int, low_bits, spread
from .bitwise import int_and, int_invert, int_or, int_shift_left, int_shift_right, int_xor
from .digits import copy_digits
from .float_methods import float_power
from .formatting import format_int, int_text
from .hashing import hash_int
from .operators import Operation, binary_operator, power_operator
from .parsing import parse_int
from .powers import int_power, modular_power
from .real_conversion import float_from_int, int_from_float, int_true_divide


def _checked_int(value: Value) -> Value:
    if not is_int(value):
        raise TypeError(f"descriptor requires a 'int' object but received a '{value.type.name}'")
    return value


AnInt = Annotated[Value, Converter(_checked_int)]


def int_of(value: Value) -> Value:
    """What `int(value)` gives."""
    if value.is_small:
        return value
    if value.is_double:
        return int_from_float(value.double)
    if is_exactly(value, Str):
        return parse_int(value, 10)
    if (special := find_special(value, "__int__")) is not None:
        if not is_int(result := call_special(special, value)):
            raise TypeError(f"__int__ returned non-int (type {result.type.name})")
        return exact_int(result)
    if has_index(value):
        return exact_int(integer_of(value))
    if (special := find_special(value, "__trunc__")) is not None:
        if not has_index(result := call_special(special, value)):
            raise TypeError(f"__trunc__ returned non-Integral (type {result.type.name})")
        return exact_int(integer_of(result))
    if isinstance(value, Str) or is_buffer(value):
        return parse_int(value, 10)
    raise TypeError(
        "int() argument must be a string, a bytes-like object or a real number, "
        f"not '{value.type.name}'"
    )


def _int_in_base(source: Value | None, base: Value) -> Value:
    if source is None:
        raise TypeError("int() missing string argument")
    radix = clamped_index_of(base)[0]
    if radix != 0 and not 2 <= radix <= 36:
        raise ValueError("int() base must be >= 2 and <= 36, or 0")
    if not (isinstance(source, Str) or isinstance(source, Bytes) or isinstance(source, ByteArray)):
        raise TypeError("int() can't convert non-string with explicit base")
    return parse_int(source, int(radix))


@constructor(Int)
def int_new(type: Type, value: Value | None = None, /, base: Value | None = None) -> Value:
    if base is not None:
        number = _int_in_base(value, base)
    else:
        number = small_int(0) if value is None else int_of(value)
    if type is Int.TYPE:
        return number
    source = spread(number, local(Room))
    made = new_as(Int, type, source.length * size_of(u64))
    made.length, made.is_negative = source.length, source.is_negative
    copy_digits(made.digits, digits_of(source))
    return made


# Operators


@noinline
def _on_ints(operation: Operation, left: Value, right: Value) -> Value:
    return operation(left, right) if is_int(left) and is_int(right) else NOT_IMPLEMENTED


def _true_quotient(left: Value, right: Value) -> Value:
    return make_float(int_true_divide(left, right))


def _quotient_and_remainder(left: Value, right: Value) -> Value:
    return make_tuple(*int_divmod(left, right))


def _plain_power(base: Value, exponent: Value) -> Value:
    if int_sign(exponent) < 0:
        return float_power(float_from_int(base), float_from_int(exponent))
    return int_power(base, exponent)


INT_OPERATIONS: dict[str, Callable[[Value, Value], Value]] = {
    "add": int_add,
    "sub": int_subtract,
    "mul": int_multiply,
    "truediv": _true_quotient,
    "floordiv": int_floor_divide,
    "mod": int_modulo,
    "pow": _plain_power,
    "divmod": _quotient_and_remainder,
    "and": int_and,
    "or": int_or,
    "xor": int_xor,
    "lshift": int_shift_left,
    "rshift": int_shift_right,
}
for _name, _operation in INT_OPERATIONS.items():
    if _name != "pow":
        binary_operator(Int, _name, _on_ints, _operation)


@power_operator(Int)
def _power(base: Value, exponent: Value, modulus: Value) -> Value:
    if not is_int(base) or not is_int(exponent):
        return NOT_IMPLEMENTED
    if modulus is not NONE:
        return modular_power(base, exponent, modulus) if is_int(modulus) else NOT_IMPLEMENTED
    return _plain_power(base, exponent)


@comparisons(Int)
def _compare(left: Value, right: Value, relation: Relation) -> Value:
    if not is_int(left) or not is_int(right):
        return NOT_IMPLEMENTED
    return make_bool(relates(int_compare(left, right), 0, relation))


@method(Int, "__neg__")
def int_negative(self: AnInt, /) -> Value:
    return int_negate(self)


@method(Int, "__abs__")
def int_magnitude(self: AnInt, /) -> Value:
    return int_absolute(self)


@method(Int, "__invert__")
def int_inverse(self: AnInt, /) -> Value:
    return int_invert(self)


# Conversions


@getter(Int, "real", "numerator")
@method(Int, "__pos__", "__int__", "__index__", "__trunc__", "__floor__", "__ceil__", "conjugate")
def int_itself(self: AnInt, /) -> Value:
    return exact_int(self)


@getter(Int, "imag")
def int_imaginary(self: AnInt, /) -> int:
    return 0


@getter(Int)
def denominator(self: AnInt, /) -> int:
    return 1


@method(Int)
def as_integer_ratio(self: AnInt, /) -> Tuple:
    return make_tuple(exact_int(self), small_int(1))


@method(Int, "__bool__")
def int_truth(self: AnInt, /) -> bool:
    return int_sign(self) != 0


@method(Int, "__float__")
def int_float(self: AnInt, /) -> float:
    return float_from_int(self)


@method(Int, "__hash__")
def int_hash(self: AnInt, /) -> i64:
    return hash_int(self)


@method(Int, "__repr__")
def int_repr(self: AnInt, /) -> Str:
    return int_text(self, ord("d"))


@method(Int, "__format__")
def int_format(self: AnInt, format_spec: Str, /) -> Str:
    return format_int(self, format_spec) if format_spec.length else str_of(self)


@method(Int, "__round__")
def int_round(self: AnInt, ndigits: Value | None = None, /) -> Value:
    places = 0 if ndigits is None else clamped_index_of(ndigits)[0]
    if places >= 0:
        return exact_int(self)
    if places < -bit_length_of(self):
        return small_int(0)
    unit = int_power(small_int(10), make_int(-places))
    quotient, remainder = int_divmod(self, unit)
    is_odd = low_bits(quotient) & 1 == 1
    rounded_down = int_subtract(self, remainder)
    if int_compare(int_add(remainder, remainder), unit) + is_odd > 0:
        return int_add(rounded_down, unit)
    return rounded_down


@method(Int)
def bit_length(self: AnInt, /) -> i64:
    return bit_length_of(self)


@method(Int)
def bit_count(self: AnInt, /) -> i64:
    big, count = spread(self, local(Room)), i64(0)
    for index in range(big.length):
        count += count_ones(big.digits[index])
    return count


# bool


@constructor(Bool)
def bool_new(type: Type, truth: bool = False, /) -> bool:
    return truth


@method(Bool, "__repr__")
def bool_repr(self: Bool, /) -> str:
    return "True" if self.length else "False"


@noinline
def _on_bools(operation: Operation, left: Value, right: Value) -> Value:
    result = _on_ints(operation, left, right)
    if isinstance(left, Bool) and isinstance(right, Bool):
        return make_bool(result.small != 0)
    return result


for _name in "and", "or", "xor":
    binary_operator(Bool, _name, _on_bools, INT_OPERATIONS[_name])
