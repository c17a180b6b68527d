"""What Python sees of float."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated, cast

from ipupyc.lower.subset import i64, local, noinline, trailing_zeros

from ... import libm
from ...image.natives import Converter, constructor, getter, method, written_in_python
from ...image.types import type_of
from ...memory.heap import new_as
from ...protocols.calling import call
from ...protocols.comparing import Relation, comparisons, relates
from ...protocols.showing import str_of
from ...protocols.specials import call_special, find_special
from ...values import Value, make_float, small_int
from ..buffers import is_buffer
from ..exception import ExceptionObject
from ..float import Float, is_float, real_of
from ..format_spec import FormatSpec, parse_spec, unknown_kind
from ..int import clamped_index_of, has_index, is_int, make_int
from ..singletons import NONE, NOT_IMPLEMENTED, make_bool
from ..str import Str, text
from ..tuple import Tuple, make_tuple
from ..type import Type
from ..writer import Writer
from .bitwise import shifted_left
from .complex import Parts, complex_power
from .decimal_conversion import round_to_places
from .formatting import add_formatted_float, is_float_kind, plain_spec
from .hashing import hash_float
from .operators import binary_operator, power_operator
from .parsing import parse_float
from .real_conversion import (
    excess_over_int,
    float_from_int,
    int_from_float,
    is_finite,
    is_infinite,
    is_nan,
    split_float,
)

_RANGE_ERROR_NUMBER = 34


def _checked_float(value: Value) -> float:
    if not is_float(value):
        raise TypeError(f"descriptor requires a 'float' object but received a '{value.type.name}'")
    return real_of(value)


AFloat = Annotated[float, Converter(_checked_float)]


def is_real(value: Value) -> bool:
    """Whether `real_of` would take it."""
    return find_special(value, "__float__") is not None or has_index(value)


def float_of(value: Value) -> float:
    """What `float(value)` gives. Unlike `real_of`, this heeds a subclass's `__float__`."""
    if isinstance(value, Float):
        result = call_special(cast(Value, find_special(value, "__float__")), value)
        if not is_float(result):
            name = value.type.name
            raise TypeError(f"{name}.__float__ returned non-float (type {result.type.name})")
        return real_of(result)
    if is_real(value):
        return real_of(value)
    if isinstance(value, Str) or is_buffer(value):
        return parse_float(value)
    raise TypeError(f"float() argument must be a string or a real number, not '{value.type.name}'")


@constructor(Float)
def float_new(type: Type, value: Value | None = None, /) -> Value:
    number = 0.0 if value is None else float_of(value)
    if type is Float.TYPE:
        return make_float(number)
    made = new_as(Float, type)
    made.number = number
    return made


# Operators


def is_int_or_float(value: Value) -> bool:
    return is_float(value) or is_int(value)


def float_operand(value: Value) -> float:
    """An int or a float as a double, whatever methods a subclass has."""
    return float_from_int(value) if is_int(value) else real_of(value)


@noinline
def _on_floats(operation: Callable[[float, float], Value], left: Value, right: Value) -> Value:
    if not is_int_or_float(left) or not is_int_or_float(right):
        return NOT_IMPLEMENTED
    return operation(float_operand(left), float_operand(right))


def float_divmod(left: float, right: float) -> tuple[float, float]:
    """The divisor must not be zero."""
    remainder = libm.fmod(left, right)
    quotient = (left - remainder) / right
    if remainder == 0:
        remainder = libm.copysign(0.0, right)
    elif (remainder < 0) != (right < 0):
        quotient, remainder = quotient - 1, remainder + right
    if quotient == 0:
        return libm.copysign(0.0, left / right), remainder
    # The quotient is a whole number but for rounding.
    whole = libm.floor(quotient)
    return whole + 1 if quotient - whole > 0.5 else whole, remainder


def _sum(left: float, right: float) -> Value:
    return make_float(left + right)


def _difference(left: float, right: float) -> Value:
    return make_float(left - right)


def _product(left: float, right: float) -> Value:
    return make_float(left * right)


def _quotient(left: float, right: float) -> Value:
    if right == 0:
        raise ZeroDivisionError("float division by zero")
    return make_float(left / right)


def _whole_quotient(left: float, right: float) -> Value:
    if right == 0:
        raise ZeroDivisionError("float floor division by zero")
    return make_float(float_divmod(left, right)[0])


def _remainder(left: float, right: float) -> Value:
    if right == 0:
        raise ZeroDivisionError("float modulo")
    return make_float(float_divmod(left, right)[1])


def _quotient_and_remainder(left: float, right: float) -> Value:
    if right == 0:
        raise ZeroDivisionError("float divmod()")
    quotient, remainder = float_divmod(left, right)
    return make_tuple(make_float(quotient), make_float(remainder))


