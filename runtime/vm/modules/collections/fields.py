"""The descriptor for a field of a named tuple."""

from __future__ import annotations

from typing import NoReturn

from ipupyc.lower.subset import uint

from ...image.natives import constructor, getter, method, setter
from ...image.types import builtin_type
from ...memory.heap import new
from ...objects.singletons import NONE
from ...objects.tuple import Tuple
from ...objects.type import Type
from ...values import Object, Value
from . import collections


@builtin_type("_collections._tuplegetter")
class TupleField(Object):
    index: int
    description: Value


@constructor(TupleField)
def field_new(type: Type, index: int, description: Value, /) -> TupleField:
    made = new(TupleField)
    made.index, made.description = index, description
    return made


@method(TupleField, "__get__")
def field_get(self: TupleField, record: Value, owner: Value | None = None, /) -> Value:
    if record is NONE:
        return self
    if not isinstance(record, Tuple):
        raise TypeError(
            f"descriptor for index '{self.index}' for tuple subclasses "
            f"doesn't apply to '{record.type.name}' object"
        )
    if uint(self.index) >= uint(record.length):
        raise IndexError("tuple index out of range")
    return record.items[self.index]


@method(TupleField, "__set__")
def field_set(self: TupleField, record: Value, value: Value, /) -> NoReturn:
    raise AttributeError("can't set attribute")


@method(TupleField, "__delete__")
def field_delete(self: TupleField, record: Value, /) -> NoReturn:
    raise AttributeError("can't delete attribute")


@getter(TupleField, "__doc__")
def field_description(self: TupleField, /) -> Value:
    return self.description


@setter(TupleField, "__doc__")
def set_field_description(self: TupleField, description: Value, /) -> None:
    self.description = description


@method(TupleField, "__repr__")
def field_repr(self: TupleField, /) -> str:
    return f"_tuplegetter({self.index}, {self.description!r})"


collections.add(_tuplegetter=TupleField)
