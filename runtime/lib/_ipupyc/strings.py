"""The methods of str, bytes and bytearray that need no speed."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LEFT_OUT: Any = object()


def _table_from_dict(mapping: dict[Any, Any]) -> dict[int, Any]:
    table = {}
    for key, value in mapping.items():
        if isinstance(key, str):
            if len(key) != 1:
                raise ValueError("string keys in translate table must be of length 1")
            key = ord(key)
        elif not isinstance(key, int):
            raise TypeError("keys in translate table must be strings or integers")
        table[key] = value
    return table


def _str_table(old: Any, new: Any = _LEFT_OUT, deleted: Any = "", /) -> dict[int, Any]:
    if new is _LEFT_OUT:
        if type(old) is not dict:
            raise TypeError("if you give only one argument to maketrans it must be a dict")
        return _table_from_dict(old)
    for number, argument in (2, new), (3, deleted):
        if not isinstance(argument, str):
            found = type(argument).__name__
            raise TypeError(f"maketrans() argument {number} must be str, not {found}")
    if not isinstance(old, str):
        raise TypeError("first maketrans argument must be a string if there is a second argument")
    if len(old) != len(new):
        raise ValueError("the first two maketrans arguments must have equal length")
    table: dict[int, Any] = {ord(key): ord(new[index]) for index, key in enumerate(old)}
    for key in deleted:
        table[ord(key)] = None
    return table


def _bytes_table(old: Any, new: Any, /) -> bytes:
    old, new = bytes(memoryview(old)), bytes(memoryview(new))
    if len(old) != len(new):
        raise ValueError("maketrans arguments must have same length")
    table = bytearray(range(256))
    for index, byte in enumerate(old):
        table[byte] = new[index]
    return bytes(table)


str_maketrans = staticmethod(_str_table)
bytes_maketrans = staticmethod(_bytes_table)
