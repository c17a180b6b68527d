"""Finds and calls special methods. They are looked up on the type, never on the instance."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Const, Ptr, build_time, inline, later, likely, stack, table

from ..objects.builtin import Binding, Builtin
from ..objects.function import Function
from ..objects.str import Str
from ..objects.type import Type
from ..tile import check_native_stack
from ..values import Value, is_exactly
from .calling import call, invoke
from .descriptors import bind

BINARY_NAMES = "add sub mul truediv floordiv mod and or xor lshift rshift pow matmul divmod".split()
_OTHER_NAMES = """
    lt le eq ne gt ge hash bool len repr str format index int float neg pos invert abs getitem
    setitem delitem contains iter next call get set delete getattribute getattr setattr delattr
    new init
""".split()

# A built-in type has these in a table, so that finding one is a single load.
SPECIAL_NAMES = [
    *(f"__{name}__" for name in _OTHER_NAMES),
    *(f"__{prefix}{name}__" for name in BINARY_NAMES for prefix in ("", "r", "i")),
]
_NAMES: Ptr[Str] = table(Str, later(lambda _: SPECIAL_NAMES), "special names")


@build_time
def special_number(name: str) -> int:
    return SPECIAL_NAMES.index(name)


@inline
def numbered_special(type: Type, number: int) -> Value | None:
    specials = type.specials
    return (
        type.lookup(_NAMES[number]) if specials is None else cast("Value | None", specials[number])
    )


@inline
def special_of(type: Type, name: Const[str]) -> Value | None:
    if name in SPECIAL_NAMES:
        return numbered_special(type, special_number(name))
    return type.lookup(cast(Str, name))


@inline
def find_special(value: Value, name: Const[str]) -> Value | None:
    """The method as the type holds it, not yet bound: pass it to `call_special`."""
    return special_of(value.type, name)


def call_special(
    special: Value, receiver: Value, first: Value | None = None, second: Value | None = None
) -> Value:
    arguments = stack(Value, 3)
    arguments[0], arguments[1], arguments[2] = receiver, cast(Value, first), cast(Value, second)
    count = 1 + (first is not None) + (second is not None)
    if likely(is_exactly(special, Builtin) and cast(Builtin, special).binding == Binding.METHOD):
        check_native_stack()  # A class can make builtins call each other: `__eq__ = object.__ne__`.
        return cast(Builtin, special).call(arguments, count, None)
    if is_exactly(special, Function):
        return call(special, receiver, first, second)
    return invoke(bind(special, receiver, receiver.type), None, arguments + 1, count - 1, None)
