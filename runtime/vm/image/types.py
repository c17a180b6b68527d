"""Declares built-in types, and builds their type objects.

A struct derived from Object has a *kind*: its number in a walk of the structs' family tree. A
struct and those derived from it are therefore a range of kinds, which is all that `isinstance`
has to test. The exception types are declared by the host's classes of the same names.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from ipupyc.lower.subset import build_time, later, static, table
from ipupyc.lower.types import Types

from ..objects.exception import ExceptionObject
from ..objects.instance import Instance
from ..objects.shape import Shape
from ..objects.type import Type
from ..protocols.specials import SPECIAL_NAMES
from ..values import Object
from .objects import image_dict, image_object, image_value

AClass = TypeVar("AClass", bound=type)


@dataclass(frozen=True)
class _Declaration:
    name: str
    base: type | None
    is_subclassable: bool


_declarations: dict[type, _Declaration] = {}
MEMBERS: dict[type, dict[str, object]] = defaultdict(dict)  # What each type's own dict will hold.
NEXT_FUNCTIONS: dict[type, object] = {}


def builtin_type(
    name: str, *, base: type | None = None, subclassable: bool = False
) -> Callable[[AClass], AClass]:
    """Make a struct a Python type, derived from object by default. A dotted name has a module."""

    def declare(cls: AClass) -> AClass:
        _declarations[cls] = _Declaration(name, base, subclassable)
        return cls

    return declare


def class_attribute(owner: type, name: str, value: object) -> None:
    """Put a constant in a type's dict. `__hash__` as None makes the type unhashable."""
    MEMBERS[owner][name] = value


class TypeOfClass:
    """Makes `List.TYPE` the type object for the struct `List`."""

    def __get__(self, instance: object, owner: type) -> Type:
        return type_of(owner)


def _family(cls: type) -> list[type]:
    children: list[type] = cls.__subclasses__()
    return [cls, *(member for child in children for member in _family(child))]


@cache
def object_structs() -> list[type]:
    """Every struct that an object may be, by kind. Only right once all modules are loaded."""
    return _family(Object)


@build_time
def kinds_of(cls: type) -> range:
    first = object_structs().index(cls)
    return range(first, first + len(_family(cls)))


@build_time
def shape_of(cls: type) -> Shape:
    """What the objects of a struct point at: their type, or a bare shape if Python has none."""
    return type_of(cls) if cls in _declarations else _bare_shape(cls)


@cache
def _bare_shape(cls: type) -> Shape:
    return static(Shape, f"{cls.__name__}.shape", kind=later(lambda _: kinds_of(cls).start))


@build_time
def type_of(cls: type) -> Type:
    """The type object for a declared struct, or for an exception class."""
    return _type_object(cls)


def declaration_of(cls: type) -> _Declaration:
    if cls is ExceptionObject:
        return declaration_of(BaseException)
    if issubclass(cls, BaseException):
        return _Declaration(cls.__name__, None if cls is BaseException else cls.__base__, True)
    if cls not in _declarations:
        raise TypeError(f"{cls.__name__} is not declared with @builtin_type")
    return _declarations[cls]


def struct_of(cls: type) -> type:
    return ExceptionObject if issubclass(cls, BaseException) else cls


def _lineage(cls: type) -> list[type]:
    return [cls] if cls is Instance else [cls, *_lineage(declaration_of(cls).base or Instance)]


def _inherited(cls: type, name: str) -> Any:
    for owner in _lineage(cls):
        if name in MEMBERS[owner]:
            return image_value(MEMBERS[owner][name])
    return None


def _attributes_offset(types: Types, cls: type) -> int:
    field = types.layout(struct_of(cls)).fields.get("attributes")
    return field.offset if field else 0


@cache
def _type_object(cls: type) -> Type:
    module, _, name = declaration_of(cls).name.rpartition(".")
    doc = None if issubclass(cls, BaseException) else cls.__doc__
    MEMBERS[cls].setdefault("__doc__", doc and doc.partition("\n")[0])
    fields: dict[str, Callable[[Types], object]] = {
        "owner": lambda _: type_of(cls),
        "fresh": lambda _: type_of(cls),
        "kind": lambda _: kinds_of(struct_of(cls)).start,
        "base": lambda _: None if cls is Instance else type_of(_lineage(cls)[1]),
        "bases": lambda _: image_value(tuple(_lineage(cls)[1:2])),
        "mro": lambda _: image_value(tuple(_lineage(cls))),
        "dict": lambda _: image_dict(MEMBERS[cls], f"{name}.dict"),
        "specials": lambda _: table(Object, [_inherited(cls, n) for n in SPECIAL_NAMES]),
        "next": lambda _: next(filter(None, map(NEXT_FUNCTIONS.get, _lineage(cls))), None),
        "attributes_offset": lambda types: _attributes_offset(types, cls),
        "has_dict": lambda types: _attributes_offset(types, cls) != 0,
    }
    return image_object(
        Type,
        f"{name}.type",
        name=declaration_of(cls).name,
        qualified_name=name,
        module=module or "builtins",
        is_subclassable=declaration_of(cls).is_subclassable,
        **{field: later(compute) for field, compute in fields.items()},
    )
