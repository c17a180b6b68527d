"""Writes ints and floats as text, for `repr`, `format` and `%`."""

from __future__ import annotations

from typing import NoReturn

from ipupyc.lower.subset import Ptr, cold, local, noinline, table, u8, u64

from ...tile import poll
from ...values import Value
from ..format_spec import NO_PRECISION, FormatSpec, parse_spec, unknown_kind
from ..str import Str, text
from ..writer import Writer, decimal_length
from .arithmetic import int_sign
from .big import Room, digits_of, machine_of, spread
from .decimal_conversion import Decimal
from .digit_limit import exceeds_digit_limit, int_digit_limit
from .digits import Digits, copy_digits, divide_by_digit, new_digits
from .real_conversion import float_from_int, has_minus, is_finite, is_nan

_CHUNK_DIGITS, _CHUNK = 19, 10**19
DIGIT_LETTERS: Ptr[u8] = table(u8, b"0123456789abcdef")
_LAST_CHARACTER = 0x10FFFF
_LARGEST_PRECISION = 2**31 - 1


def plain_spec(spec: FormatSpec, kind: int) -> FormatSpec:
    """Make a cleared spec into one that has nothing but a kind."""
    spec.kind, spec.precision = kind, NO_PRECISION
    return spec


def _is_upper(kind: int) -> bool:
    return ord("A") <= kind <= ord("Z")


