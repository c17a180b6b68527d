"""Makes a Builtin from a function's signature.

A call lands in an *entry*, which converts the arguments, calls the function through a pointer and
boxes its result. Which struct an argument must be is data in the Builtin rather than code in the
entry, so a thousand builtins share a few hundred entries, and the runtime builds in half the time.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from types import UnionType
from typing import Annotated, Any, NoReturn, Union, cast, get_args, get_origin

from ipupyc.lower.subset import Const, Ptr, i64, inline, retyped, u32, view

from ..objects.builtin import Binding, Builtin, Keywords, Rest
from ..objects.float import real_of
from ..objects.int import index_of, make_int, wide_index_of
from ..objects.singletons import NONE, make_bool
from ..objects.tuple import Tuple
from ..objects.type import Type, check_constructible
from ..protocols.iteration import raise_stop
from ..protocols.truth import is_true
from ..tile import tile
from ..values import Object, Value, make_float
from .natives import BuiltinModule, Owner
from .objects import image_object, image_value
from .types import declaration_of, kinds_of, type_of

_UNLIMITED = 0x7FFF_FFFF
_Written = inspect.Parameter


@dataclass(frozen=True)
class Converter:
    function: Callable[[Value], Any]
    is_shared: bool = False  # It takes several types, so a `self` must be checked against its own.


@dataclass(frozen=True)
class _Parameter:
    """All that an entry needs to know of one parameter."""

    passed: Any  # The type that the function is given.
    converter: Any
    default: Any
    index: int  # Among the positional parameters, or else among the keyword-only ones.
    is_keyword_only: bool
    check: int | None  # Which of the Builtin's checks the argument must pass.
    accepts_none: bool

    @property
    def is_optional(self) -> bool:
        return self.default is not _Written.empty


def _describe(
    written: _Written, index: int, receiver: type | None, checks: list[dict[str, object]]
) -> _Parameter:
    accepts_none = get_origin(written.annotation) in (UnionType, Union)
    passed = get_args(written.annotation)[0] if accepts_none else written.annotation
    converter: Any = {int: index_of, i64: wide_index_of, float: real_of, bool: is_true}.get(passed)
    required = None
    if get_origin(passed) is Annotated:
        passed, declared = get_args(passed)
        converter, required = declared.function, receiver if declared.is_shared else None
    elif isinstance(passed, type) and issubclass(passed, Object):
        passed, required = Object, passed
    if required:
        kinds = kinds_of(required)
        facts = {"first_kind": kinds.start, "kind_count": len(kinds), "is_receiver": bool(receiver)}
        checks.append({**facts, "parameter": written.name, "expected": _python_name(required)})
    check = len(checks) - 1 if required else None
    is_keyword_only = written.kind is _Written.KEYWORD_ONLY
    if is_keyword_only and written.default is _Written.empty and passed is not Keywords:
        raise TypeError(f"the keyword-only parameter '{written.name}' has no default")
    return _Parameter(
        passed, converter, written.default, index, is_keyword_only, check, accepts_none
    )


def _python_name(cls: type) -> str:
    try:
        return declaration_of(cls).name
    except TypeError:
        return cls.__name__.lower()


@cache
def make_builtin(function: Callable[..., Any], owner: Owner, name: str, binding: str) -> Builtin:
    signature = inspect.signature(function, eval_str=True)
    receiver = owner if binding == "METHOD" and isinstance(owner, type) else None
    parameters: list[_Parameter] = []
    checks: list[dict[str, object]] = []
    for written in signature.parameters.values():
        is_keyword_only = written.kind is _Written.KEYWORD_ONLY
        index = sum(other.is_keyword_only == is_keyword_only for other in parameters)
        parameters.append(_describe(written, index, None if parameters else receiver, checks))

    plain = {int: i64, i64: i64, u32: i64, float: float, bool: bool, None: None, NoReturn: None}
    result = plain.get(signature.return_annotation, Value)
    body = cast(Any, Callable)[[each.passed for each in parameters], result]
    named = [p for p in signature.parameters.values() if p.annotation not in (Rest, Keywords)]
    positional = [p for p in named if p.kind is not _Written.KEYWORD_ONLY]
    return image_object(
        Builtin,
        function.__name__,
        entry=_entry(tuple(parameters), body, result, name if name in _UNUSUAL else ""),
        body=retyped(body, function),
        name=name,
        owner=image_value(owner.name) if isinstance(owner, BuiltinModule) else type_of(owner),
        parameters=image_value(tuple(p.name for p in named)),
        minimum=sum(p.default is _Written.empty for p in positional),
        maximum=_UNLIMITED if any(p.passed is Rest for p in parameters) else len(positional),
        positional=len(positional),
        unnamed=sum(p.kind is _Written.POSITIONAL_ONLY for p in named),
        binding=Binding[binding],
        takes_keywords=any(p.passed is Keywords for p in parameters),
        checks=checks,
    )


_UNUSUAL = "__new__", "__next__"


@cache
def _entry(parameters: tuple[_Parameter, ...], body: Any, result: Any, role: str) -> object:
    box: Any = {i64: make_int, float: make_float, bool: make_bool}.get(result)

    def entry(
        builtin: Builtin, arguments: Ptr[Value], count: int, options: Ptr[Value | None]
    ) -> Value:
        if role == "__new__":
            check_constructible(cast(Type, builtin.owner), arguments[0])
        if role == "__next__":
            tile.stop_value = None
        function = view(body, builtin.body)
        if result is None:
            function(*[_argument(each, builtin, arguments, count, options) for each in parameters])
            return NONE
        given = function(
            *[_argument(each, builtin, arguments, count, options) for each in parameters]
        )
        if role == "__next__" and given is None:
            raise_stop()
        return cast(Value, box(given) if box else given)

    entry.__qualname__ = "entry"
    return entry


@inline
def _argument(
    parameter: Const[_Parameter],
    builtin: Builtin,
    arguments: Ptr[Value],
    count: int,
    options: Ptr[Value | None],
) -> Any:
    if parameter.passed is Rest:
        return Rest(arguments + parameter.index, max(count - parameter.index, 0))
    if parameter.passed is Keywords:
        return Keywords(cast("Tuple | None", options[0]), arguments + count)
    if not parameter.is_optional:
        return _convert(parameter, builtin, arguments[parameter.index])
    given: Value | None = None
    if parameter.is_keyword_only:
        given = options[parameter.index]
    elif parameter.index < count:
        given = arguments[parameter.index]
    if given is not None:
        return _convert(parameter, builtin, given)
    return parameter.default


@inline
def _convert(parameter: Const[_Parameter], builtin: Builtin, value: Value) -> Any:
    if parameter.check is not None:
        if parameter.accepts_none and value is NONE:
            return view(parameter.passed, None)
        builtin.check(parameter.check, value)
    if parameter.converter:
        return parameter.converter(value)
    return view(parameter.passed, value)
