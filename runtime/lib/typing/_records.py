"""NamedTuple and TypedDict, each written either as a class or as a call."""

from __future__ import annotations

from . import Generic
from ._forms import Alias, AnnotatedAlias, as_type, calling_module, variables_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_RESERVED = (
    "__getnewargs__ __init__ __new__ __slots__ _asdict _field_defaults _fields _make _replace"
)


def _declared(fields: Any, keywords: dict[str, Any], module: Any) -> dict[str, Any]:
    """The namespace of the class statement that a call stands for."""
    if fields is not None and keywords:
        raise TypeError("fields can be given as a collection or as keywords, but not both")
    return {"__annotations__": dict(keywords if fields is None else fields), "__module__": module}


def _own_hints(namespace: dict[str, Any]) -> dict[str, Any]:
    return {name: as_type(hint) for name, hint in namespace.get("__annotations__", {}).items()}


class _NamedTupleType(type):
    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> Any:
        if not bases:
            return super().__new__(cls, name, bases, namespace)
        if any(base not in (NamedTuple, Generic) for base in bases):
            raise TypeError("can only inherit from a NamedTuple type and Generic")
        from collections import namedtuple

        hints = _own_hints(namespace)
        optional: list[str] = []
        for field in hints:
            if field in namespace:
                optional.append(field)
            elif optional:
                earlier = f"default field{'s' * (len(optional) > 1)} {', '.join(optional)}"
                raise TypeError(f"Non-default namedtuple field {field} cannot follow {earlier}")
        make: Any = namedtuple
        defaults = [namespace[field] for field in optional]
        made = make(name, list(hints), defaults=defaults, module=namespace["__module__"])
        for key, value in namespace.items():
            if key in _RESERVED.split():
                raise AttributeError(f"Cannot overwrite NamedTuple attribute {key}")
            if key not in hints:
                setattr(made, key, value)
        made.__annotations__ = hints
        if Generic in bases:
            made.__parameters__ = variables_in(namespace["__orig_bases__"])
            made.__class_getitem__ = classmethod(Generic.__dict__["__class_getitem__"].__func__)
        return made

    def __call__(cls, typename: str, fields: Any = None, /, **keywords: Any) -> Any:
        return _NamedTupleType(typename, (cls,), _declared(fields, keywords, calling_module()))


class NamedTuple(metaclass=_NamedTupleType):
    __module__ = "typing"


class _TypedDictType(type):
    def __new__(
        cls, name: str, bases: tuple[Any, ...], namespace: dict[str, Any], total: bool = True
    ) -> Any:
        hints: dict[str, Any] = {}
        required: set[str] = set()
        for base in bases:
            if isinstance(base, _TypedDictType):
                hints.update(base.__annotations__)
                required.update(base.__dict__["__required_keys__"])
            elif base is not Generic:
                raise TypeError(
                    "cannot inherit from both a TypedDict type and a non-TypedDict base class"
                )
        for key, hint in _own_hints(namespace).items():
            hints[key] = hint
            hint = hint.base if isinstance(hint, AnnotatedAlias) else hint
            is_marked = isinstance(hint, Alias) and (
                hint.is_of("Required") or hint.is_of("NotRequired")
            )
            required.discard(key)
            if hint.is_of("Required") if is_marked else total:
                required.add(key)
        namespace = {**namespace, "__annotations__": hints, "__total__": total}
        namespace["__required_keys__"] = frozenset(required)
        namespace["__optional_keys__"] = frozenset(hints) - required
        return super().__new__(cls, name, (Generic,) * (Generic in bases) + (dict,), namespace)

    def __call__(cls, /, *arguments: Any, **keywords: Any) -> Any:
        if cls is not TypedDict:
            return dict(*arguments, **keywords)
        name, fields = arguments[0], arguments[1] if len(arguments) > 1 else None
        total = keywords.pop("total", True)
        return _TypedDictType(name, (), _declared(fields, keywords, calling_module()), total=total)

    def __instancecheck__(cls, value: Any) -> bool:
        raise TypeError("TypedDict does not support instance and class checks")

    __subclasscheck__ = __instancecheck__


class TypedDict(metaclass=_TypedDictType):
    __module__ = "typing"


def is_typeddict(tp: Any) -> bool:
    return isinstance(tp, _TypedDictType) and tp is not TypedDict