def _add_number(
    writer: Writer, spec: FormatSpec, is_negative: bool, base: int, body: Writer, whole: int
) -> None:
    """Add the sign, prefix, separators and padding to a body that begins with `whole` digits."""
    sign = ord("-") if is_negative else 0 if spec.sign == ord("-") else spec.sign
    has_prefix = spec.is_alternate and base != 10
    others = (sign != 0) + 2 * has_prefix + body.length - whole
    group, digits, separators = 3 if base == 10 else 4, whole, 0
    if spec.grouping and whole:
        if spec.fill == ord("0") and spec.align == ord("=") and spec.width > others:
            # These zeros are grouped too, and a separator never comes first.
            digits = max(whole, spec.width - others - (spec.width - others - 1) // (group + 1))
        separators = (digits - 1) // group
    writer.reserve(spec.width, 0)
    length, after = others + digits + separators, 0
    if spec.align != ord("="):
        after = spec.pad_before(writer, length)
    if sign:
        writer.add_character(sign)
    if has_prefix:
        writer.add_character(ord("0"))
        writer.add_character(spec.kind)
    if spec.align == ord("="):
        spec.pad_before(writer, length)
    if _is_upper(spec.kind):
        for index in range(body.length):
            body.data[index] -= ord("a") - ord("A") if body.data[index] >= ord("a") else 0
    for left in range(digits if separators else 0, 0, -1):
        writer.add_character(body.data[whole - left] if left <= whole else ord("0"))
        if left > 1 and left % group == 1:
            writer.add_character(spec.grouping)
    written = whole if separators else 0
    writer.add_repeated(ord("0"), 0 if separators else digits - whole)
    writer.add_latin_1(body.data + written, body.length - written)
    writer.add_repeated(spec.fill, after)


# Ints


def add_formatted_int(writer: Writer, number: Value, spec: FormatSpec) -> None:
    """For the kinds b, o, x and X; any other is decimal."""
    is_plain = spec.sign | spec.grouping == 0 and spec.precision == NO_PRECISION
    if is_plain and spec.kind == ord("d") and number.is_small and number.small >= 0:
        after = spec.pad_before(writer, decimal_length(u64(number.small)))
        writer.add_unsigned(u64(number.small))
        writer.add_repeated(spec.fill, after)
    else:
        _add_any_int(writer, number, spec)


@noinline
def _add_any_int(writer: Writer, number: Value, spec: FormatSpec) -> None:
    kind, body = spec.kind, local(Writer)
    bits = 4 if kind in (ord("x"), ord("X")) else 3 if kind == ord("o") else int(kind == ord("b"))
    digits = digits_of(spread(number, local(Room)))
    if bits:
        _add_binary_digits(body, digits, bits, spec.precision)
    else:
        _add_decimal_digits(body, digits, spec.precision)
    _add_number(writer, spec, int_sign(number) < 0, 1 << bits if bits else 10, body, body.length)


def _add_binary_digits(writer: Writer, digits: Digits, bits_each: int, least: int) -> None:
    count = max((digits.bit_length() + bits_each - 1) // bits_each, 1)
    writer.add_repeated(ord("0"), int(least - count))
    for place in range(count - 1, -1, -1):
        value = int(digits.bits_from(place * bits_each)) & (1 << bits_each) - 1
        writer.add_character(DIGIT_LETTERS[value])


def _add_decimal_digits(writer: Writer, digits: Digits, least: int) -> None:
    if exceeds_digit_limit(digits.bit_length() * 3 // 10):
        _too_many_digits()
    chunks, count = digits.items, 0
    if digits.length > 1:
        chunks = new_digits(digits.length + digits.length // 8 + 1)
        rest = Digits(new_digits(digits.length), digits.length)
        copy_digits(rest.items, digits)
        while rest.length > 1:
            poll()
            chunks[count] = divide_by_digit(rest.items, rest, _CHUNK)
            rest, count = rest.trimmed(), count + 1
        digits = rest
    head = digits.at(0)
    length = count * _CHUNK_DIGITS + decimal_length(head)
    if exceeds_digit_limit(length):
        _too_many_digits()
    writer.add_repeated(ord("0"), least - length)
    writer.add_unsigned(head)
    for index in range(count - 1, -1, -1):
        writer.add_unsigned(chunks[index], 10, _CHUNK_DIGITS)


@cold
def _too_many_digits() -> NoReturn:
    raise ValueError(
        f"Exceeds the limit ({int_digit_limit()} digits) for integer string conversion; "
        "use sys.set_int_max_str_digits() to increase the limit"
    )


def int_text(number: Value, kind: int) -> Str:
    """As `repr`, `hex`, `oct` or `bin` gives it."""
    writer, spec = local(Writer), plain_spec(local(FormatSpec), kind)
    spec.is_alternate = True
    add_formatted_int(writer, number, spec)
    return writer.finish()


def format_int(number: Value, written: Str) -> Str:
    writer, spec = local(Writer), local(FormatSpec)
    parse_spec(written, spec, number)
    if spec.kind != ord("n") and is_float_kind(spec.kind):
        add_formatted_float(writer, float_from_int(number), spec)
        return writer.finish()
    if spec.kind not in [ord(kind) for kind in "bcdnoxX"]:
        unknown_kind(spec, number)
    if spec.precision != NO_PRECISION:
        raise ValueError("Precision not allowed in integer format specifier")
    if spec.drops_negative_zero:
        raise ValueError("Negative zero coercion (z) not allowed in integer format specifier")
    if spec.kind == ord("c"):
        _add_character(writer, number, spec)
    else:
        add_formatted_int(writer, number, spec)
    return writer.finish()


def _add_character(writer: Writer, number: Value, spec: FormatSpec) -> None:
    if spec.sign:
        raise ValueError("Sign not allowed with integer format specifier 'c'")
    if spec.is_alternate:
        raise ValueError("Alternate form (#) not allowed with integer format specifier 'c'")
    character, fits = machine_of(number)
    if not fits:
        raise OverflowError("Python int too large to convert to C long")
    if not 0 <= character <= _LAST_CHARACTER:
        raise OverflowError("%c arg not in range(0x110000)")
    after = spec.pad_before(writer, 1)
    writer.add_character(int(character))
    writer.add_repeated(spec.fill, after)


# Floats


def is_float_kind(kind: int) -> bool:
    return kind in [ord(letter) for letter in "eEfFgGn%"]


def add_formatted_float(
    writer: Writer, number: float, spec: FormatSpec, marks_whole: bool = True
) -> None:
    """With no kind, a whole number ends in `.0` if `marks_whole` is set."""
    if spec.precision > _LARGEST_PRECISION:
        raise ValueError("precision too big")
    if spec.kind == ord("%"):
        number *= 100
    body, whole, is_negative = local(Writer), 0, has_minus(number) and not is_nan(number)
    if is_finite(number):
        decimal = local(Decimal)
        whole = _add_magnitude(body, number, decimal, spec, marks_whole and spec.kind == 0)
        is_negative &= decimal.count != 0 or not spec.drops_negative_zero
    else:
        body.add(text("nan" if is_nan(number) else "inf"))
    if spec.kind == ord("%"):
        body.add_character(ord("%"))
    _add_number(writer, spec, is_negative, 10, body, whole)


def _add_magnitude(
    writer: Writer, number: float, decimal: Decimal, spec: FormatSpec, marks_whole: bool
) -> int:
    """Gives how many digits stand before the point."""
    places = 6 if spec.precision == NO_PRECISION else spec.precision
    has_exponent = spec.kind in (ord("e"), ord("E"))
    if has_exponent:
        decimal.set_significant(number, min(places, _LARGEST_PRECISION - 1) + 1)
    elif spec.kind in (ord("f"), ord("F"), ord("%")):
        decimal.set_fixed(number, places)
    else:
        if spec.kind == 0 and spec.precision == NO_PRECISION:
            decimal.set_shortest(number)
            significant, has_exponent = decimal.count, decimal.point > 16
        else:
            significant = max(places, 1)
            decimal.set_significant(number, significant)
            has_exponent = decimal.point > significant - marks_whole
            significant = significant if spec.is_alternate else decimal.count
        has_exponent |= decimal.point <= -4
        places = significant - 1 if has_exponent else max(significant - decimal.point, marks_whole)
    point = 1 if has_exponent else decimal.point
    _add_digits(writer, decimal, min(point - 1, 0), point)
    if places > 0 or spec.is_alternate:
        writer.add_character(ord("."))
        _add_digits(writer, decimal, point, point + places)
    if has_exponent:
        writer.add(text("e+" if decimal.point > 0 else "e-"))
        writer.add_unsigned(u64(abs(decimal.point - 1)), 10, 2)
    return max(point, 1)


def _add_digits(writer: Writer, decimal: Decimal, start: int, stop: int) -> None:
    """Any position outside the decimal's own digits has a zero."""
    first, last = max(start, 0), min(stop, decimal.count)
    writer.add_repeated(ord("0"), min(stop, 0) - start)
    writer.add_latin_1(decimal.digits + first, last - first)
    writer.add_repeated(ord("0"), stop - max(first, decimal.count))
