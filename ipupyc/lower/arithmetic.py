"""Operators on machine numbers and pointers. Integers wrap; `//` and `%` floor, as in Python."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import Any

from .body import Body
from .operands import Constant, Operand, Term
from .subset import Ambient, Retyped, Static
from .types import BOOL, FLOAT, Integer, Pointer, SubsetError, is_nullable

_FOLDS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda item, items: item in items,
    ast.NotIn: lambda item, items: item not in items,
}
_BITWISE: dict[type, str] = {ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor"}
_INTEGER: dict[type, str] = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", **_BITWISE}
_FLOATING: dict[type, str] = {ast.Add: "fadd", ast.Sub: "fsub", ast.Mult: "fmul", ast.Div: "fdiv"}
_ORDERS: dict[type, str] = {ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"}


def known(term: Term) -> bool:
    """Whether a term is a plain Python object, rather than something that has an address."""
    return isinstance(term, Constant) and not isinstance(term.value, Static | Retyped | Ambient)


def _fold(how: ast.AST, *terms: Term) -> Constant | None:
    values = [term.value for term in terms if isinstance(term, Constant) and known(term)]
    return Constant(_FOLDS[type(how)](*values)) if len(values) == len(terms) else None


def unary(body: Body, how: ast.unaryop, term: Term) -> Term:
    if folded := _fold(how, term):
        return folded
    value = body.operand(term)
    if isinstance(how, ast.USub) and value.type == FLOAT:
        return body.compute(FLOAT, f"fneg {value}")
    if not isinstance(value.type, Integer) or isinstance(how, ast.UAdd):
        raise SubsetError(f"{value.type} does not have this operator")
    if isinstance(how, ast.USub):
        return body.compute(value.type, f"sub {value.type.llvm} 0, {value.text}")
    return body.compute(value.type, f"xor {value}, -1")


def binary(body: Body, how: ast.operator, left: Term, right: Term) -> Term:
    is_bytes = isinstance(left, Constant) and isinstance(left.value, bytes)
    if not is_bytes and (folded := _fold(how, left, right)):
        return folded
    if isinstance(body.type_of(left), Pointer) and isinstance(how, ast.Add | ast.Sub):
        return _pointer_arithmetic(body, how, body.operand(left), right)
    if isinstance(how, ast.LShift | ast.RShift):
        return _shift(body, how, body.operand(left), body.operand(right))
    common = FLOAT if isinstance(how, ast.Div) else body.common_type(left, right)
    if common == BOOL and type(how) not in _BITWISE:
        common = body.types.word
    first, second = body.coerce(left, common), body.coerce(right, common)
    if isinstance(common, Integer) and isinstance(how, ast.FloorDiv | ast.Mod):
        return _divide(body, isinstance(how, ast.Mod), first, second)
    is_integer = isinstance(common, Integer) or common == BOOL
    names = _FLOATING if common == FLOAT else _INTEGER if is_integer else {}
    if type(how) not in names:
        raise SubsetError(f"{common} does not have this operator")
    return body.compute(common, f"{names[type(how)]} {first}, {second.text}")


def _pointer_arithmetic(body: Body, how: ast.operator, base: Operand, other: Term) -> Operand:
    assert isinstance(base.type, Pointer)
    word = body.types.word
    if isinstance(how, ast.Sub) and body.type_of(other) == base.type:
        end, start = body.reinterpret(base, word), body.reinterpret(body.operand(other), word)
        distance = body.compute(word, f"sub {end}, {start.text}")
        size = body.types.measure(base.type.element)[0]
        return body.compute(word, f"sdiv exact {distance}, {size}")
    if isinstance(how, ast.Sub):
        other = unary(body, ast.USub(), body.convert(body.operand(other), word))
    return Operand(base.type, body.element(base, other).address)


def _shift(body: Body, how: ast.operator, value: Operand, distance: Operand) -> Operand:
    if value.type == BOOL:
        value = body.convert(value, body.types.word)
    own = value.type
    if not isinstance(own, Integer) or not isinstance(distance.type, Integer):
        raise SubsetError("only integers can be shifted")
    count = body.ir.compute(f"and {body.convert(distance, own)}, {own.bits - 1}")
    name = "shl" if isinstance(how, ast.LShift) else "ashr" if own.is_signed else "lshr"
    return body.compute(own, f"{name} {value}, {count}")


def _divide(body: Body, wants_remainder: bool, left: Operand, right: Operand) -> Operand:
    own = left.type
    assert isinstance(own, Integer)
    if not own.is_signed:
        return body.compute(own, f"{'urem' if wants_remainder else 'udiv'} {left}, {right.text}")
    if right.text.isdigit() and int(right.text).bit_count() == 1:
        mask = int(right.text) - 1
        text = f"and {left}, {mask}" if wants_remainder else f"ashr {left}, {mask.bit_length()}"
        return body.compute(own, text)
    remainder = body.compute(own, f"srem {left}, {right.text}")
    signs = body.compute(own, f"xor {remainder}, {right.text}")
    differ, inexact = (
        body.ir.compute(t) for t in (f"icmp slt {signs}, 0", f"icmp ne {remainder}, 0")
    )
    rounded_up = body.ir.compute(f"and i1 {differ}, {inexact}")
    plain = remainder if wants_remainder else body.compute(own, f"sdiv {left}, {right.text}")
    floored = body.compute(own, f"add {plain}, {right.text if wants_remainder else -1}")
    return body.compute(own, f"select i1 {rounded_up}, {floored}, {plain}")


def compare(body: Body, how: ast.cmpop, left: Term, right: Term) -> Term:
    if folded := _fold(how, left, right):
        return folded
    if isinstance(how, ast.In | ast.NotIn):
        found: Term = Constant(False)
        for item in body.unpack(right):
            found = binary(body, ast.BitOr(), found, compare(body, ast.Eq(), left, item))
        return (
            found if isinstance(how, ast.In) else binary(body, ast.BitXor(), found, Constant(True))
        )
    common = body.common_type(left, right)
    is_identity = isinstance(how, ast.Is | ast.IsNot)
    if is_identity != is_nullable(common) and not isinstance(common, Pointer):
        raise SubsetError(f"compare {common} with {'==' if is_identity else 'is'}")
    first, second = body.coerce(left, common), body.coerce(right, common)
    order = _ORDERS.get(type(how))
    equality = "eq" if isinstance(how, ast.Eq | ast.Is) else "ne"
    if common == FLOAT:
        test = f"fcmp o{order}" if order else "fcmp oeq" if equality == "eq" else "fcmp une"
    elif order:
        test = f"icmp {'s' if isinstance(common, Integer) and common.is_signed else 'u'}{order}"
    else:
        test = f"icmp {equality}"
    return body.compute(BOOL, f"{test} {first}, {second.text}")
