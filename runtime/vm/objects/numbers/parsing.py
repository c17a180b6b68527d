"""Reads ints and floats from text, as `int`, `float` and `complex` take it."""

from __future__ import annotations

from ipupyc.lower.subset import Ptr, i64, leading_zeros, local, multiply_high, noinline, u8, u64

from ...protocols.showing import repr_of
from ...tile import poll
from ...values import Value, small_int
from ..buffers import view_of
from ..int import DIGIT_BITS, make_int
from ..str import Str
from ..text.unicode import SPACE, decimal_value, is_in_class
from ..writer import Writer
from .big import new_big, settle
from .decimal_conversion import MOST_DIGITS, Decimal
from .digit_limit import exceeds_digit_limit, int_digit_limit
from .digits import Digits, multiply_by_digit
from .real_conversion import INFINITY, NAN
from .wide import raised

_NOT_A_DIGIT = 36
_MACHINE_DIGITS = 12  # So many fit an i64 in any base.
_ABSURD_EXPONENT = 1 << 40


def _plain(source: Value, room: Writer) -> Ptr[u8]:
    """A str or a buffer as lower-case ASCII with a NUL after it, and no space at either end."""
    if isinstance(source, Str):
        for character in source.characters():
            if character >= 0x80:
                digit = decimal_value(character)
                other = ord(" ") if is_in_class(character, SPACE) else ord("?")
                character = ord("0") + digit if digit >= 0 else other
            room.add_character(character)
    else:
        buffer = view_of(source)
        room.add_latin_1(buffer.data, buffer.length)
    while room.length and _is_space(room.data[room.length - 1]):
        room.length -= 1
    for index in range(room.length):
        if ord("A") <= room.data[index] <= ord("Z"):
            room.data[index] += ord("a") - ord("A")
        elif room.data[index] == 0:
            room.data[index] = ord("?")
    room.add_character(0)
    start = room.data
    while _is_space(start[0]):
        start += 1
    return start


def _is_space(character: int) -> bool:
    return character == ord(" ") or ord("\t") <= character <= ord("\r")


def digit_value(character: int) -> int:
    if ord("0") <= character <= ord("9"):
        return character - ord("0")
    return character - ord("a") + 10 if ord("a") <= character <= ord("z") else _NOT_A_DIGIT


def _after_sign(at: Ptr[u8]) -> Ptr[u8]:
    return at + (at[0] == ord("-") or at[0] == ord("+"))


def _gather_digits(start: Ptr[u8], base: int) -> tuple[int, Ptr[u8]]:
    """Put the values of some digits in their place, less underscores. Gives their count and end."""
    count, at = 0, start
    while (digit := digit_value(at[0])) < base:
        start[count] = digit
        count += 1
        at += 2 if at[1] == ord("_") and digit_value(at[2]) < base else 1
    return count, at


def _base_of_prefix(at: Ptr[u8]) -> int:
    if at[0] != ord("0"):
        return 0
    return 16 if at[1] == ord("x") else 8 if at[1] == ord("o") else 2 if at[1] == ord("b") else 0


def parse_int(source: Value, base: int) -> Value:
    """A base of 0 means whichever a literal in a program would have."""
    if base == 10 and isinstance(source, Str) and 0 < source.length <= _MACHINE_DIGITS:
        number: i64 = 0
        for character in source.characters():
            if not ord("0") <= character <= ord("9"):
                break
            number = number * 10 + (character - ord("0"))
        else:
            return small_int(number)
    return _parse_any_int(source, base)


@noinline
def _parse_any_int(source: Value, given_base: int) -> Value:
    start = _plain(source, local(Writer))
    is_negative, at = start[0] == ord("-"), _after_sign(start)
    base, must_be_zero = given_base if given_base else 10, given_base == 0 and at[0] == ord("0")
    if _base_of_prefix(at) and given_base in (0, _base_of_prefix(at)):
        base, must_be_zero = _base_of_prefix(at), False
        at += 3 if at[2] == ord("_") else 2
    count, end = _gather_digits(at, base)
    if base & base - 1 and exceeds_digit_limit(count):
        raise ValueError(
            f"Exceeds the limit ({int_digit_limit()} digits) for integer string conversion: "
            f"value has {count} digits; use sys.set_int_max_str_digits() to increase the limit"
        )
    number = _int_from_values(at, count, base, is_negative)
    if count == 0 or end[0] or (must_be_zero and number is not make_int(0)):
        shown = repr_of(source)
        shown = shown.slice(0, min(shown.length, 200))
        raise ValueError(f"invalid literal for int() with base {given_base}: {shown}")
    return number


