"""The functions that lower to instructions: those of `subset`, and a few of Python's builtins."""

from __future__ import annotations

import ast
import builtins
import typing
from collections.abc import Callable
from functools import partial, reduce
from typing import TYPE_CHECKING, Any

from . import arithmetic, subset
from .operands import Constant, Operand, Term
from .types import (
    BOOL,
    FLOAT,
    NEVER,
    U8,
    U64,
    VOID,
    InPlace,
    Integer,
    Pointer,
    Reference,
    SubsetError,
    Type,
    aggregate,
    pointer_to,
)

if TYPE_CHECKING:
    from .calls import Calls

_Lowering = Callable[..., Term]
_TAKING_TERMS: dict[int, _Lowering] = {}
_TAKING_SYNTAX: dict[int, _Lowering] = {}
_FOLDABLE = (abs, bool, float, int, isinstance, len, max, min)
_NOTHING = Operand(VOID, "")


def taking_terms(function: Any, arguments_are_known: bool) -> _Lowering | None:
    if arguments_are_known and any(function is builtin for builtin in _FOLDABLE):
        return None
    return _TAKING_TERMS.get(id(function))


def taking_syntax(function: Any) -> _Lowering | None:
    return _TAKING_SYNTAX.get(id(function))


def _lowers(*functions: Any, syntax: bool = False) -> Callable[[_Lowering], _Lowering]:
    """Register a lowering. One that serves several functions is told which, first."""

    def register(lowering: _Lowering) -> _Lowering:
        for function in functions:
            told = partial(lowering, function) if len(functions) > 1 else lowering
            (_TAKING_SYNTAX if syntax else _TAKING_TERMS)[id(function)] = told
        return lowering

    return register


def _constant(term: Term) -> Any:
    if not isinstance(term, Constant):
        raise SubsetError("this argument must be known while building")
    return term.value


# Numbers


@_lowers(
    int, float, *(getattr(subset, n) for n in "i8 i16 i32 i64 u8 u16 u32 u64 uint f32".split())
)
def _convert(annotation: Any, body: Calls, term: Term) -> Term:
    return body.promote(body.convert(body.operand(term), body.types.resolve(annotation)))


@_lowers(bool)
def _bool(body: Calls, term: Term) -> Term:
    return body.truth(term)


@_lowers(abs)
def _abs(body: Calls, value: Operand) -> Term:
    if value.type == FLOAT:
        return body.intrinsic("fabs.f64", FLOAT, value)
    return body.intrinsic(f"abs.{value.type.llvm}", value.type, value, Operand(BOOL, "false"))


@_lowers(min, max)
def _extreme(function: Any, body: Calls, *terms: Term) -> Term:
    def better(best: Term, other: Term) -> Term:
        common = body.common_type(best, other)
        best, other = body.coerce(best, common), body.coerce(other, common)
        wins = arithmetic.compare(body, ast.Lt() if function is min else ast.Gt(), other, best)
        return body.compute(common, f"select {wins}, {other}, {best}")

    return reduce(better, terms)


@_lowers(subset.float_to_bits)
def _float_to_bits(body: Calls, term: Term) -> Term:
    return body.compute(U64, f"bitcast {body.coerce(term, FLOAT)} to i64")


@_lowers(subset.float_from_bits)
def _float_from_bits(body: Calls, term: Term) -> Term:
    return body.compute(FLOAT, f"bitcast {body.coerce(term, U64)} to double")


@_lowers(subset.checked_add, subset.checked_subtract, subset.checked_multiply)
def _checked(function: Any, body: Calls, left: Term, right: Term) -> Term:
    common = body.common_type(left, right)
    if not isinstance(common, Integer):
        raise SubsetError(f"expected integers, found {common}")
    name = ("s" if common.is_signed else "u") + function.__name__.removeprefix("checked_")[:3]
    operands = body.coerce(left, common), body.coerce(right, common)
    return body.intrinsic(
        f"{name}.with.overflow.{common.llvm}", aggregate((common, BOOL)), *operands
    )


@_lowers(subset.multiply_high)
def _multiply_high(body: Calls, left: Term, right: Term) -> Term:
    double = Integer("u128", "i128", 128, False)
    first, second = (body.convert(body.coerce(term, U64), double) for term in (left, right))
    product = body.compute(double, f"mul {first}, {second.text}")
    return body.convert(body.compute(double, f"lshr {product}, 64"), U64)


