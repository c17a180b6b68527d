"""Complex numbers. Each formula keeps CPython's order of operations, and so its rounding."""

from __future__ import annotations

from collections.abc import Callable
from typing import NoReturn

from ipupyc.lower.subset import Record, i64, inline, local, noinline

from ... import libm
from ...image.natives import constructor, getter, method
from ...image.types import builtin_type
from ...memory.heap import new, new_as
from ...protocols.comparing import Relation, comparisons
from ...protocols.showing import str_of
from ...protocols.specials import call_special, find_special
from ...values import Object, Value, is_exactly, small_int
from ..format_spec import FormatSpec, parse_spec, unknown_kind
from ..int import is_int
from ..singletons import NONE, NOT_IMPLEMENTED, make_bool
from ..str import Str, text
from ..type import Type
from ..writer import Writer
from .float_methods import float_of, float_operand, is_int_or_float, is_real
from .formatting import add_formatted_float, is_float_kind, plain_spec
from .hashing import IMAGINARY_FACTOR, hash_float
from .operators import binary_operator, power_operator
from .parsing import parse_complex
from .real_conversion import excess_over_int, has_minus, is_finite, is_infinite

_LARGEST_MULTIPLIED_POWER = 100


class Parts(Record):
    real: float
    imaginary: float

    @property
    @inline
    def is_zero(self) -> bool:
        return self.real == 0 and self.imaginary == 0


@builtin_type("complex", subclassable=True)
class Complex(Object):
    """A complex number, with a real and an imaginary part that are floats."""

    real: float
    imaginary: float


def make_complex(real: float, imaginary: float) -> Value:
    made = new(Complex)
    made.real, made.imaginary = real, imaginary
    return made


def _is_operand(value: Value) -> bool:
    return isinstance(value, Complex) or is_int_or_float(value)


def _parts_of(value: Value) -> Parts:
    if isinstance(value, Complex):
        return Parts(value.real, value.imaginary)
    return Parts(float_operand(value), 0.0)


def _from_arguments(first: Value, second: Value | None) -> Parts:
    if isinstance(first, Str):
        if second is not None:
            raise TypeError("complex() can't take second arg if first is a string")
        return Parts(*parse_complex(first))
    if isinstance(second, Str):
        raise TypeError("complex() second arg can't be a string")
    if first.is_object and (special := find_special(first, "__complex__")) is not None:
        first = call_special(special, first)
        if not isinstance(first, Complex):
            raise TypeError(f"__complex__ returned non-complex (type {first.type.name})")
    if not isinstance(first, Complex) and not is_real(first):
        name = first.type.name
        raise TypeError(f"complex() first argument must be a string or a number, not '{name}'")
    if second is not None and not isinstance(second, Complex) and not is_real(second):
        raise TypeError(f"complex() second argument must be a number, not '{second.type.name}'")
    parts = _parts_of(first) if isinstance(first, Complex) else Parts(float_of(first), 0.0)
    if second is None:
        return parts
    # A part that is not there is left out of the sums, so that the signs of zeros survive.
    real = parts.real - second.imaginary if isinstance(second, Complex) else parts.real
    imaginary = second.real if isinstance(second, Complex) else float_of(second)
    return Parts(real, imaginary + parts.imaginary if isinstance(first, Complex) else imaginary)


@constructor(Complex)
def complex_new(type: Type, /, real: Value | None = None, imag: Value | None = None) -> Value:
    if type is Complex.TYPE and imag is None and real is not None and is_exactly(real, Complex):
        return real
    parts = _from_arguments(small_int(0) if real is None else real, imag)
    made = new_as(Complex, type)
    made.real, made.imaginary = parts.real, parts.imaginary
    return made


# Operators


@noinline
def _on_complex(operation: Callable[[Parts, Parts], Parts], left: Value, right: Value) -> Value:
    if not _is_operand(left) or not _is_operand(right):
        return NOT_IMPLEMENTED
    result = operation(_parts_of(left), _parts_of(right))
    return make_complex(result.real, result.imaginary)


def _sum(left: Parts, right: Parts) -> Parts:
    return Parts(left.real + right.real, left.imaginary + right.imaginary)


def _difference(left: Parts, right: Parts) -> Parts:
    return Parts(left.real - right.real, left.imaginary - right.imaginary)


def _product(left: Parts, right: Parts) -> Parts:
    return Parts(
        left.real * right.real - left.imaginary * right.imaginary,
        left.real * right.imaginary + left.imaginary * right.real,
    )


def _quotient(left: Parts, right: Parts) -> Parts:
    """Smith's method: dividing through by the divisor's larger part avoids needless overflow."""
    if right.is_zero:
        raise ZeroDivisionError("complex division by zero")
    if abs(right.real) >= abs(right.imaginary):
        ratio = right.imaginary / right.real
        scale = right.real + right.imaginary * ratio
        real, imaginary = left.real + left.imaginary * ratio, left.imaginary - left.real * ratio
    else:
        ratio = right.real / right.imaginary
        scale = right.real * ratio + right.imaginary
        real, imaginary = left.real * ratio + left.imaginary, left.imaginary * ratio - left.real
    return Parts(real / scale, imaginary / scale)


for _name, _operation in {
    "add": _sum,
    "sub": _difference,
    "mul": _product,
    "truediv": _quotient,
}.items():
    binary_operator(Complex, _name, _on_complex, _operation)


