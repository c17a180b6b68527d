"""The `operator` module."""

from __future__ import annotations

from collections.abc import Callable
from typing import cast

from ..image.natives import BuiltinModule, F, constructor, function, method, written_in_python
from ..image.types import builtin_type
from ..memory.heap import new
from ..objects.builtin import Keywords, Rest
from ..objects.containers.range_methods import plain_integer_of
from ..objects.containers.sequences import show_items
from ..objects.list import List
from ..objects.str import Str, text
from ..objects.tuple import Tuple, make_tuple, new_tuple, tuple_from
from ..objects.type import Type
from ..protocols import operators
from ..protocols.attributes import get_attribute
from ..protocols.calling import call, invoke
from ..protocols.comparing import Relation, compare
from ..protocols.items import contains, delete_item, get_item, set_item
from ..protocols.operators import Operator, operate, operate_on_one
from ..protocols.showing import is_being_shown
from ..values import Object, Value, is_exactly

operator = BuiltinModule("operator")


def _with_dunder(name: str) -> Callable[[F], F]:
    return function(operator, name, f"__{name.rstrip('_')}__")


def _declare_binary(name: str, operation: Operator) -> None:
    @_with_dunder(name)
    def binary(a: Value, b: Value, /) -> Value:
        return operate(operation, a, b)

    @_with_dunder(f"i{name.rstrip('_')}")
    def in_place(a: Value, b: Value, /) -> Value:
        return operate(operation, a, b, in_place=True)


def _declare_unary(name: str, special: str, shown: str) -> None:
    @_with_dunder(name)
    def unary(a: Value, /) -> Value:
        return operate_on_one(special, shown, a)


def _declare_comparison(name: str, relation: Relation) -> None:
    @_with_dunder(name)
    def comparison(a: Value, b: Value, /) -> Value:
        return compare(a, b, relation)


for _name, _operation in {
    "add": operators.ADD,
    "sub": operators.SUBTRACT,
    "mul": operators.MULTIPLY,
    "truediv": operators.TRUE_DIVIDE,
    "floordiv": operators.FLOOR_DIVIDE,
    "mod": operators.MODULO,
    "pow": operators.POWER,
    "matmul": operators.MATRIX_MULTIPLY,
    "and_": operators.BIT_AND,
    "or_": operators.BIT_OR,
    "xor": operators.BIT_XOR,
    "lshift": operators.SHIFT_LEFT,
    "rshift": operators.SHIFT_RIGHT,
}.items():
    _declare_binary(_name, _operation)
for _name, _relation in zip("lt le eq ne gt ge".split(), Relation, strict=True):
    _declare_comparison(_name, _relation)
_declare_unary("neg", "__neg__", "unary -")
_declare_unary("pos", "__pos__", "unary +")
_declare_unary("inv", "__invert__", "unary ~")
_declare_unary("invert", "__invert__", "unary ~")
_declare_unary("abs", "__abs__", "abs()")
written_in_python(
    operator, "_ipupyc.operator_extras", "concat", "iconcat", "countOf", "indexOf", "length_hint"
)
written_in_python(
    operator, "_ipupyc.operator_extras", "__concat__", "__iconcat__", prefix="operator"
)


@function(operator)
def truth(a: bool, /) -> bool:
    return a


@_with_dunder("not_")
def negation(a: bool, /) -> bool:
    return not a


@function(operator)
def is_(a: Value, b: Value, /) -> bool:
    return a is b


@function(operator)
def is_not(a: Value, b: Value, /) -> bool:
    return a is not b


@_with_dunder("index")
def operator_index(a: Value, /) -> Value:
    return plain_integer_of(a)


@_with_dunder("contains")
def operator_contains(a: Value, b: Value, /) -> bool:
    return contains(a, b)


@_with_dunder("getitem")
def operator_get(a: Value, b: Value, /) -> Value:
    return get_item(a, b)


@_with_dunder("setitem")
def operator_set(a: Value, b: Value, c: Value, /) -> None:
    set_item(a, b, c)


@_with_dunder("delitem")
def operator_delete(a: Value, b: Value, /) -> None:
    delete_item(a, b)


@_with_dunder("call")
def operator_call(callee: Value, arguments: Rest, keywords: Keywords, /) -> Value:
    return invoke(callee, None, arguments.items, arguments.length, keywords.names)


# Getters


class Getter(Object):
    keys: Tuple


@builtin_type("operator.itemgetter")
class ItemGetter(Getter):
    """A function that gives some items of its argument."""


@builtin_type("operator.attrgetter")
class AttributeGetter(Getter):
    """A function that gives some attributes of its argument. Their names may have dots."""

    paths: Tuple  # For each key, the list of its parts.


@constructor(ItemGetter)
def itemgetter_new(type: Type, keys: Rest, /) -> ItemGetter:
    if keys.length == 0:
        raise TypeError("itemgetter expected 1 argument, got 0")
    made = new(ItemGetter)
    made.keys = tuple_from(keys.items, keys.length)
    return made


def _item(container: Value, key: Value) -> Value:
    if key.is_small and is_exactly(container, Tuple):
        if 0 <= key.small < cast(Tuple, container).length:
            return cast(Tuple, container).items[key.small]
    return get_item(container, key)


@method(ItemGetter, "__call__")
def itemgetter_call(self: ItemGetter, container: Value, /) -> Value:
    if self.keys.length == 1:
        return _item(container, self.keys.items[0])
    made = new_tuple(self.keys.length)
    for index in range(made.length):
        made.items[index] = _item(container, self.keys.items[index])
    return made


@constructor(AttributeGetter)
def attrgetter_new(type: Type, names: Rest, /) -> AttributeGetter:
    if names.length == 0:
        raise TypeError("attrgetter expected 1 argument, got 0")
    made = new(AttributeGetter)
    made.keys, made.paths = tuple_from(names.items, names.length), new_tuple(names.length)
    for index in range(names.length):
        if not isinstance(names.items[index], Str):
            raise TypeError("attribute name must be a string")
        split = get_attribute(Str.TYPE, text("split"))
        made.paths.items[index] = call(split, names.items[index], text("."))
    return made


def _follow(owner: Value, path: Value) -> Value:
    for name in cast(List, path):
        owner = get_attribute(owner, cast(Str, name))
    return owner


@method(AttributeGetter, "__call__")
def attrgetter_call(self: AttributeGetter, owner: Value, /) -> Value:
    if self.paths.length == 1:
        return _follow(owner, self.paths.items[0])
    made = new_tuple(self.paths.length)
    for index in range(made.length):
        made.items[index] = _follow(owner, self.paths.items[index])
    return made


@method(ItemGetter, "__repr__")
@method(AttributeGetter, "__repr__")
def getter_repr(self: Getter, /) -> Str:
    if is_being_shown(self):
        return text(f"{self.type.name}(...)")
    return show_items(self, self.keys, text(f"{self.type.name}("), text(")"))


@method(ItemGetter, "__reduce__")
@method(AttributeGetter, "__reduce__")
def getter_reduce(self: Getter, /) -> Tuple:
    return make_tuple(self.type, self.keys)


written_in_python(operator, "_ipupyc.operator_extras", "methodcaller")
operator.add(itemgetter=ItemGetter, attrgetter=AttributeGetter)
