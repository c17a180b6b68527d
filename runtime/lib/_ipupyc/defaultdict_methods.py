"""The methods of `defaultdict` that need no speed."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _merged(self: Any, left: Any, right: Any) -> Any:
    if not isinstance(left, dict) or not isinstance(right, dict):
        return NotImplemented
    made = type(self)(self.default_factory, left)
    dict.update(made, right)
    return made


def defaultdictcopy(self: Any) -> Any:
    return type(self)(self.default_factory, self)


def defaultdict__or__(self: Any, other: Any) -> Any:
    return _merged(self, self, other)


def defaultdict__ror__(self: Any, other: Any) -> Any:
    return _merged(self, other, self)


def defaultdict__reduce__(self: Any) -> tuple[Any, ...]:
    arguments = () if self.default_factory is None else (self.default_factory,)
    return type(self), arguments, None, None, iter(self.items())


defaultdict__copy__ = defaultdictcopy
