"""The numeric types and functions among the builtins."""

from __future__ import annotations

from typing import cast

from ...image.natives import function
from ...modules.builtins import builtins
from ...protocols.operators import DIVMOD, POWER, operate, operate_on_one
from ...protocols.specials import call_special, find_special, special_of
from ...values import Value, make_float
from ..float import Float, is_float
from ..int import Bool, Int, integer_of, make_int
from ..singletons import NONE, NOT_IMPLEMENTED
from ..str import Str
from .complex import Complex
from .formatting import int_text

builtins.add(int=Int, bool=Bool, float=Float, complex=Complex)


@function(builtins, "abs")
def absolute(number: Value, /) -> Value:
    if number.is_small:
        return make_int(abs(number.small))
    if number.is_double:
        return make_float(abs(number.double))
    return operate_on_one("__abs__", "abs()", number)


@function(builtins, "divmod")
def quotient_and_remainder(left: Value, right: Value, /) -> Value:
    return operate(DIVMOD, left, right)


@function(builtins, "pow")
def power(base: Value, exp: Value, mod: Value = NONE) -> Value:
    if mod is NONE:
        return operate(POWER, base, exp)
    special = find_special(base, "__pow__")
    result = NOT_IMPLEMENTED if special is None else call_special(special, base, exp, mod)
    if result is not NOT_IMPLEMENTED:
        return result
    # There is no reflection with three operands, but a float or a complex still has its say.
    for other in exp, mod:
        if is_float(other) or isinstance(other, Complex):
            special = special_of(Float.TYPE if is_float(other) else Complex.TYPE, "__pow__")
            call_special(cast(Value, special), base, exp, mod)
    raise TypeError(
        "unsupported operand type(s) for ** or pow(): "
        f"'{base.type.name}', '{exp.type.name}', '{mod.type.name}'"
    )


@function(builtins, "round")
def rounded(number: Value, ndigits: Value = NONE) -> Value:
    special = find_special(number, "__round__")
    if special is None:
        raise TypeError(f"type {number.type.name} doesn't define __round__ method")
    return call_special(special, number, None if ndigits is NONE else ndigits)


@function(builtins, "hex")
def hexadecimal(number: Value, /) -> Str:
    return int_text(integer_of(number), ord("x"))


@function(builtins, "oct")
def octal(number: Value, /) -> Str:
    return int_text(integer_of(number), ord("o"))


@function(builtins, "bin")
def binary(number: Value, /) -> Str:
    return int_text(integer_of(number), ord("b"))
