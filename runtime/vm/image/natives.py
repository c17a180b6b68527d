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

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from types import NoneType, UnionType
from typing import Annotated, Any, NoReturn, TypeVar, Union, cast, get_args, get_origin

from ipupyc.lower.subset import Const, Ptr, i64, inline, later, u32, view

from ..objects.builtin import Accessor, Binding, Builtin, Deferred, Keywords, Rest, wrong_argument
from ..objects.dict import Dict
from ..objects.float import real_of
from ..objects.int import index_of, make_int, wide_index_of
from ..objects.singletons import NONE, make_bool
from ..objects.tuple import Tuple
from ..objects.type import Type, check_constructible
from ..protocols.truth import is_true
from ..values import Object, Value, make_float
from .objects import image_dict, image_object, image_value
from .types import MEMBERS, NEXT_FUNCTIONS, declaration_of, struct_of, type_of

F = TypeVar("F", bound=Callable[..., Any])

_UNLIMITED = 0x7FFF_FFFF
_Kind = inspect.Parameter


@dataclass(frozen=True)
class Converter:
    function: Callable[[Value], Any]
    is_shared: bool = False  # It takes several types, so a `self` must be checked against its own.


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
            _members(owner)[name] = partial(_builtin, function, owner, name, binding)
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
        getter=later(lambda _: _builtin(read, owner, name, "METHOD")),
        setter=later(lambda _: write and _builtin(write, owner, name, "METHOD")),
    )


@dataclass(frozen=True, eq=False)
class _Parameter:
    name: str
    annotation: Any
    default: Any
    index: int  # Among the positional parameters, or else among the keyword-only ones.
    is_keyword_only: bool
    complaint: bytes  # The TypeError for an argument of the wrong struct, up to the type's name.

    @property
    def is_optional(self) -> bool:
        return self.default is not _Kind.empty

    @property
    def accepts_none(self) -> bool:
        return get_origin(self.annotation) in (UnionType, Union)

    @property
    def wanted(self) -> Any:
        return get_args(self.annotation)[0] if self.accepts_none else self.annotation

    @property
    def is_shared(self) -> bool:
        return get_origin(self.wanted) is Annotated and get_args(self.wanted)[1].is_shared

    @property
    def converter(self) -> Any:
        if get_origin(self.wanted) is Annotated:
            return get_args(self.wanted)[1].function
        return {int: index_of, i64: wide_index_of, float: real_of, bool: is_true}.get(self.wanted)


@cache
def _written_signature(function: Callable[..., Any]) -> inspect.Signature:
    return inspect.signature(function, eval_str=True)


@cache
def _parameters(function: Callable[..., Any], name: str, is_method: bool) -> list[_Parameter]:
    found: list[_Parameter] = []
    for written in _written_signature(function).parameters.values():
        is_keyword_only = written.kind is _Kind.KEYWORD_ONLY
        index = sum(other.is_keyword_only == is_keyword_only for other in found)
        wanted = (get_args(written.annotation) or [written.annotation])[0]
        complaint = ""
        if isinstance(wanted, type) and issubclass(wanted, Object):
            expected = _python_name(wanted)
            complaint = f"{name}() argument '{written.name}' must be {expected}, not"
            if is_method and not found:
                complaint = f"descriptor '{name}' requires a '{expected}' object but received a"
        facts = written.annotation, written.default, index, is_keyword_only, complaint.encode()
        found.append(_Parameter(written.name, *facts))
    return found


def _python_name(cls: type) -> str:
    try:
        return declaration_of(cls).name
    except TypeError:
        return cls.__name__.lower()


