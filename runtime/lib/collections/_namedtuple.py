"""`namedtuple`. The classes that it makes share their methods, all but `__new__`."""

from __future__ import annotations

import sys
from _collections import _tuplegetter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_KEYWORDS = (
    " False None True and as assert async await break class continue def del elif else except"
    " finally for from global if import in is lambda nonlocal not or pass raise return try while"
    " with yield "
)


def _fault(name: str) -> str | None:
    """What is wrong with the name of a type or a field."""
    if not name.isidentifier():
        return f"Type names and field names must be valid identifiers: {name!r}"
    if f" {name} " in _KEYWORDS:
        return f"Type names and field names cannot be a keyword: {name!r}"
    return None


def _checked_fields(names: Any, rename: bool) -> tuple[str, ...]:
    fields: list[str] = []
    for name in map(str, names.replace(",", " ").split() if isinstance(names, str) else names):
        fault = _fault(name)
        if fault is None and name.startswith("_"):
            fault = f"Field names cannot start with an underscore: {name!r}"
        elif fault is None and name in fields:
            fault = f"Encountered duplicate field name: {name!r}"
        if fault and not rename:
            raise ValueError(fault)
        fields.append(f"_{len(fields)}" if fault else name)
    return tuple(fields)


def _bind(new: Any, fields: tuple[str, ...], values: Any, named: dict[str, Any]) -> list[Any]:
    """Match arguments to fields, with the complaints of a function that had them as parameters."""
    defaults, count = new.__defaults__ or (), len(fields)
    required = count - len(defaults)
    for name in named:
        if name not in fields:
            raise TypeError(f"{new.__qualname__}() got an unexpected keyword argument '{name}'")
        if fields.index(name) < len(values):
            raise TypeError(f"{new.__qualname__}() got multiple values for argument '{name}'")
    if len(values) > count:
        takes = f"from {required + 1} to {count + 1}" if defaults else count + 1
        raise TypeError(
            f"{new.__qualname__}() takes {takes} positional argument{'s' if count else ''} "
            f"but {len(values) + 1} were given"
        )
    row, missing = list(values), []
    for index in range(len(values), count):
        if fields[index] in named:
            row.append(named[fields[index]])
        elif index >= required:
            row.append(defaults[index - required])
        else:
            missing.append(repr(fields[index]))
    if missing:
        many = len(missing)
        if many > 1:
            missing[-1] = f"and {missing[-1]}"
        raise TypeError(
            f"{new.__qualname__}() missing {many} required positional "
            f"argument{'s' if many > 1 else ''}: {(', ' if many > 2 else ' ').join(missing)}"
        )
    return row


def _make(cls: Any, iterable: Any) -> Any:
    made = tuple.__new__(cls, iterable)
    if len(made) != len(cls._fields):
        raise TypeError(f"Expected {len(cls._fields)} arguments, got {len(made)}")
    return made


def _replace(self: Any, /, **changes: Any) -> Any:
    made = self._make([changes.pop(name, old) for name, old in _pairs(self)])
    if changes:
        raise ValueError(f"Got unexpected field names: {list(changes)!r}")
    return made


def _pairs(self: Any) -> Any:
    return zip(self._fields, self, strict=False)


def _asdict(self: Any) -> dict[str, Any]:
    return dict(_pairs(self))


def _show(self: Any) -> str:
    shown = ", ".join([f"{name}={value!r}" for name, value in _pairs(self)])
    return f"{self.__class__.__name__}({shown})"


def _arguments(self: Any) -> tuple[Any, ...]:
    return tuple(self)


def namedtuple(
    typename: str,
    field_names: Any,
    *,
    rename: bool = False,
    defaults: Any = None,
    module: str | None = None,
) -> type:
    """A new subclass of tuple whose items have names."""
    typename = str(typename)
    if fault := _fault(typename):
        raise ValueError(fault)
    fields = _checked_fields(field_names, rename)
    count, new_tuple = len(fields), tuple.__new__
    if defaults is not None and len(defaults := tuple(defaults)) > count:
        raise TypeError("Got more default values than field names")

    def __new__(cls: Any, /, *values: Any, **named: Any) -> Any:
        if named or len(values) != count:
            return new_tuple(cls, _bind(__new__, fields, values, named))
        return new_tuple(cls, values)

    __new__.__qualname__, __new__.__defaults__ = f"{typename}.__new__", defaults
    defaults = defaults or ()
    members = {
        "__doc__": f"{typename}({', '.join(fields)}{',' if count == 1 else ''})",
        "__slots__": (),
        "_fields": fields,
        "_field_defaults": dict(zip(fields[count - len(defaults) :], defaults, strict=True)),
        "__new__": __new__,
        "_make": classmethod(_make),
        "_replace": _replace,
        "__repr__": _show,
        "_asdict": _asdict,
        "__getnewargs__": _arguments,
        "__match_args__": fields,
        "__module__": module or sys._getframe(1).f_globals.get("__name__", "__main__"),
    }
    for index, name in enumerate(fields):
        members[name] = _tuplegetter(index, f"Alias for field number {index}")
    return type(typename, (tuple,), members)
