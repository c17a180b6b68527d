"""The parameters of Python's own functions, methods and classes, and binding arguments to them."""

from __future__ import annotations

from enum import IntEnum
from types import FunctionType, MappingProxyType, MethodType

import _vm

from . import CO_VARARGS, CO_VARKEYWORDS, _is_partial, unwrap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _empty:
    __module__ = "inspect"


class _ParameterKind(IntEnum):
    POSITIONAL_ONLY, POSITIONAL_OR_KEYWORD, VAR_POSITIONAL, KEYWORD_ONLY, VAR_KEYWORD = range(5)

    def __str__(self) -> str:
        return self.name


_ONLY, _EITHER, _STAR, _KEYWORD, _TWO_STARS = _ParameterKind


def _hint(annotation: Any) -> str:
    if type(annotation).__module__.startswith("typing"):
        return repr(annotation).replace("typing.", "")
    if not isinstance(annotation, type):
        return repr(annotation)
    return f"{annotation.__module__}.{annotation.__qualname__}".removeprefix("builtins.")


class Parameter:
    POSITIONAL_ONLY, POSITIONAL_OR_KEYWORD, VAR_POSITIONAL, KEYWORD_ONLY, VAR_KEYWORD = (
        _ParameterKind
    )
    empty = _empty

    def __init__(
        self, name: str, kind: int, *, default: Any = _empty, annotation: Any = _empty
    ) -> None:
        self.name, self.kind = name, _ParameterKind(kind)
        self.default, self.annotation = default, annotation

    def replace(self, **changes: Any) -> Parameter:
        return type(self)(**vars(self) | changes)

    def __eq__(self, other: object) -> bool:
        return vars(self) == vars(other) if isinstance(other, Parameter) else NotImplemented

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))

    def __str__(self) -> str:
        shown = {_STAR: "*", _TWO_STARS: "**"}.get(self.kind, "") + self.name
        if self.annotation is not _empty:
            shown += f": {_hint(self.annotation)}"
        if self.default is not _empty:
            shown += f"{'=' if self.annotation is _empty else ' = '}{self.default!r}"
        return shown

    def __repr__(self) -> str:
        return f'<{type(self).__name__} "{self}">'


class BoundArguments:
    def __init__(self, signature: Signature, arguments: dict[str, Any]) -> None:
        self.signature, self.arguments = signature, arguments

    def _divide(self) -> tuple[list[Any], dict[str, Any]]:
        """Arguments go by position until the first that is missing."""
        positional: list[Any] = []
        named, has_gap = {}, False
        for name, parameter in self.signature.parameters.items():
            if name not in self.arguments:
                has_gap = True
            elif parameter.kind is _TWO_STARS:
                named.update(self.arguments[name])
            elif has_gap or parameter.kind is _KEYWORD:
                named[name] = self.arguments[name]
            else:
                positional += (
                    self.arguments[name] if parameter.kind is _STAR else [self.arguments[name]]
                )
        return positional, named

    args = property(lambda self: tuple(self._divide()[0]))
    kwargs = property(lambda self: self._divide()[1])

    def apply_defaults(self) -> None:
        given, self.arguments = self.arguments, {}
        for name, parameter in self.signature.parameters.items():
            default: Any = {_STAR: (), _TWO_STARS: {}}.get(parameter.kind, parameter.default)
            if name in given or default is not _empty:
                self.arguments[name] = given.get(name, default)

    def __repr__(self) -> str:
        shown = ", ".join([f"{name}={value!r}" for name, value in self.arguments.items()])
        return f"<BoundArguments ({shown})>"


