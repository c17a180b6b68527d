"""Machine types: what annotations mean, and how values lie in memory for one pointer width."""

from __future__ import annotations

import collections.abc
import enum
import inspect
import sys
import typing
from collections.abc import Mapping
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, NoReturn, TypeVar, get_args, get_origin

from . import subset


class SubsetError(Exception):
    """A mistake whose place is added by whoever knows which syntax is being lowered."""


@dataclass(frozen=True)
class Type:
    name: str
    llvm: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Integer(Type):
    bits: int
    is_signed: bool


@dataclass(frozen=True)
class Pointer(Type):
    element: Type


@dataclass(frozen=True)
class Reference(Type):
    cls: type


@dataclass(frozen=True)
class WordType(Type):
    cls: type


@dataclass(frozen=True)
class Aggregate(Type):
    """A tuple, or a Record if it has a class."""

    items: tuple[Type, ...]
    cls: type | None = None


@dataclass(frozen=True)
class Function(Type):
    parameters: tuple[Type, ...]
    result: Type
    convention: str


@dataclass(frozen=True)
class InPlace(Type):
    """An embedded struct or an inline array. Reading one gives its address, as `decayed`."""

    decayed: Reference | Pointer
    count: int


@dataclass(frozen=True)
class Field:
    offset: int
    type: Type


@dataclass(frozen=True)
class Layout:
    fields: dict[str, Field]
    end: int  # Where the tail, or a subclass's first field, may begin.
    alignment: int


BOOL = Type("bool", "i1")
FLOAT = Type("float", "double")
F32 = Type("f32", "float")
VOID = Type("None", "void")
NEVER = Type("NoReturn", "void")
I8, I16, I32, I64 = (Integer(f"i{bits}", f"i{bits}", bits, True) for bits in (8, 16, 32, 64))
U8, U16, U32, U64 = (Integer(f"u{bits}", f"i{bits}", bits, False) for bits in (8, 16, 32, 64))

# These exist only in memory and in signatures: reading one gives an `int`.
NARROW = (I8, I16, I32, U8, U16)

# The conversions that keep every value whatever the pointer width, narrowest first.
_WIDER = {"int": ("i64",), "uint": ("u64",), "u32": ("uint", "u64", "i64")}


def pointer_to(element: Type) -> Pointer:
    return Pointer(f"Ptr[{element}]", "ptr", element)


def reference_to(cls: type) -> Reference:
    return Reference(cls.__name__, "ptr", cls)


def aggregate(items: tuple[Type, ...], cls: type | None = None) -> Aggregate:
    name = cls.__name__ if cls else f"tuple[{', '.join(map(str, items))}]"
    return Aggregate(name, "{" + ", ".join(item.llvm for item in items) + "}", items, cls)


def function_type(parameters: tuple[Type, ...], result: Type, convention: str) -> Function:
    name = f"Callable[[{', '.join(map(str, parameters))}], {result}]"
    if convention != "subset":
        name = f"{convention.title()}[{name}]"
    return Function(name, "ptr", parameters, result, convention)


def widens(source: Type, target: Type) -> bool:
    """Whether every value of source is also a value of target."""
    if source == target or target.name in _WIDER.get(source.name, ()):
        return True
    if isinstance(source, Reference | WordType) and isinstance(target, Reference | WordType):
        return issubclass(source.cls, target.cls)
    return False


def declared_fields(cls: type) -> dict[str, Any]:
    """The annotations that a class itself makes, evaluated in its module, less any ClassVar."""
    namespace = vars(sys.modules[cls.__module__])
    return {
        name: eval(text, namespace)
        for name, text in inspect.get_annotations(cls).items()
        if not text.startswith("ClassVar")
    }


