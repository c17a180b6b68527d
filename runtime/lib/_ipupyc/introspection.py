"""`dir`, and what else shows a program its own insides."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def sorted_names(thing: Any) -> list[str]:
    cls: Any = type(thing)
    return sorted(cls.__dir__(thing))


def type__dir__(cls: type) -> list[str]:
    return list({name: None for ancestor in cls.__mro__ for name in ancestor.__dict__})


def object__dir__(thing: Any) -> list[str]:
    return list(dict.fromkeys([*getattr(thing, "__dict__", ()), *type__dir__(thing.__class__)]))


def module__dir__(module: Any) -> list[str]:
    own = module.__dict__
    return list(own["__dir__"]() if "__dir__" in own else own)


class UnavailableLocals:
    """A function's `f_locals`. Newer hosts' `collections.abc` asks for one, just for its type."""

    def _refuse(self, *arguments: object) -> Any:
        raise NotImplementedError("a tile does not keep the names of a frame's variables")

    __getattr__ = __getitem__ = __setitem__ = __contains__ = __iter__ = __len__ = _refuse


def module__repr__(module: Any) -> str:
    import sys

    name, path = module.__dict__.get("__name__", "?"), module.__dict__.get("__file__")
    if path is not None:
        return f"<module {name!r} from {path!r}>"
    return f"<module {name!r}{' (built-in)' * (name in sys.builtin_module_names)}>"


def object__sizeof__(thing: object) -> int:
    raise TypeError("a tile does not know one object's size; gc.mem_alloc() gives the bytes in use")


def singleton__reduce__(thing: object) -> str:
    return repr(thing)


def builtin__reduce__(builtin: Any) -> object:
    owner = getattr(builtin, "__objclass__", None)
    return builtin.__qualname__ if owner is None else (getattr, (owner, builtin.__name__))


def binder_of(method: Any) -> Any:
    """The `__get__` of a built-in type's method."""
    from _vm import MethodType

    def __get__(instance: object, owner: object = None, /) -> Any:
        return method if instance is None else MethodType(method, instance)

    return __get__