class Signature:
    empty = _empty

    def __init__(self, parameters: Any = None, *, return_annotation: Any = _empty) -> None:
        self.parameters = MappingProxyType({each.name: each for each in parameters or ()})
        self.return_annotation = return_annotation

    def replace(self, **changes: Any) -> Signature:
        return type(self)(**vars(self) | {"parameters": self.parameters.values()} | changes)

    def bind(self, /, *arguments: Any, **keywords: Any) -> BoundArguments:
        return self._bind(arguments, keywords, is_partial=False)

    def bind_partial(self, /, *arguments: Any, **keywords: Any) -> BoundArguments:
        return self._bind(arguments, keywords, is_partial=True)

    def _bind(self, unused: Any, keywords: dict[str, Any], is_partial: bool) -> BoundArguments:
        bound: dict[str, Any] = {}
        for name, parameter in self.parameters.items():
            kind = parameter.kind
            if unused and kind is _STAR:
                bound[name], unused = unused, ()
            elif unused and kind < _STAR:
                if kind is _EITHER and name in keywords:
                    raise TypeError(f"multiple values for argument {name!r}")
                bound[name], unused = unused[0], unused[1:]
            elif unused:
                break
            elif kind is _TWO_STARS and keywords:
                bound[name], keywords = keywords, {}
            elif kind in (_EITHER, _KEYWORD) and name in keywords:
                bound[name] = keywords.pop(name)
            elif kind not in (_STAR, _TWO_STARS) and parameter.default is _empty and not is_partial:
                raise TypeError(f"missing a required argument: {name!r}")
        if unused:
            raise TypeError("too many positional arguments")
        for name in keywords:
            raise TypeError(f"got an unexpected keyword argument {name!r}")
        return BoundArguments(self, bound)

    def _essence(self) -> tuple[object, ...]:
        listed = self.parameters.values()
        unordered = {each.name: each for each in listed if each.kind is _KEYWORD}
        return (
            [each for each in listed if each.kind is not _KEYWORD],
            unordered,
            self.return_annotation,
        )

    def __eq__(self, other: object) -> bool:
        return (
            self._essence() == other._essence() if isinstance(other, Signature) else NotImplemented
        )

    def __hash__(self) -> int:
        return hash(frozenset(self.parameters))

    def __str__(self) -> str:
        kinds = [each.kind for each in self.parameters.values()]
        shown = list(map(str, self.parameters.values()))
        if _KEYWORD in kinds and _STAR not in kinds:
            shown.insert(kinds.index(_KEYWORD), "*")
        if _ONLY in kinds:
            shown.insert(kinds.count(_ONLY), "/")
        result = "" if self.return_annotation is _empty else f" -> {_hint(self.return_annotation)}"
        return f"({', '.join(shown)}){result}"

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self}>"


def _of_function(function: Any) -> Signature:
    code, hints = function.__code__, function.__annotations__
    names, count = _vm.parameter_names(code), code.co_argcount
    kinds = [_ONLY if index < code.co_posonlyargcount else _EITHER for index in range(count)]
    kinds += [_KEYWORD] * code.co_kwonlyargcount
    kinds += [_STAR] * bool(code.co_flags & CO_VARARGS)
    kinds += [_TWO_STARS] * bool(code.co_flags & CO_VARKEYWORDS)
    defaults = dict(zip(names[:count][::-1], (function.__defaults__ or ())[::-1], strict=False))
    defaults |= function.__kwdefaults__ or {}
    parameters = [
        Parameter(
            name, kind, default=defaults.get(name, _empty), annotation=hints.get(name, _empty)
        )
        for name, kind in zip(names, kinds, strict=True)
    ]
    parameters.sort(key=lambda each: each.kind)
    return Signature(parameters, return_annotation=hints.get("return", _empty))


def _without_first(whole: Signature) -> Signature:
    parameters = list(whole.parameters.values())
    if not parameters or parameters[0].kind > _STAR:
        raise ValueError("invalid method signature")
    return whole.replace(parameters=parameters[parameters[0].kind is not _STAR :])


def _entry_of(obj: Any) -> Any:
    """The Python function that calling an instance or a class reaches first, if there is one."""
    candidates = [type(obj).__call__]
    for cls in obj.__mro__ if isinstance(obj, type) else ():
        candidates += [getattr(cls, name) for name in ("__new__", "__init__") if name in vars(cls)]
    return next((each for each in candidates if isinstance(each, FunctionType)), None)


def signature(obj: Any, *, follow_wrapped: bool = True) -> Any:
    if not callable(obj):
        raise TypeError(f"{obj!r} is not a callable object")
    if isinstance(obj, MethodType):
        return _without_first(signature(obj.__func__, follow_wrapped=follow_wrapped))
    if follow_wrapped and hasattr(obj, "__wrapped__"):
        inner = unwrap(obj, stop=lambda each: hasattr(each, "__signature__"))
        return signature(inner, follow_wrapped=False)
    if getattr(obj, "__signature__", None) is not None:
        return obj.__signature__
    if isinstance(obj, FunctionType):
        if not obj.__globals__.get("__name__", "").startswith(("dataclasses.", "collections.")):
            return _of_function(obj)
    elif (entry := _entry_of(obj)) is not None and not _is_partial(obj):
        return _without_first(signature(entry))
    elif isinstance(obj, type) and (obj.__new__, obj.__init__) == (object.__new__, object.__init__):  # type: ignore[misc, comparison-overlap]
        return Signature()
    raise ValueError(f"a tile knows no signature for {obj!r}")
