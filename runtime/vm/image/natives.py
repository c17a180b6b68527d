"""Declares the functions and methods that are written in the systems subset.

A function's signature is all that Python needs to call it: the count and names of its arguments,
their conversions, every TypeError, and how its result is boxed.

| Annotation                  | Takes                                                           |
|-----------------------------|-----------------------------------------------------------------|
| Value                       | anything; with `| None = None`, None means that it was left out |
| a struct, such as Str       | only that; with `| None`, also Python's None                    |
| int, i64                    | anything with `__index__`                                       |
| float, bool                 | any real number; the truth of anything                          |
| Annotated[T, Converter(f)]  | whatever f turns into a T                                       |
| Rest, Keywords              | the remaining positional arguments; all the keyword ones        |
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import Any, TypeVar

from ipupyc.lower.subset import later

from ..objects.builtin import Accessor, Deferred
from ..objects.dict import Dict
from .entries import Converter as Converter
from .entries import make_builtin
from .objects import image_dict, image_object
from .types import MEMBERS, NEXT_FUNCTIONS

F = TypeVar("F", bound=Callable[..., Any])


class BuiltinModule:
    """The names that a built-in module starts with on every tile."""

    ALL: dict[str, BuiltinModule] = {}

    def __init__(self, name: str) -> None:
        self.name = name
        self.members: dict[str, object] = {"__name__": name}
        self.initialise: object = None
        self.ALL[name] = self

    @cached_property
    def image(self) -> Dict:
        """The members as a dict of the image."""
        return image_dict(self.members, self.name)

    def add(self, **members: object) -> None:
        """Add constants and types, in any form that `image_value` takes."""
        self.members.update(members)

    def initialiser(self, function: F) -> F:
        """Have a function, given the module's dict, add what differs from tile to tile."""
        self.initialise = function
        return function


Owner = type | BuiltinModule


def _members(owner: Owner) -> dict[str, object]:
    return owner.members if isinstance(owner, BuiltinModule) else MEMBERS[owner]


def _declare(binding: str, owner: Owner, *names: str) -> Callable[[F], F]:
    def declare(function: F) -> F:
        for name in names or [function.__name__]:
            _members(owner)[name] = partial(make_builtin, function, owner, name, binding)
            if name == "__next__" and isinstance(owner, type):
                NEXT_FUNCTIONS[owner] = function
        return function

    return declare


def function(owner: Owner, *names: str) -> Callable[[F], F]:
    """A module's function, or a type's static method. Its own name serves if none is given."""
    return _declare("FUNCTION", owner, *names)


def method(owner: type, *names: str) -> Callable[[F], F]:
    """A method. `__next__` returns `Value | None`, and None when the iterator is exhausted."""
    return _declare("METHOD", owner, *names)


def class_method(owner: type, *names: str) -> Callable[[F], F]:
    return _declare("CLASS_METHOD", owner, *names)


def constructor(owner: type) -> Callable[[F], F]:
    """`__new__`. Its first argument is sure to be a type whose instances are the owner's struct."""
    return _declare("FUNCTION", owner, "__new__")


_setters: dict[tuple[type, str], Callable[..., Any]] = {}


def getter(owner: type, *names: str) -> Callable[[F], F]:
    """A computed attribute."""

    def declare(function: F) -> F:
        for name in names or [function.__name__]:
            MEMBERS[owner][name] = partial(_accessor, function, owner, name)
        return function

    return declare


def setter(owner: type, name: str) -> Callable[[F], F]:
    """How a getter's attribute is assigned. If the value is optional, none means to delete it."""

    def declare(function: F) -> F:
        _setters[owner, name] = function
        return function

    return declare


def written_in_python(owner: Owner, module: str, *names: str, prefix: str = "") -> None:
    """Names that a module of runtime/lib defines, after the prefix. It is imported on first use."""
    for name in names:
        _members(owner)[name] = partial(_deferred, module, prefix + name)


@cache
def _deferred(module: str, name: str) -> Deferred:
    return image_object(Deferred, name, module=module, name=name)


@cache
def _accessor(function: Callable[..., Any], owner: type, name: str) -> Accessor:
    return accessor(owner, name, function, _setters.get((owner, name)))


def accessor(
    owner: type, name: str, read: Callable[..., Any], write: Callable[..., Any] | None
) -> Accessor:
    """A computed attribute that is in no built-in type's dict."""
    return image_object(
        Accessor,
        name,
        getter=later(lambda _: make_builtin(read, owner, name, "METHOD")),
        setter=later(lambda _: write and make_builtin(write, owner, name, "METHOD")),
    )