def complex_power(base: Parts, exponent: Parts) -> Value:
    times = exponent.real
    if (
        exponent.imaginary == 0
        and times == libm.floor(times)
        and abs(times) <= _LARGEST_MULTIPLIED_POWER
    ):
        result = _multiplied_power(base, int(times))
    elif base.is_zero:
        if exponent.imaginary != 0 or times < 0:
            _zero_to_bad_power()
        result = Parts(0.0, 0.0)
    else:
        result = _polar_power(base, exponent)
    if is_infinite(result.real) or is_infinite(result.imaginary):
        raise OverflowError("complex exponentiation")
    return make_complex(result.real, result.imaginary)


def _zero_to_bad_power() -> NoReturn:
    raise ZeroDivisionError("0.0 to a negative or complex power")


def _multiplied_power(base: Parts, times: int) -> Parts:
    result, left = Parts(1.0, 0.0), abs(times)
    while left:
        if left & 1:
            result = _product(result, base)
        base, left = _product(base, base), left >> 1
    if times > 0:
        return result
    if result.is_zero:
        _zero_to_bad_power()
    return _quotient(Parts(1.0, 0.0), result)


def _polar_power(base: Parts, exponent: Parts) -> Parts:
    radius, angle = libm.hypot(base.real, base.imaginary), libm.atan2(base.imaginary, base.real)
    length, phase = libm.pow(radius, exponent.real), angle * exponent.real
    if exponent.imaginary != 0:
        length /= libm.exp(angle * exponent.imaginary)
        phase += exponent.imaginary * libm.log(radius)
    if is_infinite(phase):
        _zero_to_bad_power()  # This is how CPython reports any error of domain here.
    return Parts(length * libm.cos(phase), length * libm.sin(phase))


@power_operator(Complex)
def _power(base: Value, exponent: Value, modulus: Value) -> Value:
    if not _is_operand(base) or not _is_operand(exponent):
        return NOT_IMPLEMENTED
    if modulus is not NONE:
        raise ValueError("complex modulo")
    return complex_power(_parts_of(base), _parts_of(exponent))


@comparisons(Complex, ordered=False)
def _compare(left: Value, right: Value, relation: Relation) -> Value:
    if not isinstance(left, Complex) or not _is_operand(right):
        return NOT_IMPLEMENTED
    if is_int(right):
        is_equal = left.imaginary == 0 and excess_over_int(left.real, right) == 0
    else:
        other = _parts_of(right)
        is_equal = left.real == other.real and left.imaginary == other.imaginary
    return make_bool(is_equal == (relation == Relation.EQUAL))


@method(Complex, "__neg__")
def complex_negative(self: Complex, /) -> Value:
    return make_complex(-self.real, -self.imaginary)


@method(Complex, "__pos__", "__complex__")
def complex_itself(self: Complex, /) -> Value:
    return self if is_exactly(self, Complex) else make_complex(self.real, self.imaginary)


@method(Complex)
def conjugate(self: Complex, /) -> Value:
    return make_complex(self.real, -self.imaginary)


@method(Complex, "__abs__")
def complex_magnitude(self: Complex, /) -> float:
    length = libm.hypot(self.real, self.imaginary)
    if is_infinite(length) and is_finite(self.real) and is_finite(self.imaginary):
        raise OverflowError("absolute value too large")
    return length


# Conversions


@getter(Complex, "real")
def complex_real(self: Complex, /) -> float:
    return self.real


@getter(Complex, "imag")
def complex_imaginary(self: Complex, /) -> float:
    return self.imaginary


@method(Complex, "__bool__")
def complex_truth(self: Complex, /) -> bool:
    return not _parts_of(self).is_zero


@method(Complex, "__hash__")
def complex_hash(self: Complex, /) -> i64:
    hashed = hash_float(self.real) + IMAGINARY_FACTOR * hash_float(self.imaginary)
    return -2 if hashed == -1 else hashed


def _shown(number: Complex, spec: FormatSpec) -> Str:
    """Without any padding."""
    writer, spec.width = local(Writer), 0
    is_imaginary = spec.kind == 0 and number.real == 0 and not has_minus(number.real)
    is_bracketed = spec.kind == 0 and not is_imaginary
    writer.add_repeated(ord("("), is_bracketed)
    if not is_imaginary:
        add_formatted_float(writer, number.real, spec, marks_whole=False)
        spec.sign = ord("+")
    add_formatted_float(writer, number.imaginary, spec, marks_whole=False)
    writer.add(text("j)" if is_bracketed else "j"))
    return writer.finish()


@method(Complex, "__repr__")
def complex_repr(self: Complex, /) -> Str:
    return _shown(self, plain_spec(local(FormatSpec), 0))


@method(Complex, "__format__")
def complex_format(self: Complex, format_spec: Str, /) -> Str:
    if format_spec.length == 0:
        return str_of(self)
    writer, spec = local(Writer), local(FormatSpec)
    parse_spec(format_spec, spec, self)
    if spec.kind == ord("%") or (spec.kind and not is_float_kind(spec.kind)):
        unknown_kind(spec, self)
    if spec.fill == ord("0"):
        raise ValueError("Zero padding is not allowed in complex format specifier")
    if spec.align == ord("="):
        raise ValueError("'=' alignment flag is not allowed in complex format specifier")
    width = spec.width
    shown = _shown(self, spec)
    spec.width = width
    spec.add_padded(writer, shown)
    return writer.finish()