def align_up(offset: int, alignment: int) -> int:
    return -(-offset // alignment) * alignment


class Types:
    """Resolves annotations and lays out structs."""

    def __init__(self, word_bytes: int, text_class: type | None) -> None:
        self.word_bytes = word_bytes
        bits = 8 * word_bytes
        self.word = Integer("int", f"i{bits}", bits, True)
        self.unsigned_word = Integer("uint", f"i{bits}", bits, False)
        self._layouts: dict[type, Layout] = {}
        self._simple: dict[object, Type] = {
            **{
                getattr(subset, t.name): t
                for t in (*NARROW, I64, U32, U64, F32, self.unsigned_word)
            },
            int: self.word,
            bool: BOOL,
            float: FLOAT,
            bytes: pointer_to(U8),
            None: VOID,
            NoneType: VOID,
            NoReturn: NEVER,
        }
        if text_class:
            self._simple[str] = reference_to(text_class)

    def resolve(self, annotation: Any, variables: Mapping[object, Type] | None = None) -> Type:
        """The machine type that an evaluated annotation stands for."""
        if isinstance(annotation, Type):
            return annotation
        if annotation in self._simple:
            return self._simple[annotation]
        if isinstance(annotation, TypeVar) and variables and annotation in variables:
            return variables[annotation]
        origin, arguments = get_origin(annotation), get_args(annotation)
        if origin is Annotated:
            return self._qualified(self.resolve(arguments[0], variables), arguments[-1])
        if origin is subset.Ptr:
            return pointer_to(self.resolve(arguments[0], variables))
        if origin is tuple:
            return aggregate(tuple(self.resolve(item, variables) for item in arguments))
        if origin is collections.abc.Callable:
            parameters = tuple(self.resolve(item, variables) for item in arguments[0])
            return function_type(parameters, self.resolve(arguments[1], variables), "subset")
        if origin in (UnionType, typing.Union):
            return self._optional(arguments, variables)
        if isinstance(annotation, type) and (found := self._class(annotation)):
            self._simple[annotation] = found
            return found
        raise SubsetError(f"{annotation!r} is not a type of the systems subset")

    def _class(self, cls: type) -> Type | None:
        if issubclass(cls, subset.Struct):
            return reference_to(cls)
        if issubclass(cls, subset.Word):
            return WordType(cls.__name__, "i64", cls)
        if issubclass(cls, subset.Record):
            return aggregate(tuple(map(self.resolve, declared_fields(cls).values())), cls)
        return self.word if issubclass(cls, enum.IntEnum) else None

    def _optional(self, members: tuple[Any, ...], variables: Mapping[object, Type] | None) -> Type:
        present = [self.resolve(member, variables) for member in members if member is not NoneType]
        if len(present) != 1 or not is_nullable(present[0]):
            raise SubsetError("the only unions are a reference, pointer or Word with None")
        return present[0]

    def _qualified(self, base: Type, qualifier: object) -> Type:
        if isinstance(qualifier, subset.Inline) and isinstance(base, Pointer):
            return InPlace(f"Inline[{base.element}]", "ptr", base, qualifier.count)
        if qualifier == "embedded" and isinstance(base, Reference):
            return InPlace(f"Embedded[{base}]", "ptr", base, 1)
        if qualifier in ("foreign", "threaded") and isinstance(base, Function):
            return function_type(base.parameters, base.result, str(qualifier))
        return base

    def promoted(self, stored: Type) -> Type:
        """The type that reading a stored type gives."""
        if isinstance(stored, InPlace):
            return stored.decayed
        return self.word if stored in NARROW else FLOAT if stored == F32 else stored

    def common(self, left: Type, right: Type) -> Type:
        """The narrowest type that holds both."""
        candidates = [left, right]
        if isinstance(left, Integer) and isinstance(right, Integer):
            candidates.append(I64)
        elif isinstance(left, Reference):
            candidates += filter(None, map(self._class, left.cls.__mro__))
        for candidate in candidates:
            if widens(left, candidate) and widens(right, candidate):
                return candidate
        if FLOAT in (left, right) and (isinstance(left, Integer) or isinstance(right, Integer)):
            return FLOAT
        if BOOL in (left, right) and (isinstance(left, Integer) or isinstance(right, Integer)):
            return left if right == BOOL else right
        raise SubsetError(f"{left} and {right} have no common type; convert one of them")

    def layout(self, cls: type) -> Layout:
        """Where a struct's fields lie. Those of its base come first."""
        if cls not in self._layouts:
            bases = [base for base in cls.__bases__ if issubclass(base, subset.Struct)]
            base = self.layout(bases[0]) if bases else Layout({}, 0, 1)
            fields, end, alignment = dict(base.fields), base.end, base.alignment
            for name, annotation in declared_fields(cls).items():
                if name in fields:
                    raise SubsetError(f"the field '{name}' of {cls.__name__} hides its base's")
                stored = self.resolve(annotation)
                size, needed = self.measure(stored)
                fields[name] = Field(align_up(end, needed), stored)
                end, alignment = fields[name].offset + size, max(alignment, needed)
            self._layouts[cls] = Layout(fields, end, alignment)
        return self._layouts[cls]

    def measure(self, stored: Type) -> tuple[int, int]:
        """The size and alignment of a type in memory."""
        if isinstance(stored, InPlace):
            if isinstance(stored.decayed, Reference):
                layout = self.layout(stored.decayed.cls)
                return align_up(layout.end, layout.alignment), layout.alignment
            size, alignment = self.measure(stored.decayed.element)
            return size * stored.count, alignment
        if isinstance(stored, Aggregate):
            end, alignment = 0, 1
            for size, needed in map(self.measure, stored.items):
                end, alignment = align_up(end, needed) + size, max(alignment, needed)
            return align_up(end, alignment), alignment
        if isinstance(stored, Integer):
            return stored.bits // 8, stored.bits // 8
        size = {"i1": 1, "float": 4, "double": 8, "i64": 8, "ptr": self.word_bytes}[stored.llvm]
        return size, size


def is_nullable(candidate: Type) -> bool:
    return isinstance(candidate, Pointer | Reference | WordType | Function)
