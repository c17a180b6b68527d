"""Makes the bare classes that `ipupyc/offloading/classes.py` describes, and library wrappers."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def numbered_class(cls: type, number: int) -> type:
    """Its instances travel by its number, as its name may be local, or taken by a newer class."""
    type.__setattr__(cls, "__found_at__", (__package__, f"objects.{number}"))
    return cls


def plain_class(metaclass: Any, name: str, bases: Any, namespace: dict[str, Any]) -> Any:
    """The user's metaclass and `__init_subclass__` have done their work on the host."""
    hooks = {
        cls: vars(cls)["__init_subclass__"]
        for base in bases
        for cls in base.__mro__
        if _is_brought(cls) and "__init_subclass__" in vars(cls)
    }
    maker = next(each for each in metaclass.__mro__ if not _is_brought(each))
    try:
        for cls in hooks:
            type.__delattr__(cls, "__init_subclass__")
        return maker.__new__(metaclass, name, bases, namespace)
    finally:
        for cls, hook in hooks.items():
            type.__setattr__(cls, "__init_subclass__", hook)


def data_class(cls: Any, fields: list[tuple[str, bool, Any]], options: dict[str, bool]) -> Any:
    from dataclasses import InitVar, dataclass, field

    cls.__annotations__ = {name: InitVar if is_init else object for name, is_init, _ in fields}
    for name, _, arguments in fields:
        setattr(cls, name, field(**arguments))
    return dataclass(cls, **options)


def named_tuple(name: str, fields: Any, defaults: Any, names: dict[str, Any]) -> Any:
    from collections import namedtuple

    cls = namedtuple(name, fields, rename=True, defaults=defaults)  # type: ignore[misc]
    for key, value in names.items():
        setattr(cls, key, value)
    return cls


def enumeration(metaclass: Any, name: str, bases: Any, names: Any, members: list[Any]) -> Any:
    namespace = metaclass.__prepare__(name, bases)
    for key, value, *_ in [*names.items(), *members]:
        namespace[key] = value
    cls = metaclass(name, bases, namespace)
    for key, _, attributes in members:
        vars(cls[key]).update(attributes)
    return cls


def cached_property(function: Any, name: str) -> Any:
    import functools

    made = functools.cached_property(function)
    made.__set_name__(object, name)
    return made


def dispatcher(registry: dict[type, Any]) -> Any:
    from functools import singledispatch

    made = singledispatch(registry[object])
    for cls, implementation in registry.items():
        made.register(cls, implementation)
    return made


def remove_member(cls: type, name: str) -> None:
    if name in vars(cls):
        type.__delattr__(cls, name)


def register(pairs: list[tuple[Any, type]]) -> None:
    for abstract, virtual in pairs:
        type(abstract).register(abstract, virtual)


def clear_cache(cached: Any, manifest: bytes) -> None:
    """What the function uses is described only for the step's stamp."""
    cached.cache_clear()


def _is_brought(cls: type) -> bool:
    return "__found_at__" in vars(cls)
