"""`UserString`."""

from __future__ import annotations

from .abc import Sequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The methods of str that give text of the same kind, and those that give something else.
_WRAPPED = """
    __mul__ __rmul__ __mod__ capitalize casefold center expandtabs ljust lower lstrip removeprefix
    removesuffix replace rjust rstrip strip swapcase title translate upper zfill
"""
_UNWRAPPED = """
    __repr__ __contains__ count encode endswith find format format_map index isalnum isalpha isascii
    isdecimal isdigit isidentifier islower isnumeric isprintable isspace istitle isupper join
    partition rfind rindex rpartition rsplit split splitlines startswith
"""


def _plain(operand: Any) -> Any:
    return operand.data if isinstance(operand, UserString) else operand


class UserString(Sequence):  # type: ignore[type-arg]
    """Text to subclass, which is kept in the str `data`."""

    maketrans = str.maketrans

    def __init__(self, seq: Any) -> None:
        self.data = seq if isinstance(seq, str) else str(_plain(seq))

    def __str__(self) -> str:
        return str(self.data)

    def __int__(self) -> int:
        return int(self.data)

    def __float__(self) -> float:
        return float(self.data)

    def __complex__(self) -> complex:
        return complex(self.data)

    def __hash__(self) -> int:
        return hash(self.data)

    def __len__(self) -> int:
        return len(self.data)

    def __getnewargs__(self) -> tuple[str]:
        return (self.data,)

    def __getitem__(self, index: Any) -> Any:
        return self.__class__(self.data[index])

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

    def __add__(self, other: Any) -> UserString:
        return self.__class__(self.data + str(_plain(other)))

    def __radd__(self, other: Any) -> UserString:
        return self.__class__(str(other) + self.data)

    def __rmod__(self, template: Any) -> UserString:
        return self.__class__(str(template) % self)


def _forward(name: str, is_wrapped: bool) -> None:
    def method(self: UserString, /, *values: Any, **named: Any) -> Any:
        result = getattr(self.data, name)(*map(_plain, values), **named)
        return self.__class__(result) if is_wrapped else result

    setattr(UserString, name, method)


for _name in _WRAPPED.split():
    _forward(_name, True)
for _name in _UNWRAPPED.split():
    _forward(_name, False)
