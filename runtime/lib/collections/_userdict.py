"""`UserDict`."""

from __future__ import annotations

from .abc import MutableMapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _plain(operand: Any) -> Any:
    return operand.data if isinstance(operand, UserDict) else operand


class UserDict(MutableMapping):  # type: ignore[type-arg]
    """A mapping to subclass, which keeps its items in the dict `data`."""

    def __init__(self, dict: Any = None, /, **items: Any) -> None:
        self.data: Any = {}
        for source in dict, items or None:
            if source is not None:
                self.update(source)

    @classmethod
    def fromkeys(cls, iterable: Any, value: Any = None) -> UserDict:
        made = cls()
        MutableMapping.update(made, ((key, value) for key in iterable))
        return made

    def __getitem__(self, key: Any) -> Any:
        if key in self.data:
            return self.data[key]
        missing = getattr(self.__class__, "__missing__", None)
        if missing is None:
            raise KeyError(key)
        return missing(self, key)

    def __setitem__(self, key: Any, item: Any) -> None:
        self.data[key] = item

    def __delitem__(self, key: Any) -> None:
        del self.data[key]

    def __contains__(self, key: Any) -> bool:
        return key in self.data

    def __iter__(self) -> Any:
        return iter(self.data)

    def __len__(self) -> int:
        return len(self.data)

    def __repr__(self) -> str:
        return repr(self.data)

    def __or__(self, other: Any) -> Any:
        other = _plain(other)
        return self.__class__(self.data | other) if isinstance(other, dict) else NotImplemented

    def __ror__(self, other: Any) -> Any:
        other = _plain(other)
        return self.__class__(other | self.data) if isinstance(other, dict) else NotImplemented

    def __ior__(self, other: Any) -> UserDict:
        self.data |= _plain(other)
        return self

    def __copy__(self) -> UserDict:
        return self._twin(self.data.copy())

    def copy(self) -> UserDict:
        made = self._twin({})
        made.update(self)  # Through `__setitem__`, which a subclass may have changed.
        return made

    def _twin(self, data: Any) -> UserDict:
        made = self.__class__.__new__(self.__class__)
        made.__dict__.update(self.__dict__, data=data)
        return made
