"""Shallow and deep copies. All but plain containers are rebuilt from their `__reduce_ex__`."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

__all__ = "Error", "copy", "deepcopy"


class Error(Exception):
    """An object cannot be copied."""


error = Error

_ATOMS = (
    *(int, str, float, bool, bytes, complex, range, property),
    *map(type, (None, ..., NotImplemented, len, lambda: None, (lambda: None).__code__)),
)
_METHOD = type((lambda: None).__get__(0))


def _is_atom(cls: type) -> bool:
    return cls in _ATOMS or issubclass(cls, type) or (cls.__name__, cls.__module__) == _WEAK


_WEAK = "ReferenceType", "weakref"


def copy(x: Any) -> Any:
    """A new object that holds the same things."""
    cls = type(x)
    if cls in (list, dict, set, bytearray):
        return x.copy()
    if cls in (tuple, frozenset, slice) or _is_atom(cls):
        return x
    if (own := getattr(cls, "__copy__", None)) is not None:
        return own(x)
    return _rebuild(x, None)


def deepcopy(x: Any, memo: dict[int, Any] | None = None) -> Any:
    """A copy of an object and of all that it holds. What was shared is shared among the copies."""
    cls = type(x)
    if x is None or cls is int or cls is str or cls is float:
        return x
    if memo is None:
        memo = {}
    identity = id(x)
    if identity in memo:
        return memo[identity]
    made: Any
    if cls is list:
        made = memo[identity] = []
        for item in x:
            made.append(deepcopy(item, memo))
    elif cls is dict:
        made = memo[identity] = {}
        for key, value in x.items():
            made[deepcopy(key, memo)] = deepcopy(value, memo)
    elif cls is tuple:
        items = [deepcopy(item, memo) for item in x]
        is_changed = any(new is not old for new, old in zip(items, x, strict=True))
        made = memo.get(identity, tuple(items) if is_changed else x)  # A cycle may have made it.
    elif _is_atom(cls):
        return x
    elif cls is _METHOD:
        made = cls(x.__func__, deepcopy(x.__self__, memo))
    elif (own := getattr(x, "__deepcopy__", None)) is not None:
        made = own(memo)
    else:
        made = _rebuild(x, memo)
    if made is not x:
        memo[identity] = made
        # The original must outlive the memo, or another object could take its identity.
        memo.setdefault(id(memo), []).append(x)
    return made


def _reduce(original: Any) -> Any:
    registered = getattr(sys.modules.get("copyreg"), "dispatch_table", {}).get(type(original))
    if registered is not None:
        return registered(original)
    if original.__reduce_ex__ is not None:
        return original.__reduce_ex__(4)
    if original.__reduce__ is not None:
        return original.__reduce__()
    raise Error(f"un(shallow)copyable object of type {type(original)}")


def _rebuild(original: Any, memo: dict[int, Any] | None) -> Any:
    """A copy by way of the pickle protocol, which is deep if there is a memo."""

    def part(value: Any) -> Any:
        return value if memo is None else deepcopy(value, memo)

    recipe = _reduce(original)
    if isinstance(recipe, str):
        return original
    recipe += (None,) * (5 - len(recipe))
    create, arguments, state, items, pairs = recipe
    made = create(*[part(argument) for argument in arguments])
    if memo is not None:
        memo[id(original)] = made
    if state is not None:
        _restore(made, part(state))
    for item in () if items is None else items:
        made.append(part(item))
    for key, value in () if pairs is None else pairs:
        made[part(key)] = part(value)
    return made


def _restore(made: Any, state: Any) -> None:
    if hasattr(made, "__setstate__"):
        made.__setstate__(state)
        return
    attributes, slots = state if isinstance(state, tuple) and len(state) == 2 else (state, None)
    if attributes is not None:
        made.__dict__.update(attributes)
    for name, value in (slots or {}).items():
        setattr(made, name, value)