@_lowers(subset.leading_zeros, subset.trailing_zeros, subset.count_ones)
def _count_bits(function: Any, body: Calls, term: Term) -> Term:
    value = body.operand(term)
    name = {"leading_zeros": "ctlz", "trailing_zeros": "cttz"}.get(function.__name__)
    zero_is_poison = [Operand(BOOL, "false")] if name else []
    count = body.intrinsic(
        f"{name or 'ctpop'}.{value.type.llvm}", value.type, value, *zero_is_poison
    )
    return body.convert(count, body.types.word)


# Types and memory


@_lowers(typing.cast, subset.view)
def _cast(_: Any, body: Calls, annotation: Term, term: Term) -> Term:
    if isinstance(annotation, Constant) and isinstance(annotation.value, str):
        wanted = body.annotation(ast.parse(annotation.value, mode="eval").body)
    else:
        wanted = body.resolve(annotation)
    if term == Constant(None):
        return body.coerce(term, wanted)
    return body.reinterpret(body.operand(term), wanted)


@_lowers(builtins.isinstance)
def _isinstance(body: Calls, term: Term, cls: Term) -> Term:
    return body.call(body.attribute(cls, "holds"), term)


@_lowers(builtins.len)
def _len(body: Calls, term: Term) -> Term:
    return Constant(len(body.unpack(term)))


@_lowers(subset.architecture)
def _architecture(body: Calls) -> Term:
    return Constant(body.program.machine.architecture)


@_lowers(subset.size_of)
def _size_of(body: Calls, annotation: Term) -> Term:
    stored = body.resolve(annotation)
    if isinstance(stored, Reference):
        return Constant(body.types.layout(stored.cls).end)
    return Constant(body.types.measure(stored)[0])


@_lowers(subset.offset_of)
def _offset_of(body: Calls, cls: Term, name: Term) -> Term:
    return Constant(body.types.layout(_constant(cls)).fields[_constant(name)].offset)


@_lowers(subset.address, syntax=True)
def _address(body: Calls, node: ast.expr) -> Term:
    place = body.place(node)
    return Operand(pointer_to(place.type), place.address)


@_lowers(subset.stack)
def _stack(body: Calls, element: Term, count: Term) -> Term:
    stored = body.resolve(element)
    size = body.types.measure(stored)[0] * _constant(count)
    return Operand(pointer_to(stored), body.ir.slot(f"[{size} x i8], align 8"))


@_lowers(subset.local)
def _local(body: Calls, cls: Term) -> Term:
    reference = body.resolve(cls)
    if not isinstance(reference, Reference):
        raise SubsetError(f"{reference} is not a struct")
    size = body.types.measure(InPlace("", "ptr", reference, 1))[0]
    slot = Operand(reference, body.ir.slot(f"[{size} x i8], align 8"))
    fill = Operand(U8, "0"), Operand(U64, str(size)), Operand(BOOL, "false")
    body.intrinsic("memset.p0.i64", VOID, slot, *fill)
    return slot


@_lowers(subset.load_unaligned)
def _load_unaligned(body: Calls, element: Term, source: Term) -> Term:
    stored, address = body.resolve(element), body.coerce(source, pointer_to(U8))
    return body.promote(body.compute(stored, f"load {stored.llvm}, {address}, align 1"))


@_lowers(subset.store_unaligned)
def _store_unaligned(body: Calls, element: Term, target: Term, term: Term) -> Term:
    value = body.coerce(term, body.resolve(element))
    body.ir.do(f"store {value}, {body.coerce(target, pointer_to(U8))}, align 1")
    return _NOTHING


def _pointed_at(body: Calls, term: Term) -> tuple[Operand, Type, str]:
    pointer = body.operand(term)
    if not isinstance(pointer.type, Pointer):
        raise SubsetError(f"expected a pointer, found {pointer.type}")
    return pointer, pointer.type.element, f"align {body.types.measure(pointer.type.element)[1]}"


