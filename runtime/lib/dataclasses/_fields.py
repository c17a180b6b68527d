"""Fields: how they are declared, and how a class's annotations become a table of them."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Marker:
    def __init__(self, name: str) -> None:
        self._name = name

    def __repr__(self) -> str:
        return self._name


MISSING = _Marker("dataclasses.MISSING")
KW_ONLY = _Marker("dataclasses.KW_ONLY")

# What an annotation declares.
STORED = _Marker("_FIELD")
CLASS_VARIABLE = _Marker("_FIELD_CLASSVAR")
INIT_ONLY = _Marker("_FIELD_INITVAR")

_MappingProxy: Any = type(type.__dict__)
_NO_METADATA = _MappingProxy({})
_SHOWN = "name type default default_factory init repr hash compare metadata kw_only _field_type"


class InitVar:
    __module__ = "dataclasses"
    __slots__ = ("type",)

    def __init__(self, type: Any) -> None:
        self.type = type

    def __class_getitem__(cls, type: Any) -> InitVar:
        return cls(type)

    def __repr__(self) -> str:
        shown = self.type.__name__ if isinstance(self.type, type) else repr(self.type)
        return f"dataclasses.InitVar[{shown}]"


class Field:
    __module__ = "dataclasses"

    def __init__(
        self,
        default: Any,
        default_factory: Any,
        init: bool,
        repr: bool,
        hash: bool | None,
        compare: bool,
        metadata: Any,
        kw_only: Any,
    ) -> None:
        self.name: Any = None
        self.type: Any = None
        self.default, self.default_factory = default, default_factory
        self.init, self.repr, self.hash, self.compare = init, repr, hash, compare
        self.metadata = _NO_METADATA if metadata is None else _MappingProxy(metadata)
        self.kw_only = kw_only
        self._field_type: _Marker | None = None

    def __repr__(self) -> str:
        return f"Field({','.join([f'{name}={getattr(self, name)!r}' for name in _SHOWN.split()])})"

    def __class_getitem__(cls, parameters: Any) -> Any:
        alias_type: Any = type(list[int])
        return alias_type(cls, parameters)

    def __set_name__(self, owner: Any, name: str) -> None:
        if hasattr(type(self.default), "__set_name__"):
            self.default.__set_name__(owner, name)


def field(
    *,
    default: Any = MISSING,
    default_factory: Any = MISSING,
    init: bool = True,
    repr: bool = True,
    hash: bool | None = None,
    compare: bool = True,
    metadata: Any = None,
    kw_only: Any = MISSING,
) -> Any:
    if default is not MISSING and default_factory is not MISSING:
        raise ValueError("cannot specify both default and default_factory")
    return Field(default, default_factory, init, repr, hash, compare, metadata, kw_only)


def is_optional(each: Field) -> bool:
    return each.default is not MISSING or each.default_factory is not MISSING


def collect_fields(cls: type, kw_only: bool) -> dict[str, Field]:
    """The inherited fields, then the class's own, whose defaults become its attributes."""
    table: dict[str, Field] = {}
    for base in reversed(cls.__mro__[1:]):
        table.update(getattr(base, "__dataclass_fields__", ()))
    has_divider = False
    annotations = cls.__dict__.get("__annotations__", {})
    for name, annotation in annotations.items():
        role = _role_of(annotation, cls)
        if role is not KW_ONLY:
            table[name] = _declare(cls, name, annotation, role, kw_only or has_divider)
        elif has_divider:
            raise TypeError(f"{name!r} is KW_ONLY, but KW_ONLY has already been specified")
        else:
            has_divider = True
    for name, value in cls.__dict__.items():
        if isinstance(value, Field) and name not in annotations:
            raise TypeError(f"{name!r} is a field but has no type annotation")
    return table


def _role_of(annotation: Any, cls: type) -> Any:
    if isinstance(annotation, str):
        # A postponed annotation: only the name before any subscript matters.
        path = annotation.partition("[")[0].split(".")
        annotation = sys.modules.get(cls.__module__)
        for name in path:
            is_module = isinstance(annotation, type(sys))
            annotation = getattr(annotation, name.strip(), None) if is_module else None
    if annotation is KW_ONLY:
        return KW_ONLY
    if annotation is InitVar or type(annotation) is InitVar:
        return INIT_ONLY
    if type(annotation).__module__.startswith("typing"):
        if repr(annotation).partition("[")[0] == "typing.ClassVar":
            return CLASS_VARIABLE
    return STORED


def _declare(cls: type, name: str, annotation: Any, role: _Marker, kw_only: bool) -> Field:
    given = getattr(cls, name, MISSING)
    if isinstance(given, Field):
        made = given
        if made.default is not MISSING:
            setattr(cls, name, made.default)
        elif name in cls.__dict__:
            delattr(cls, name)
    else:
        is_slot = type(given) is type(InitVar.__dict__["type"])
        made = field(default=MISSING if is_slot else given)
    made.name, made.type, made._field_type = name, annotation, role

    if role is not STORED and made.default_factory is not MISSING:
        raise TypeError(f"field {name} cannot have a default factory")
    if role is STORED and type(made.default).__hash__ is None:
        problem = f"mutable default {type(made.default)} for field {name} is not allowed"
        raise ValueError(f"{problem}: use default_factory")
    if role is CLASS_VARIABLE:
        if made.kw_only is not MISSING:
            raise TypeError(f"field {name} is a ClassVar but specifies kw_only")
    elif made.kw_only is MISSING:
        made.kw_only = kw_only
    return made
