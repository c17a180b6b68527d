"""Turns any value into an element of a typed array, or says why not in CPython's words."""

from __future__ import annotations

from typing import NoReturn, cast

from ipupyc.lower.subset import Ptr, cold, i32, i64, size_of, u8, u16, u64

from ..protocols.truth import is_true
from ..values import Value, make_float, small_int
from .bytes import Bytes
from .elements import try_store_element
from .float import real_of
from .halves import half_from_float
from .int import clamped_index_of, integer_of
from .numbers.big import bit_length_of, low_bits
from .str import Str


def code_for(letter: int) -> int:
    """The element type behind a letter. C's long and size_t are as wide as a pointer."""
    if letter in (ord("l"), ord("n")):
        return ord("q") if size_of(int) == 8 else ord("i")
    if letter in (ord("L"), ord("N"), ord("P")):
        return ord("Q") if size_of(int) == 8 else ord("I")
    return letter


def convert_element(letter: int, target: Ptr[u8], value: Value) -> None:
    """This may run Python, so the target should be a place of the caller's own."""
    code = code_for(letter)
    if try_store_element(code, target, 0, value):
        return
    if code == ord("e"):
        cast(Ptr[u16], target)[0] = half_from_float(real_of(value))
    elif code in (ord("f"), ord("d")):
        try_store_element(code, target, 0, make_float(real_of(value)))
    elif code == ord("?"):
        target[0] = is_true(value)
    elif code == ord("u"):
        if not isinstance(value, Str) or value.length != 1:
            raise TypeError("array item must be unicode character")
        cast(Ptr[i32], target)[0] = value.at(0)
    elif code == ord("c"):
        if not isinstance(value, Bytes):
            raise TypeError("array item must be a byte")
        if value.length != 1:
            raise OverflowError("array item must be a single byte")
        target[0] = value.data[0]
    else:
        _convert_integer(letter, target, integer_of(value))


def _convert_integer(letter: int, target: Ptr[u8], integer: Value) -> None:
    code = code_for(letter)
    number, fits = clamped_index_of(integer)
    is_one_word = bit_length_of(integer) <= 64
    if fits and (code == ord("q") or (code == ord("Q") and number >= 0)):
        cast(Ptr[i64], target)[0] = number
    elif code == ord("Q") and number > 0 and is_one_word:
        cast(Ptr[u64], target)[0] = low_bits(integer)
    elif not (-(2**32) < number < 2**32 and try_store_element(code, target, 0, small_int(number))):
        _overflow(letter, number, fits or (letter == ord("I") and is_one_word))


@cold
def _overflow(letter: int, number: i64, fits_long: bool) -> NoReturn:
    if number < 0 and letter == ord("Q"):
        raise OverflowError("can't convert negative int to unsigned")
    if number < 0 and letter in (ord("I"), ord("L")):
        raise OverflowError("can't convert negative value to unsigned int")
    if letter in (ord("q"), ord("Q")):
        raise OverflowError("int too big to convert")
    if not fits_long:
        sign = "unsigned " if letter in (ord("I"), ord("L")) else ""
        raise OverflowError(f"Python int too large to convert to C {sign}long")
    bound = "less than minimum" if number < 0 else "greater than maximum"
    raise OverflowError(f"{_name_overflowed(letter, number)} is {bound}")


def _name_overflowed(letter: int, number: i64) -> str:
    if letter == ord("B"):
        return "unsigned byte integer"
    if letter in (ord("b"), ord("h")):
        return "signed char" if -(2**15) <= number < 2**15 else "signed short integer"
    if letter == ord("H") and -(2**31) <= number < 2**31:
        return "unsigned short"
    return "unsigned int" if letter in (ord("I"), ord("L")) else "signed integer"
