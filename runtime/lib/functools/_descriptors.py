"""`cached_property` and `partialmethod`."""

from __future__ import annotations

from _functools import partial

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Generic:
    def __class_getitem__(cls, parameters: Any) -> Any:
        from types import GenericAlias

        return GenericAlias(cls, parameters)


class cached_property(_Generic):
    """A property that is worked out once, and then kept as an attribute of the same name."""

    def __init__(self, func: Any) -> None:
        self.func, self.__doc__ = func, func.__doc__
        self.attrname: str | None = None

    def __set_name__(self, owner: type, name: str) -> None:
        if self.attrname not in (None, name):
            raise TypeError(
                "Cannot assign the same cached_property to two different names "
                f"({self.attrname!r} and {name!r})."
            )
        self.attrname = name

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        name = self.attrname
        if instance is None:
            return self
        if name is None:
            raise TypeError(
                "Cannot use cached_property instance without calling __set_name__ on it."
            )
        attributes = getattr(instance, "__dict__", None)
        if attributes is None:
            raise TypeError(
                f"No '__dict__' attribute on {type(instance).__name__!r} instance "
                f"to cache {name!r} property."
            )
        if name not in attributes:
            attributes[name] = self.func(instance)
        return attributes[name]


class partialmethod(_Generic):
    """A method with some of its arguments after `self` already given."""

    def __init__(self, func: Any, /, *args: Any, **keywords: Any) -> None:
        if not callable(func) and not hasattr(func, "__get__"):
            raise TypeError(f"{func!r} is not callable or a descriptor")
        if isinstance(func, partialmethod):
            func, args, keywords = func.func, func.args + args, func.keywords | keywords
        self.func: Any = func
        self.args: tuple[Any, ...] = args
        self.keywords: dict[str, Any] = keywords

    def __repr__(self) -> str:
        named = ", ".join([f"{name}={value!r}" for name, value in self.keywords.items()])
        shown = f"{self.func!r}, {', '.join(map(repr, self.args))}, {named}"
        return f"{type(self).__module__}.{type(self).__qualname__}({shown})"

    @property
    def __isabstractmethod__(self) -> bool:
        return getattr(self.func, "__isabstractmethod__", False)

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        bound = self.func.__get__(instance, owner) if hasattr(self.func, "__get__") else self.func
        if bound is not self.func:
            return partial(bound, *self.args, **self.keywords)

        def method(receiver: Any, /, *args: Any, **keywords: Any) -> Any:
            return self.func(receiver, *self.args, *args, **self.keywords | keywords)

        method.__dict__["__isabstractmethod__"] = self.__isabstractmethod__
        return method.__get__(instance, owner)
