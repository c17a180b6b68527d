"""`UserList`."""

from __future__ import annotations

from .abc import MutableSequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _plain(operand: Any) -> Any:
    return operand.data if isinstance(operand, UserList) else operand


def _listed(operand: Any) -> Any:
    operand = _plain(operand)
    return operand if isinstance(operand, list) else list(operand)


def _forwarded(name: str) -> Any:
    return lambda self, /, *values, **named: getattr(self.data, name)(*values, **named)


class UserList(MutableSequence):  # type: ignore[type-arg]
    """A sequence to subclass, which keeps its items in the list `data`."""

    def __init__(self, initlist: Any = None) -> None:
        self.data = [] if initlist is None else list(_plain(initlist))

    def __getitem__(self, index: Any) -> Any:
        found = self.data[index]
        return self.__class__(found) if isinstance(index, slice) else found

    def __lt__(self, other: Any) -> Any:
        return self.data < _plain(other)

    def __le__(self, other: Any) -> Any:
        return self.data <= _plain(other)

    def __eq__(self, other: Any) -> Any:
        return self.data == _plain(other)

    def __gt__(self, other: Any) -> Any:
        return self.data > _plain(other)

    def __ge__(self, other: Any) -> Any:
        return self.data >= _plain(other)

    def __add__(self, other: Any) -> UserList:
        return self.__class__(self.data + _listed(other))

    def __radd__(self, other: Any) -> UserList:
        return self.__class__(_listed(other) + self.data)

    def __iadd__(self, other: Any) -> UserList:
        self.data += _listed(other)
        return self

    def __mul__(self, times: Any) -> UserList:
        return self.__class__(self.data * times)

    __rmul__ = __mul__

    def __imul__(self, times: Any) -> UserList:
        self.data *= times
        return self

    def __copy__(self) -> UserList:
        made = self.__class__.__new__(self.__class__)
        made.__dict__.update(self.__dict__, data=self.data[:])
        return made

    def copy(self) -> UserList:
        return self.__class__(self)

    def extend(self, other: Any) -> None:
        self.data.extend(_plain(other))

    def pop(self, i: int = -1) -> Any:
        return self.data.pop(i)

    __repr__ = _forwarded("__repr__")
    __len__ = _forwarded("__len__")
    __contains__ = _forwarded("__contains__")
    __setitem__ = _forwarded("__setitem__")
    __delitem__ = _forwarded("__delitem__")
    append = _forwarded("append")
    clear = _forwarded("clear")
    count = _forwarded("count")
    index = _forwarded("index")
    insert = _forwarded("insert")
    remove = _forwarded("remove")
    reverse = _forwarded("reverse")
    sort = _forwarded("sort")
