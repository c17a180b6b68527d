"""Asks what objects are and how they are called. A tile has no source text to show."""

from __future__ import annotations

import sys
import types

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CO_VARARGS, CO_VARKEYWORDS = 0x04, 0x08
CO_GENERATOR, CO_COROUTINE, CO_ASYNC_GENERATOR = 0x20, 0x80, 0x200
GEN_CREATED, GEN_RUNNING, GEN_SUSPENDED, GEN_CLOSED = (
    f"GEN_{state}" for state in ("CREATED", "RUNNING", "SUSPENDED", "CLOSED")
)


def __getattr__(name: str) -> Any:
    if name in ("signature", "Signature", "Parameter", "BoundArguments"):
        from . import _signatures

        return getattr(_signatures, name)
    from _ipupyc.unavailable import Unavailable

    raise Unavailable(f"'inspect.{name}' is not available on a tile")


def _test_for(cls: type) -> Any:
    return lambda object: isinstance(object, cls)


isclass, ismodule, isfunction = map(_test_for, (type, types.ModuleType, types.FunctionType))
isgenerator, iscoroutine = map(_test_for, (types.GeneratorType, types.CoroutineType))
isasyncgen, istraceback = map(_test_for, (types.AsyncGeneratorType, types.TracebackType))
isframe, iscode = map(_test_for, (types.FrameType, types.CodeType))


def _stands_in(function: Any) -> bool:
    """Whether this is a built-in type's method that the library writes, as `object__dir__`."""
    is_plain = isfunction(function) and function.__qualname__ == function.__name__
    return is_plain and function.__name__.endswith("__") and function.__name__[0] != "_"  # type: ignore[no-any-return]


def isbuiltin(object: Any) -> bool:
    if isinstance(object, types.MethodType):
        return isinstance(object.__func__, types.BuiltinFunctionType) or _stands_in(object.__func__)
    return isinstance(object, types.BuiltinFunctionType) and not hasattr(object, "__objclass__")


def ismethod(object: Any) -> bool:
    return isinstance(object, types.MethodType) and not isbuiltin(object)


def isroutine(object: Any) -> bool:
    is_descriptor = hasattr(type(object), "__get__") and not hasattr(type(object), "__set__")
    return is_descriptor or isinstance(object, (types.MethodType, types.BuiltinFunctionType))


def isabstract(object: Any) -> bool:
    return isinstance(object, type) and bool(getattr(object, "__abstractmethods__", ()))


def isawaitable(object: Any) -> bool:
    import _vm

    return hasattr(type(object), "__await__") or bool(_vm.is_awaitable_generator(object))


def _is_partial(object: Any) -> bool:
    return "functools" in sys.modules and isinstance(object, sys.modules["functools"].partial)


def _test_for_flag(flag: int) -> Any:
    def test(obj: Any) -> bool:
        while ismethod(obj) or _is_partial(obj):
            obj = obj.__func__ if ismethod(obj) else obj.func
        return isfunction(obj) and obj.__code__.co_flags & flag != 0  # type: ignore[no-any-return]

    return test


isgeneratorfunction, iscoroutinefunction, isasyncgenfunction = map(
    _test_for_flag, (CO_GENERATOR, CO_COROUTINE, CO_ASYNC_GENERATOR)
)


def getgeneratorstate(generator: Any) -> str:
    if generator.gi_running or generator.gi_suspended:
        return GEN_RUNNING if generator.gi_running else GEN_SUSPENDED
    return GEN_CLOSED if generator.gi_frame is None else GEN_CREATED


def currentframe() -> Any:
    return sys._getframe(1)


def getmro(cls: type) -> tuple[type, ...]:
    return cls.__mro__


def getmembers(object: Any, predicate: Any = None) -> list[tuple[str, Any]]:
    members = []
    for name in dir(object):
        try:
            members.append((name, getattr(object, name)))
        except AttributeError:
            holders = [cls for cls in getattr(object, "__mro__", ()) if name in vars(cls)]
            members += [(name, vars(cls)[name]) for cls in holders[:1]]
    return [member for member in members if not predicate or predicate(member[1])]


def unwrap(func: Any, *, stop: Any = None) -> Any:
    inner = func
    for _ in range(sys.getrecursionlimit()):
        if not hasattr(inner, "__wrapped__") or (stop is not None and stop(inner)):
            return inner
        inner = inner.__wrapped__
    raise ValueError(f"wrapper loop when unwrapping {func!r}")


def cleandoc(doc: str) -> str:
    first, *rest = doc.expandtabs().split("\n")
    margin = min([len(line) - len(line.lstrip()) for line in rest if line.strip()], default=0)
    return "\n".join([first.lstrip(), *[line[margin:] for line in rest]]).strip("\n")


def _namesakes(object: Any) -> list[Any]:
    """What a class or a method may inherit its documentation from."""
    if isinstance(object, type):
        return list(object.__mro__[:-1])
    function: Any = object.fget if isinstance(object, property) else object
    if ismethod(function):
        owner = function.__self__ if isclass(function.__self__) else type(function.__self__)
    elif isfunction(function):
        owner = sys.modules.get(function.__module__)
        for part in function.__qualname__.split(".")[:-1]:
            owner = getattr(owner, part, None)
    else:
        return []
    ancestors = getattr(owner, "__mro__", ())
    return [getattr(cls, function.__name__) for cls in ancestors if hasattr(cls, function.__name__)]


def getdoc(object: Any) -> str | None:
    for source in object, *_namesakes(object):
        if isinstance(doc := getattr(source, "__doc__", None), str):
            return cleandoc(doc)
    return None
