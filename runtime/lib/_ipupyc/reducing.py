"""How objects take themselves apart for `copy` and `pickle`."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_IS_CLASS = 1 << 9  # In `__flags__`: the type was made by Python code.


def _overrides(cls: type, name: str) -> bool:
    return getattr(cls, name) is not getattr(object, name)


def _builtin_base(cls: type) -> type:
    return next(base for base in cls.__mro__ if not base.__flags__ & _IS_CLASS)


def object__reduce_ex__(self: Any, protocol: int, /) -> Any:
    if _overrides(type(self), "__reduce__"):
        return self.__reduce__()
    return _reduce(self) if protocol >= 2 else object__reduce__(self)


def object__reduce__(self: Any) -> Any:
    import copyreg

    makers: Any = copyreg
    cls, builtin = type(self), _builtin_base(type(self))
    if cls is builtin and cls is not object:
        raise TypeError(f"cannot pickle '{cls.__name__}' object")
    recipe = makers._reconstructor, (cls, builtin, None if builtin is object else builtin(self))
    return (*recipe, state) if (state := self.__getstate__()) else recipe


def _reduce(self: Any) -> tuple[Any, ...]:
    import copyreg

    makers: Any = copyreg
    cls = type(self)
    values, named = None, None
    if hasattr(cls, "__getnewargs_ex__"):
        values, named = self.__getnewargs_ex__()
    elif hasattr(cls, "__getnewargs__"):
        values = self.__getnewargs__()
    elif not _overrides(cls, "__getstate__"):
        if _builtin_base(cls) not in (object, list, dict):
            raise TypeError(f"cannot pickle '{cls.__name__}' object")
    if values is not None and not isinstance(values, tuple):
        raise TypeError(f"__getnewargs__ should return a tuple, not '{type(values).__name__}'")
    return (
        makers.__newobj_ex__ if named else makers.__newobj__,
        (cls, values, named) if named else (cls, *(values or ())),
        self.__getstate__(),
        iter(self) if isinstance(self, list) else None,
        iter(self.items()) if isinstance(self, dict) else None,
    )


def object__getstate__(self: Any) -> Any:
    attributes = dict(getattr(self, "__dict__", ())) or None
    slots = {}
    for cls in type(self).__mro__:
        names = cls.__dict__.get("__slots__", ())
        for name in [names] if isinstance(names, str) else names:
            if name.startswith("__") and not name.endswith("__") and cls.__name__.strip("_"):
                name = f"_{cls.__name__.lstrip('_')}{name}"
            if name not in ("__dict__", "__weakref__") and hasattr(self, name):
                slots[name] = getattr(self, name)
    return (attributes, slots) if slots else attributes


def int__getnewargs__(self: int) -> tuple[int]:
    return (int.__index__(self),)


def float__getnewargs__(self: float) -> tuple[float]:
    return (float.__float__(self),)


def complex__getnewargs__(self: complex) -> tuple[float, float]:
    return self.real, self.imag


def str__getnewargs__(self: str) -> tuple[str]:
    return ("".join([self, ""]),)


def bytes__getnewargs__(self: bytes) -> tuple[bytes]:
    return (b"".join([self, b""]),)


def tuple__getnewargs__(self: tuple[Any, ...]) -> tuple[Any, ...]:
    return (tuple(tuple.__iter__(self)),)


def bytearray__reduce__(self: bytearray) -> tuple[Any, ...]:
    return type(self), (b"".join([self]),), self.__getstate__()


def set__reduce__(self: Any) -> tuple[Any, ...]:
    return type(self), (list(self),), self.__getstate__()


def range__reduce__(self: Any) -> tuple[Any, ...]:
    return type(self), (self.start, self.stop, self.step)
