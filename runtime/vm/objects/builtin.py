"""Functions written in the systems subset, and how a call's arguments reach them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import NoReturn, cast

from ipupyc.lower.subset import (
    Embedded,
    Ptr,
    Record,
    Struct,
    Tail,
    cold,
    i32,
    inline,
    likely,
    noinline,
    stack,
    table,
    u8,
    uint,
)

from ..image.natives import getter, method, written_in_python
from ..image.types import builtin_type
from ..importing import import_module
from ..memory.heap import clear_values, move_values
from ..protocols.attributes import get_attribute, no_attribute
from ..protocols.calling import call_library
from ..values import Object, Value
from .str import Str, text
from .tuple import Tuple
from .type import Type

_MOST_PARAMETERS = 12
_NO_OPTIONS: Ptr[Value | None] = table(Value, [None] * _MOST_PARAMETERS)


class Binding(IntEnum):
    """What a builtin that is found on a type is given first."""

    FUNCTION = 0
    METHOD = 1
    CLASS_METHOD = 2


class Rest(Record):
    """A builtin's `*args`."""

    items: Ptr[Value]
    length: int

    def __iter__(self) -> Iterator[Value]:
        for index in range(self.length):
            yield self.items[index]


class Keywords(Record):
    """A builtin's `**kwargs`. The values directly follow the positional arguments."""

    names: Tuple | None
    values: Ptr[Value]

    @property
    def length(self) -> int:
        return 0 if self.names is None else self.names.length

    def items(self) -> Iterator[tuple[Str, Value]]:
        for index in range(self.length):
            yield cast(Str, cast(Tuple, self.names).items[index]), self.values[index]


class Check(Struct):
    """Which structs an argument may be."""

    first_kind: u8
    kind_count: u8
    is_receiver: bool
    parameter: Str
    expected: Str


@builtin_type("builtin_function_or_method")
class Builtin(Object):
    # The entry takes the positional arguments, their count, and the keyword-only ones in order.
    entry: Callable[[Builtin, Ptr[Value], int, Ptr[Value | None]], Value]
    body: Ptr[u8]  # The function itself, whose type only the entry knows.
    name: Str
    owner: Object  # A type, or a module's name. A Value would be twice as wide on a 32-bit core.
    parameters: Tuple
    minimum: i32
    maximum: i32
    positional: u8  # How many of `parameters` can be given by position,
    unnamed: u8  # and how many only so.
    binding: u8
    takes_keywords: bool
    checks: Tail[Embedded[Check]]

    @inline
    def check(self, number: int, value: Value) -> None:
        check = self.checks[number]
        if not value.is_object or uint(cast(Object, value).shape.kind - check.first_kind) >= uint(
            check.kind_count
        ):
            self._wrong_type(check, value)

    @cold
    def _wrong_type(self, check: Check, value: Value) -> NoReturn:
        name, found = self.name, value.type.name
        if check.is_receiver:
            raise TypeError(
                f"descriptor '{name}' requires a '{check.expected}' object but received a '{found}'"
            )
        raise TypeError(
            f"{name}() argument '{check.parameter}' must be {check.expected}, not {found}"
        )

    @inline
    def call(self, arguments: Ptr[Value], count: int, names: Tuple | None) -> Value:
        """Count is that of the positional arguments. The values for the names follow them."""
        if likely(names is None and self.minimum <= count <= self.maximum):
            return self.entry(self, arguments, count, _NO_OPTIONS)
        return self._call_with_keywords(arguments, count, Keywords(names, arguments + count))

    @noinline
    def _call_with_keywords(self, arguments: Ptr[Value], count: int, keywords: Keywords) -> Value:
        if count > self.maximum:
            self._wrong_count(count)
        given = stack(Value, _MOST_PARAMETERS)
        slots = cast(Ptr[Value | None], given)
        clear_values(given, _MOST_PARAMETERS)
        move_values(given, arguments, min(count, self.positional))
        if not self.takes_keywords:
            for name, value in keywords.items():
                index = self._index_of(name)
                if slots[index] is not None:
                    raise TypeError(
                        f"argument for {self.name}() given by name ('{name}') "
                        f"and position ({index + 1})"
                    )
                slots[index] = value
        for index in range(self.minimum):
            if slots[index] is None:
                self._wrong_count(count)
        if self.takes_keywords:
            slots[0] = keywords.names
            return self.entry(self, arguments, count, slots)
        if count > self.positional:
            return self.entry(self, arguments, count, slots + self.positional)
        return self.entry(self, given, self.positional, slots + self.positional)

    def _index_of(self, name: Str) -> int:
        if self.unnamed == self.parameters.length:
            raise TypeError(f"{self.shown_name}() takes no keyword arguments")
        for index in range(self.unnamed, self.parameters.length):
            if name.equals(cast(Str, self.parameters.items[index])):
                return index
        raise TypeError(f"'{name}' is an invalid keyword argument for {self.shown_name}()")

    @property
    def shown_name(self) -> Str:
        owner = self.owner
        if not isinstance(owner, Type):
            return self.name
        if self.name is text("__new__") or self.name is text("__init__"):
            return owner.qualified_name
        return text(f"{owner.qualified_name}.{self.name}")

    @cold
    def _wrong_count(self, count: int) -> NoReturn:
        name = self.shown_name
        hidden = self.binding != Binding.FUNCTION or self.name is text("__new__")
        if hidden and count == 0:
            raise TypeError(f"unbound method {name}() needs an argument")
        limit = (self.maximum if count > self.maximum else self.minimum) - hidden
        count -= hidden
        if self.minimum == self.maximum and limit <= 1:
            amount = "exactly one argument" if limit else "no arguments"
            raise TypeError(f"{name}() takes {amount} ({count} given)")
        bound = "" if self.minimum == self.maximum else "at most " if count > limit else "at least "
        plural = "" if limit == 1 else "s"
        raise TypeError(f"{name} expected {bound}{limit} argument{plural}, got {count}")


@builtin_type("getset_descriptor")
class Accessor(Object):
    """An attribute that a built-in type computes."""

    getter: Builtin
    setter: Builtin | None


@builtin_type("library_function")
class Deferred(Object):
    """Stands in for something that a library module defines, until that is needed."""

    module: Str
    name: Str

    @cold
    def resolve(self) -> Value:
        return get_attribute(import_module(self.module), self.name)


@method(Builtin, "__repr__")
def builtin_repr(self: Builtin, /) -> str:
    owner = self.owner
    if isinstance(owner, Type) and self.binding == Binding.METHOD:
        return f"<method '{self.name}' of '{owner.name}' objects>"
    return f"<built-in function {self.name}>"


written_in_python(Builtin, "_ipupyc.introspection", "__reduce__", prefix="builtin")


@method(Builtin, "__getattr__")
def builtin_attribute(self: Builtin, name: Str, /) -> Value:
    """What only the methods among the builtins have."""
    if self.binding == Binding.METHOD:
        if name.equals(text("__objclass__")):
            return self.owner
        if name.equals(text("__get__")):
            return call_library(text("_ipupyc.introspection"), text("binder_of"), self)
    no_attribute(self, name)


@getter(Builtin, "__name__")
def builtin_name(self: Builtin, /) -> Str:
    return self.name


@getter(Builtin, "__qualname__")
def builtin_qualified_name(self: Builtin, /) -> Str:
    owner = self.owner
    return text(f"{owner.qualified_name}.{self.name}") if isinstance(owner, Type) else self.name


@getter(Builtin, "__module__")
def builtin_module(self: Builtin, /) -> Value:
    owner = self.owner
    return owner.module if isinstance(owner, Type) else owner
