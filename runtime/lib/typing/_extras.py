"""The decorators and helpers that speak to type checkers, and those that read hints back."""

from __future__ import annotations

import builtins
import sys

from . import Generic
from ._forms import (
    Alias,
    AnnotatedAlias,
    ForwardRef,
    Hint,
    Standard,
    TypeVar,
    Union,
    annotated,
    as_type,
    calling_module,
    is_bar_union,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

AnyStr = TypeVar("AnyStr", bytes, str)
_overloads: dict[tuple[str, str], dict[int, Any]] = {}


class Annotated:
    __module__ = "typing"

    def __new__(cls, *arguments: Any, **keywords: Any) -> Any:
        raise TypeError("Type Annotated cannot be instantiated.")

    def __class_getitem__(cls, given: Any) -> AnnotatedAlias:
        return annotated(given if isinstance(given, tuple) else (given,))


class IO(Generic):
    __module__ = "typing"


class BinaryIO(IO):
    __module__ = "typing"


class TextIO(IO):
    __module__ = "typing"


IO.__parameters__ = (AnyStr,)


class NewType(Hint):
    def __init__(self, name: str, tp: Any) -> None:
        self.__name__ = self.__qualname__ = name
        self.__module__, self.__supertype__ = calling_module(), tp

    def __call__(self, value: Any, /) -> Any:
        return value

    def __repr__(self) -> str:
        return f"{self.__module__}.{self.__qualname__}"


def _mark(thing: Any, name: str, value: Any = True) -> Any:
    try:
        setattr(thing, name, value)
    except (AttributeError, TypeError):
        pass
    return thing


def final(f: Any) -> Any:
    return _mark(f, "__final__")


def no_type_check(arg: Any) -> Any:
    return _mark(arg, "__no_type_check__")


def dataclass_transform(
    *,
    eq_default: bool = True,
    order_default: bool = False,
    kw_only_default: bool = False,
    field_specifiers: Any = (),
    **kwargs: Any,
) -> Any:
    options = {
        "eq_default": eq_default,
        "order_default": order_default,
        "kw_only_default": kw_only_default,
        "field_specifiers": field_specifiers,
        "kwargs": kwargs,
    }
    return lambda thing: _mark(thing, "__dataclass_transform__", options)


def _unimplemented(*arguments: Any, **keywords: Any) -> Any:
    raise NotImplementedError("an @overload must be followed by an implementation")


def overload(func: Any) -> Any:
    function = getattr(func, "__func__", func)
    if hasattr(function, "__code__"):
        variants = _overloads.setdefault((function.__module__, function.__qualname__), {})
        variants[function.__code__.co_firstlineno] = func
    return _unimplemented


def get_overloads(func: Any) -> list[Any]:
    function = getattr(func, "__func__", func)
    return list(_overloads.get((function.__module__, function.__qualname__), {}).values())


def clear_overloads() -> None:
    _overloads.clear()


def assert_type(val: Any, typ: Any, /) -> Any:
    return val


def assert_never(arg: Any, /) -> Any:
    raise AssertionError(f"Expected code to be unreachable, but got: {arg!r}")


def reveal_type(obj: Any, /) -> Any:
    print(f"Runtime type is {type(obj).__name__!r}", file=sys.stderr)
    return obj


# Reading hints


def _is_builtin_alias(hint: Any) -> bool:
    return isinstance(hint, type(list[int]))


def get_origin(tp: Any) -> Any:
    if isinstance(tp, AnnotatedAlias):
        return Annotated
    if isinstance(tp, (Alias, Standard)) or _is_builtin_alias(tp):
        return tp.__origin__
    return type(tp) if is_bar_union(tp) else Generic if tp is Generic else None


def get_args(tp: Any) -> tuple[Any, ...]:
    if isinstance(tp, AnnotatedAlias):
        return (tp.base, *tp.__metadata__)
    if isinstance(tp, Alias):
        if tp.is_of("Callable") and isinstance(tp.hints[0], tuple):
            return list(tp.hints[0]), tp.hints[1]
        return tp.hints
    hints = tuple(tp.__args__) if _is_builtin_alias(tp) or is_bar_union(tp) else ()
    if hints and repr(tp).startswith("collections.abc.Callable[["):
        return list(hints[:-1]), hints[-1]
    return hints


def get_type_hints(
    obj: Any, globalns: Any = None, localns: Any = None, include_extras: bool = False
) -> dict[str, Any]:
    if getattr(obj, "__no_type_check__", False):
        return {}
    sources: list[tuple[Any, list[Any]]]
    if isinstance(obj, type):
        sources = [
            (base.__dict__, [getattr(sys.modules.get(base.__module__), "__dict__", {}), vars(base)])
            for base in reversed(obj.__mro__)
        ]
    elif hasattr(obj, "__annotations__") or callable(obj) or isinstance(obj, type(sys)):
        inner = obj
        while hasattr(inner, "__wrapped__"):
            inner = inner.__wrapped__
        names = vars(obj) if isinstance(obj, type(sys)) else getattr(inner, "__globals__", {})
        sources = [({"__annotations__": getattr(obj, "__annotations__", {})}, [names])]
    else:
        raise TypeError(f"{obj!r} is not a module, class, method, or function.")

    hints = {}
    for members, scopes in sources:
        scopes = [localns or {}, *(scopes if globalns is None else [globalns])]
        annotations = members.get("__annotations__")
        for name, hint in annotations.items() if isinstance(annotations, dict) else ():
            hints[name] = _resolved(as_type(hint), scopes, include_extras)
    return hints


def _resolved(hint: Any, scopes: list[Any], keeps_extras: bool, within: Any = ()) -> Any:
    """A hint with its forward references looked up, but for those that it is already within."""

    def each(hints: Any) -> tuple[Any, ...]:
        return tuple([_resolved(as_type(item), scopes, keeps_extras, within) for item in hints])

    if isinstance(hint, ForwardRef) and hint not in within:
        value = as_type(_evaluate(hint.__forward_arg__, scopes))
        return _resolved(value, scopes, keeps_extras, (*within, hint))
    if isinstance(hint, tuple):
        return each(hint)
    if isinstance(hint, Alias) and not hint.is_of("Literal"):
        is_extra = (
            isinstance(hint, AnnotatedAlias) or hint.is_of("Required") or hint.is_of("NotRequired")
        )
        hints = each(hint.hints)
        return hints[0] if is_extra and not keeps_extras else hint.with_hints(hints)
    if type(hint).__name__ == "GenericAlias":
        parts = [None if item is None else each([item])[0] for item in hint.__args__]
        return hint.__origin__[tuple(parts)]
    if is_bar_union(hint):
        members = each(hint.__args__)
        return hint if members == hint.__args__ else Union[members]
    return hint


def _evaluate(text: str, scopes: list[Any]) -> Any:
    if text.isidentifier():
        for scope in [*scopes, {"None": None}]:
            if text in scope:
                return scope[text]
        if hasattr(builtins, text):
            return getattr(builtins, text)
        raise NameError(f"name {text!r} is not defined")
    return eval(text, {name: scope[name] for scope in reversed(scopes) for name in scope})
