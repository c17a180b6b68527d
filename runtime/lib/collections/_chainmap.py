"""`ChainMap`."""

from __future__ import annotations

from _ipupyc.recursion import guarded

from .abc import Mapping, MutableMapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class ChainMap(MutableMapping):  # type: ignore[type-arg]
    """Several mappings seen as one. The first to have a key answers; only the first is changed."""

    def __init__(self, *maps: Any) -> None:
        self.maps: list[Any] = list(maps or [{}])

    @classmethod
    def fromkeys(cls, iterable: Any, *value: Any) -> ChainMap:
        return cls(dict.fromkeys(iterable, *value))

    @property
    def parents(self) -> ChainMap:
        return self.__class__(*self.maps[1:])

    def new_child(self, m: Any = None, **items: Any) -> ChainMap:
        if m is not None and items:
            m.update(items)
        return self.__class__(items if m is None else m, *self.maps)

    def copy(self) -> ChainMap:
        first, *others = self.maps
        return self.__class__(first.copy(), *others)

    __copy__ = copy

    @guarded
    def __repr__(self) -> str:
        return f"{self.__class__.__name__}({', '.join(map(repr, self.maps))})"

    # Reading

    def __getitem__(self, key: Any) -> Any:
        for layer in self.maps:
            try:
                return layer[key]
            except KeyError:
                continue
        return self.__missing__(key)

    def __missing__(self, key: Any) -> Any:
        raise KeyError(key)

    def get(self, key: Any, default: Any = None) -> Any:
        if key in self:
            return self[key]
        return default

    def __contains__(self, key: Any) -> bool:
        for layer in self.maps:
            if key in layer:
                return True
        return False

    def _keys(self) -> dict[Any, None]:
        return {key: None for layer in self.maps[::-1] for key in layer}

    def __iter__(self) -> Any:
        return iter(self._keys())

    def __len__(self) -> int:
        return len(self._keys())

    def __bool__(self) -> bool:
        return any(self.maps)

    # Changing

    def __setitem__(self, key: Any, value: Any) -> None:
        self.maps[0][key] = value

    def __delitem__(self, key: Any) -> None:
        try:
            del self.maps[0][key]
        except KeyError as error:
            raise _not_in_first(key) from error

    def pop(self, key: Any, *default: Any) -> Any:
        try:
            return self.maps[0].pop(key, *default)
        except KeyError as error:
            raise _not_in_first(key) from error

    def popitem(self) -> Any:
        if not self.maps[0]:
            raise KeyError("No keys found in the first mapping.")
        return self.maps[0].popitem()

    def clear(self) -> None:
        self.maps[0].clear()

    def __or__(self, other: Any) -> Any:
        return self.copy().__ior__(other) if isinstance(other, Mapping) else NotImplemented

    def __ror__(self, other: Any) -> Any:
        if not isinstance(other, Mapping):
            return NotImplemented
        return self.__class__({**other, **self})

    def __ior__(self, other: Any) -> ChainMap:
        self.maps[0].update(other)
        return self


def _not_in_first(key: object) -> KeyError:
    return KeyError(f"Key not found in the first mapping: {key!r}")
