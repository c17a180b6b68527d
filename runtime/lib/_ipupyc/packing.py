"""Takes apart the values that the array cannot write by itself. `unpacking` is the other half.

A recipe is a tag of `ipupyc/protocol/packing.py`, and then the parts to write.
"""

from __future__ import annotations

import sys

import _tile
from _vm import CellType, CodeType, FunctionType, MappingProxyType, MethodType, ModuleType

from . import unpacking

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_NAME, _CALL, _FILLED = 17, 18, 19
_IS_CLASS = 1 << 9  # In `__flags__`: the type was made by Python code.
# Their classes are written in Python, but a copy of an instance would mean nothing.
_HOMES_OF_HANDLES = ("_contextvars", "_csv", "_ipupyc.standard_input", "_thread")
_HOOKS = (
    "__new__",
    "__reduce__",
    "__reduce_ex__",
    "__getstate__",
    "__setstate__",
    "__getnewargs__",
    "__getnewargs_ex__",
)


def recipe_for(value: Any, notes: dict[int, Any]) -> tuple[Any, ...] | None:
    """None means that instances of the value's class are nothing but their attributes."""
    cls: Any = type(value)
    if cls is FunctionType:
        return _function(value, notes)
    if isinstance(value, type):
        return _class(value)
    if cls is ModuleType:
        return _module(value)
    if cls is CodeType:
        return _CALL, unpacking.code, *_tile.place_of(value)
    if cls is CellType:
        return _cell(value)
    if cls is MethodType:
        if type(value.__func__) is FunctionType:
            return _CALL, MethodType, value.__func__, value.__self__
        return _CALL, getattr, value.__self__, value.__name__
    if cls is MappingProxyType:
        return _CALL, cls, dict(value)
    if cls is memoryview:
        from array import array

        return _CALL, array, value.format, value.tobytes()
    registered = getattr(sys.modules.get("copyreg"), "dispatch_table", {}).get(cls)
    if registered is not None:
        return _reduced(value, registered(value))
    if isinstance(value, BaseException):
        if cls.__reduce__ is BaseException.__reduce__ and type(cls.__init__) is FunctionType:
            return _reduced(value, (unpacking.exception, (cls, *value.args), vars(value)))
    elif cls is super or cls.__module__ in _HOMES_OF_HANDLES:
        raise _refusal(cls)
    if _is_plain(cls):
        return None
    try:
        return _reduced(value, value.__reduce_ex__(4))
    except TypeError as error:
        if str(error).startswith("cannot pickle"):
            raise _refusal(cls) from None
        raise


def _refusal(cls: type) -> TypeError:
    return TypeError(f"'{cls.__name__}' objects cannot travel")


def _is_plain(cls: type) -> bool:
    lineage = cls.__mro__[:-1]
    for base in lineage:
        names = base.__dict__
        if not base.__flags__ & _IS_CLASS or names.get("__slots__"):
            return False
        for name in _HOOKS:
            if name in names:
                return False
    return bool(lineage) and "__slots__" not in cls.__dict__


def _reduced(value: Any, reduction: Any) -> tuple[Any, ...]:
    if isinstance(reduction, str):
        return _named(value, getattr(value, "__module__", "builtins"), reduction)
    if not isinstance(reduction, tuple) or not 2 <= len(reduction) <= 6:
        raise TypeError("__reduce__ must return a string, or a tuple of two to six items")
    make, arguments, state, items, pairs, setter = reduction + (None,) * (6 - len(reduction))
    if state is None and items is None and pairs is None:
        return _CALL, make, *arguments
    return _FILLED, make, *arguments, (state, list(items or ()), list(pairs or ()), setter)


def _is_at(value: object, module: Any, name: str) -> bool:
    try:
        return isinstance(module, str) and unpacking.find((module, name)) is value
    except (AttributeError, ImportError):
        return False


def _named(value: Any, module: str, name: str) -> tuple[Any, ...]:
    if _is_at(value, module, name):
        return _NAME, module, name
    if module == "__main__" or module in sys.modules:
        for alias, other in unpacking.globals_of(module).items():
            if other is value:
                return _NAME, module, alias
    raise TypeError(
        f"{value!r} cannot travel, since the receiver could not find it as {module}.{name}; "
        "define it at the top level of a module"
    )


def _class(cls: type) -> tuple[Any, ...]:
    if "__found_at__" in cls.__dict__:  # It came from the host, with an offloaded function.
        return _NAME, *cls.__dict__["__found_at__"]
    if cls.__module__ == "builtins" and not _is_at(cls, "builtins", cls.__name__):
        import types

        for name, other in vars(types).items():
            if other is cls:
                return _NAME, "types", name
    try:
        return _named(cls, cls.__module__, cls.__qualname__)
    except TypeError:
        if not cls.__flags__ & _IS_CLASS:
            raise
    from . import local_classes

    return _CALL, local_classes.find, *local_classes.place_of(cls)


def _module(module: Any) -> tuple[Any, ...]:
    name = module.__name__
    if sys.modules.get(name) is not module:
        raise TypeError(f"{module!r} cannot travel, since the receiver could not import it")
    return _NAME, name, ""


def _cell(cell: Any) -> tuple[Any, ...]:
    try:
        content = cell.cell_contents
    except ValueError:
        return _CALL, unpacking.cell
    return _FILLED, unpacking.cell, ((None, {"cell_contents": content}), (), (), None)


def _function(function: Any, notes: dict[int, Any]) -> tuple[Any, ...]:
    module, name = function.__module__, function.__qualname__
    if module != "__main__" and _is_at(function, module, name):
        return _NAME, module, name
    space, carried = function.__globals__, None
    home: Any = sys.modules.get(space.get("__name__"))
    if space is _tile.main_globals():
        home = "__main__"
    elif home is None or vars(home) is not space:
        # No module has these globals, so they go too. Functions that shared them still will.
        home = notes.setdefault(id(space), {})
        wanted = ["__name__", *_tile.names_used(function.__code__)]
        carried = {name: space[name] for name in wanted if name in space}
    details = {"__name__": function.__name__, "__qualname__": name, "__module__": module}
    for detail in ("__defaults__", "__kwdefaults__", "__doc__"):
        if (content := getattr(function, detail)) is not None:
            details[detail] = content
    details.update(function.__dict__)
    parts = home, name, function.__code__, *(function.__closure__ or ())
    return _FILLED, unpacking.function, *parts, ((details, carried), (), (), unpacking.furnish)


def portable(error: Exception) -> Exception:
    """The exception, or a stand-in if that would not arrive."""
    try:
        _tile.unpack(_tile.pack(error))
    except Exception:
        return RuntimeError(f"{type(error).__name__}: {error}")
    return error