@cache
def _builtin(function: Callable[..., Any], owner: Owner, name: str, binding: str) -> Builtin:
    parameters = _parameters(function, name, binding == "METHOD")
    named = [p for p in parameters if p.annotation not in (Rest, Keywords)]
    positional = [p for p in named if not p.is_keyword_only]
    written = _written_signature(function).parameters.values()
    constructs = struct_of(owner) if name == "__new__" and isinstance(owner, type) else None
    if any(not p.is_optional for p in named if p.is_keyword_only):
        raise TypeError(f"a keyword-only parameter of {function.__name__} has no default")
    entry = _entry(function, tuple(parameters), constructs, name == "__next__")
    if binding == "METHOD" and isinstance(owner, type) and parameters[0].is_shared:
        entry = _only_for(owner, name, entry)
    return image_object(
        Builtin,
        function.__name__,
        entry=entry,
        name=name,
        owner=image_value(owner.name) if isinstance(owner, BuiltinModule) else type_of(owner),
        parameters=image_value(tuple(p.name for p in named)),
        minimum=sum(not p.is_optional for p in positional),
        maximum=_UNLIMITED if any(p.annotation is Rest for p in parameters) else len(positional),
        positional=len(positional),
        unnamed=sum(p.kind is _Kind.POSITIONAL_ONLY and p.annotation is not Rest for p in written),
        binding=Binding[binding],
        takes_keywords=any(p.annotation is Keywords for p in parameters),
    )


def _only_for(owner: Any, name: str, shared: Callable[..., Value]) -> Callable[..., Value]:
    """Guard an entry that several types may share."""
    complaint = f"descriptor '{name}' requires a '{_python_name(owner)}' object but received a"

    def entry(arguments: Ptr[Value], count: int, options: Ptr[Value | None]) -> Value:
        if not owner.holds(arguments[0]):
            wrong_argument(encoded, arguments[0])
        return shared(arguments, count, options)

    encoded, entry.__qualname__ = complaint.encode(), f"entry.{owner.__name__}.{name}"
    return entry


@cache
def _entry(
    function: Callable[..., Any],
    parameters: tuple[_Parameter, ...],
    constructs: type | None,
    may_be_exhausted: bool,
) -> Callable[..., Value]:
    """What Python's call lands in, with the count of arguments already checked."""
    result = _written_signature(function).return_annotation
    boxers: dict[object, Any] = {float: make_float, bool: make_bool}
    box = make_int if result in (int, i64, u32) else boxers.get(result)
    gives_nothing = result in (None, NoneType, NoReturn)
    constructed = constructs and type_of(
        BaseException if constructs is struct_of(Exception) else constructs
    )

    positional = [each for each in parameters if not each.is_keyword_only]
    named = parameters[len(positional) :]

    @inline
    def call(arguments: Ptr[Value], count: int, options: Ptr[Value | None]) -> Any:
        return function(
            *[_argument(each, arguments, count, options) for each in positional],
            **{each.name: _argument(each, arguments, count, options) for each in named},
        )

    def entry(arguments: Ptr[Value], count: int, options: Ptr[Value | None]) -> Value:
        if constructs:
            check_constructible(cast(Type, constructed), arguments[0])
        if gives_nothing:
            call(arguments, count, options)
            return NONE
        given = call(arguments, count, options)
        if may_be_exhausted and given is None:
            raise StopIteration
        return cast(Value, box(given) if box else given)

    entry.__qualname__ = f"entry.{function.__name__}"
    return entry


@inline
def _argument(
    parameter: Const[_Parameter], arguments: Ptr[Value], count: int, options: Ptr[Value | None]
) -> Any:
    if parameter.annotation is Rest:
        return Rest(arguments + parameter.index, max(count - parameter.index, 0))
    if parameter.annotation is Keywords:
        return Keywords(cast("Tuple | None", options[0]), arguments + count)
    if not parameter.is_optional:
        return _convert(parameter, arguments[parameter.index])
    given: Value | None = None
    if parameter.is_keyword_only:
        given = options[parameter.index]
    elif parameter.index < count:
        given = arguments[parameter.index]
    if given is not None:
        return _convert(parameter, given)
    return parameter.default


@inline
def _convert(parameter: Const[_Parameter], value: Value) -> Any:
    if parameter.converter:
        return parameter.converter(value)
    if parameter.wanted is Value:
        return value
    if not parameter.wanted.holds(value):
        if parameter.accepts_none and value is NONE:
            return view(parameter.wanted, None)
        wrong_argument(parameter.complaint, value)
    return view(parameter.wanted, value)
