"""The parts of `operator` that need no speed."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _check_sequence(value: object) -> None:
    if isinstance(value, dict) or not hasattr(type(value), "__getitem__"):
        raise TypeError(f"'{type(value).__name__}' object can't be concatenated")


def concat(a: Any, b: Any, /) -> Any:
    _check_sequence(a)
    return a + b


def iconcat(a: Any, b: Any, /) -> Any:
    _check_sequence(a)
    a += b
    return a


operator__concat__, operator__iconcat__ = concat, iconcat


def countOf(a: Any, b: Any, /) -> int:
    return sum(1 for item in a if item is b or item == b)


def indexOf(a: Any, b: Any, /) -> int:
    for index, item in enumerate(a):
        if item is b or item == b:
            return index
    raise ValueError("sequence.index(x): x not in sequence")


def length_hint(obj: Any, default: int = 0, /) -> int:
    default = range(default).stop
    for name in "__len__", "__length_hint__":
        try:
            hint = getattr(type(obj), name, lambda _: NotImplemented)(obj)
        except TypeError:
            continue
        if hint is NotImplemented:
            continue
        if not isinstance(hint, int):
            raise TypeError(f"{name} must be an integer, not {type(hint).__name__}")
        if hint < 0:
            raise ValueError(f"{name}() should return >= 0")
        return hint
    return default


class methodcaller:
    """A function that calls a method of its argument."""

    __module__ = "operator"
    __slots__ = "_name", "_values", "_named"

    def __init__(self, name: str, /, *values: Any, **named: Any) -> None:
        if not isinstance(name, str):
            raise TypeError("method name must be a string")
        self._name, self._values, self._named = name, values, named

    def __call__(self, owner: object, /) -> Any:
        return getattr(owner, self._name)(*self._values, **self._named)

    def __repr__(self) -> str:
        shown = [repr(value) for value in (self._name, *self._values)]
        shown += [f"{name}={value!r}" for name, value in self._named.items()]
        return f"operator.methodcaller({', '.join(shown)})"