def _int_from_values(values: Ptr[u8], count: int, base: int, is_negative: bool) -> Value:
    if count <= _MACHINE_DIGITS:
        number: i64 = 0
        for index in range(count):
            number = number * base + values[index]
        return make_int(-number if is_negative else number)
    bits_each = DIGIT_BITS - leading_zeros(u64(base - 1))
    made = new_big(i64(count) * bits_each // DIGIT_BITS + 2, is_negative)
    if base & base - 1 == 0:
        for index in range(count):
            position, value = i64(index) * bits_each, u64(values[count - 1 - index])
            whole, part = int(position // DIGIT_BITS), int(position % DIGIT_BITS)
            made.digits[whole] |= value << part
            made.digits[whole + 1] = raised(0, value, part)
        return settle(made)
    length = index = 0
    while index < count:
        poll()
        chunk, size = u64(0), u64(1)
        while index < count and multiply_high(size, u64(base)) == 0:
            chunk, size = chunk * u64(base) + u64(values[index]), size * u64(base)
            index += 1
        made.digits[length] = multiply_by_digit(
            made.digits, Digits(made.digits, length), size, chunk
        )
        length += made.digits[length] != 0
    return settle(made)


def parse_float(source: Value) -> float:
    start = _plain(source, local(Writer))
    number, end = _read_float(start)
    if end is start or end[0]:
        raise ValueError(f"could not convert string to float: {source!r}")
    return number


def parse_complex(source: Str) -> tuple[float, float]:
    at = _plain(source, local(Writer))
    if _has_stray_underscore(at):
        raise ValueError(f"could not convert string to complex: {source!r}")
    is_bracketed = at[0] == ord("(")
    at += is_bracketed
    while _is_space(at[0]):
        at += 1
    real, imaginary, is_sound = 0.0, 0.0, True
    first, end = _read_float(at)
    if end is not at and end[0] != ord("j"):
        real, at = first, end
        if _after_sign(at) is not at:
            imaginary, end = _read_float(at)
            imaginary, at, is_sound = _finish_imaginary(imaginary, at, end)
    else:
        imaginary, at, is_sound = _finish_imaginary(first, at, end)
    while _is_space(at[0]):
        at += 1
    if not is_sound or at[0] != (ord(")") if is_bracketed else 0) or at[is_bracketed]:
        raise ValueError("complex() arg is a malformed string")
    return real, imaginary


def _has_stray_underscore(at: Ptr[u8]) -> bool:
    follows_digit = False
    while at[0]:
        if at[0] == ord("_") and not (follows_digit and digit_value(at[1]) < 10):
            return True
        follows_digit, at = digit_value(at[0]) < 10, at + 1
    return False


def _finish_imaginary(number: float, start: Ptr[u8], end: Ptr[u8]) -> tuple[float, Ptr[u8], bool]:
    """Pass the `j`, before which a lone sign, or nothing, stands for one."""
    if end is start:
        number, end = -1.0 if start[0] == ord("-") else 1.0, _after_sign(start)
    return number, end + (end[0] == ord("j")), end[0] == ord("j")


def _after_word(start: Ptr[u8], word: bytes) -> Ptr[u8]:
    index = 0
    while word[index] and start[index] == word[index]:
        index += 1
    return start if word[index] else start + index


def _read_float(start: Ptr[u8]) -> tuple[float, Ptr[u8]]:
    """The longest float here and its end, which is the start if there is none."""
    sign, at = -1.0 if start[0] == ord("-") else 1.0, _after_sign(start)
    if (end := _after_word(at, b"inf")) is not at:
        return sign * INFINITY, _after_word(end, b"inity")
    if (end := _after_word(at, b"nan")) is not at:
        return -NAN if sign < 0 else NAN, end
    decimal = local(Decimal)
    whole_count, end = _gather_digits(at, 10)
    point = i64(whole_count) - _append(decimal, at, whole_count)
    fraction_count = 0
    if end[0] == ord("."):
        at = end + 1
        fraction_count, end = _gather_digits(at, 10)
        point -= _append(decimal, at, fraction_count)
    if whole_count + fraction_count == 0:
        return 0.0, start
    if end[0] == ord("e") and digit_value(_after_sign(end + 1)[0]) < 10:
        is_downward, at = end[1] == ord("-"), _after_sign(end + 1)
        count, end = _gather_digits(at, 10)
        exponent: i64 = 0
        for index in range(count):
            exponent = min(exponent * 10 + at[index], _ABSURD_EXPONENT)
        point += -exponent if is_downward else exponent
    decimal.point = int(max(-1000, min(point, 1000)))
    return sign * decimal.to_float(), end


def _append(decimal: Decimal, values: Ptr[u8], count: int) -> int:
    """Add digits, and say how many were leading zeros."""
    zeros = 0
    for index in range(count):
        if decimal.count == 0 and values[index] == 0:
            zeros += 1
        elif decimal.count < MOST_DIGITS:
            decimal.digits[decimal.count] = ord("0") + values[index]
            decimal.count += 1
        elif values[index]:
            decimal.digits[MOST_DIGITS - 1] = ord("1")  # All that matters now is that it is no tie.
    return zeros