@_lowers(subset.atomic_load, subset.volatile_load)
def _special_load(function: Any, body: Calls, source: Term) -> Term:
    pointer, stored, alignment = _pointed_at(body, source)
    how, order = ("atomic", " seq_cst") if function is subset.atomic_load else ("volatile", "")
    text = f"load {how} {stored.llvm}, {pointer}{order}, {alignment}"
    return body.promote(body.compute(stored, text))


@_lowers(subset.atomic_store, subset.volatile_store)
def _special_store(function: Any, body: Calls, target: Term, term: Term) -> Term:
    pointer, stored, alignment = _pointed_at(body, target)
    how, order = ("atomic", " seq_cst") if function is subset.atomic_store else ("volatile", "")
    body.ir.do(f"store {how} {body.coerce(term, stored)}, {pointer}{order}, {alignment}")
    return _NOTHING


@_lowers(subset.atomic_add, subset.atomic_exchange)
def _atomic_update(function: Any, body: Calls, target: Term, term: Term) -> Term:
    pointer, stored, _ = _pointed_at(body, target)
    how = "add" if function is subset.atomic_add else "xchg"
    text = f"atomicrmw {how} {pointer}, {body.coerce(term, stored)} seq_cst"
    return body.promote(body.compute(stored, text))


@_lowers(subset.atomic_replace)
def _atomic_replace(body: Calls, target: Term, expected: Term, term: Term) -> Term:
    pointer, stored, _ = _pointed_at(body, target)
    old, new = body.coerce(expected, stored), body.coerce(term, stored)
    text = f"cmpxchg {pointer}, {old}, {new} seq_cst seq_cst"
    return body.member(body.compute(aggregate((stored, BOOL)), text), 1)


# Control


@_lowers(subset.likely, subset.unlikely)
def _expect(function: Any, body: Calls, term: Term) -> Term:
    expected = body.coerce(Constant(function is subset.likely), BOOL)
    return body.intrinsic("expect.i1", BOOL, body.coerce(term, BOOL), expected)


@_lowers(subset.tail_call, syntax=True)
def _tail_call(body: Calls, node: ast.expr) -> Term:
    own = body.signature
    if not isinstance(node, ast.Call) or own.convention != "threaded" or own.result is None:
        raise SubsetError("tail_call takes a call, and stands in a threaded function")
    shape = own.as_type()
    callee = body.coerce(body.evaluate(node.func), shape)
    if body.guards:
        raise SubsetError("a tail call cannot stand inside `try`")
    text = "musttail " + body.call_text(body.signature_behind(callee), body.spread(node.args), [])
    if own.result == VOID:
        body.ir.do(text)
        body.ir.terminate("ret void")
    else:
        body.ir.terminate(f"ret {body.compute(own.result, text)}")
    return Operand(NEVER, "")


@_lowers(subset.prefetch)
def _prefetch(body: Calls, place: Term) -> Term:
    u32 = body.resolve(Constant(subset.u32))
    for_reading, for_long, as_data = (Operand(u32, number) for number in "031")
    pointer = body.coerce(place, pointer_to(U8))
    return body.intrinsic("prefetch.p0", VOID, pointer, for_reading, for_long, as_data)


@_lowers(subset.stack_pointer)
def _stack_pointer(body: Calls) -> Term:
    return body.intrinsic("stacksave.p0", pointer_to(U8))


@_lowers(subset.spill_registers)
def _spill_registers(body: Calls) -> Term:
    body.attributes.append('"disable-tail-calls"="true"')  # One would give the frame up.
    return body.intrinsic("eh.unwind.init", VOID)


_SPARE_REGISTERS = {"x86_64": ["rbx", "r15"], "aarch64": [f"x{n}" for n in (19, *range(23, 29))]}


@_lowers(subset.clear_spare_registers)
def _clear_spare_registers(body: Calls) -> Term:
    if names := _SPARE_REGISTERS.get(body.program.machine.architecture):
        inputs, zeros = ",".join(f"{{{name}}}" for name in names), ", ".join(["i64 0"] * len(names))
        body.ir.do(f'call void asm sideeffect "", "{inputs}"({zeros})')
    return _NOTHING


@_lowers(subset.unreachable)
def trap(body: Calls) -> Term:
    body.intrinsic("trap", VOID)
    body.ir.terminate("unreachable")
    return Operand(NEVER, "")