for _name, _operation in {
    "add": _sum,
    "sub": _difference,
    "mul": _product,
    "truediv": _quotient,
    "floordiv": _whole_quotient,
    "mod": _remainder,
    "divmod": _quotient_and_remainder,
}.items():
    binary_operator(Float, _name, _on_floats, _operation)


def float_power(base: float, exponent: float) -> Value:
    """A fractional power of a negative number is complex."""
    result = libm.pow(base, exponent)
    if is_finite(result) or not is_finite(base) or not is_finite(exponent):
        return make_float(result)
    if base == 0:
        raise ZeroDivisionError("0.0 cannot be raised to a negative power")
    if is_nan(result):
        return complex_power(Parts(base, 0.0), Parts(exponent, 0.0))
    reason = text("Numerical result out of range")
    raise cast(
        ExceptionObject, call(type_of(OverflowError), small_int(_RANGE_ERROR_NUMBER), reason)
    )


@power_operator(Float)
def _power(base: Value, exponent: Value, modulus: Value) -> Value:
    if modulus is not NONE:
        raise TypeError("pow() 3rd argument not allowed unless all arguments are integers")
    return _on_floats(float_power, base, exponent)


@comparisons(Float)
def _compare(left: Value, right: Value, relation: Relation) -> Value:
    number = _checked_float(left)
    if is_int(right):
        return make_bool(relates(excess_over_int(number, right), 0.0, relation))
    return (
        make_bool(relates(number, real_of(right), relation)) if is_float(right) else NOT_IMPLEMENTED
    )


@method(Float, "__neg__")
def float_negative(self: AFloat, /) -> float:
    return -self


@method(Float, "__abs__")
def float_magnitude(self: AFloat, /) -> float:
    return abs(self)


# Conversions


@getter(Float, "real")
@method(Float, "__pos__", "__float__", "conjugate")
def float_itself(self: AFloat, /) -> float:
    return self


@getter(Float, "imag")
def float_imaginary(self: AFloat, /) -> float:
    return 0.0


@method(Float, "__bool__")
def float_truth(self: AFloat, /) -> bool:
    return self != 0


@method(Float, "__hash__")
def float_hash(self: AFloat, /) -> i64:
    return hash_float(self)


@method(Float, "__int__", "__trunc__")
def float_truncate(self: AFloat, /) -> Value:
    return int_from_float(self)


@method(Float, "__floor__")
def float_floor(self: AFloat, /) -> Value:
    return int_from_float(libm.floor(self))


@method(Float, "__ceil__")
def float_ceiling(self: AFloat, /) -> Value:
    return int_from_float(libm.ceil(self))


@method(Float, "__round__")
def float_round(self: AFloat, ndigits: Value = NONE, /) -> Value:
    if ndigits is NONE:
        return int_from_float(libm.rint(self))
    # Beyond these bounds, every float rounds to itself or to zero.
    places = int(max(-309, min(clamped_index_of(ndigits)[0], 324)))
    if not is_finite(self):
        return make_float(self)
    magnitude = round_to_places(self, places)
    if is_infinite(magnitude):
        raise OverflowError("rounded value too large to represent")
    return make_float(libm.copysign(magnitude, self))


@method(Float)
def is_integer(self: AFloat, /) -> bool:
    return is_finite(self) and libm.floor(self) == self


@method(Float)
def as_integer_ratio(self: AFloat, /) -> Tuple:
    if is_nan(self):
        raise ValueError("cannot convert NaN to integer ratio")
    if is_infinite(self):
        raise OverflowError("cannot convert Infinity to integer ratio")
    if libm.floor(self) == self:
        return make_tuple(int_from_float(self), small_int(1))
    mantissa, exponent = split_float(self)
    zeros = trailing_zeros(mantissa)
    odd = i64(mantissa >> zeros)
    return make_tuple(
        make_int(-odd if self < 0 else odd), shifted_left(small_int(1), -exponent - zeros)
    )


@method(Float, "__repr__")
def float_repr(self: AFloat, /) -> Str:
    writer = local(Writer)
    add_formatted_float(writer, self, plain_spec(local(FormatSpec), 0))
    return writer.finish()


@method(Float, "__format__")
def float_format(self: Value, format_spec: Str, /) -> Str:
    number, writer, spec = _checked_float(self), local(Writer), local(FormatSpec)
    if format_spec.length == 0:
        return str_of(self)
    parse_spec(format_spec, spec, self)
    if spec.kind and not is_float_kind(spec.kind):
        unknown_kind(spec, self)
    add_formatted_float(writer, number, spec)
    return writer.finish()


written_in_python(Float, "_ipupyc.hex_floats", "hex", "fromhex", prefix="float_")
