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


def _from_hex(cls: Any, string: str, /) -> Any:
    if not isinstance(string, str):
        raise TypeError(f"fromhex() argument must be str, not {type(string).__name__}")
    made, at = bytearray(), 0
    while at < len(string):
        if string[at] in " \t\n\r\v\f":
            at += 1
            continue
        for place in at, at + 1:
            if place == len(string) or string[place] not in "0123456789abcdefABCDEF":
                raise ValueError(
                    f"non-hexadecimal number found in fromhex() arg at position {place}"
                )
        made.append(int(string[at : at + 2], 16))
        at += 2
    return cls(made if issubclass(cls, bytearray) else bytes(made))


str_maketrans = staticmethod(_str_table)
bytes_maketrans = staticmethod(_bytes_table)
bytes_fromhex: Any = classmethod(_from_hex)
