"""Reads JSON by recursive descent. Each reader gives a value and the position after it."""

from __future__ import annotations

import _plain_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_ESCAPES = dict(zip('"\\/bfnrt', '"\\/\b\f\n\r\t', strict=True))
_WORDS = (("null", None), ("true", True), ("false", False))


class JSONDecodeError(ValueError):
    def __init__(self, msg: str, doc: str, pos: int) -> None:
        self.msg, self.doc, self.pos = msg, doc, pos
        self.lineno, self.colno = doc.count("\n", 0, pos) + 1, pos - doc.rfind("\n", 0, pos)
        super().__init__(f"{msg}: line {self.lineno} column {self.colno} (char {pos})")

    def __reduce__(self) -> Any:
        return type(self), (self.msg, self.doc, self.pos)


def _next_mark(text: str, at: int) -> tuple[str, int]:
    """The first character that is not a space, or nothing at the end; and its position."""
    end = len(text)
    while at < end:
        mark = text[at]
        if mark > " " or mark not in " \n\r\t":
            return mark, at
        at += 1
    return "", at


def _after_digits(text: str, at: int) -> int:
    end = len(text)
    while at < end and "0" <= text[at] <= "9":
        at += 1
    return at


def _code_unit(text: str, at: int) -> int:
    """The value of the escape whose `u` is here."""
    digits = text[at + 1 : at + 5]
    if at + 5 >= len(text) or digits.strip("0123456789abcdefABCDEF"):
        raise JSONDecodeError("Invalid \\uXXXX escape", text, at)
    return int(digits, 16)


def _read_escape(text: str, at: int) -> tuple[str, int]:
    letter = text[at + 1]
    if letter != "u":
        if letter not in _ESCAPES:
            raise JSONDecodeError("Invalid \\escape", text, at)
        return _ESCAPES[letter], at + 2
    unit, at = _code_unit(text, at + 1), at + 6
    if 0xD800 <= unit < 0xDC00 and at + 6 < len(text) and text.startswith("\\u", at):
        low = _code_unit(text, at + 1)
        if 0xDC00 <= low < 0xE000:
            return chr(0x10000 + (unit - 0xD800 << 10) + low - 0xDC00), at + 6
    return chr(unit), at


def scanstring(text: str, start: int, strict: bool = True) -> tuple[str, int]:
    """Read from just after an opening quote."""
    pieces: list[str] = []
    at, quote = start, -1
    while True:
        if quote < at and (quote := text.find('"', at)) < 0:
            quote = len(text)
        backslash = text.find("\\", at, quote)
        stop = quote if backslash < 0 else backslash
        plain = text[at:stop]
        if strict and not plain.isprintable():
            for index in range(at, stop):
                if text[index] < " ":
                    raise JSONDecodeError("Invalid control character at", text, index)
        if stop + (backslash >= 0) >= len(text):
            raise JSONDecodeError("Unterminated string starting at", text, start - 1)
        if backslash < 0:
            return "".join(pieces) + plain if pieces else plain, stop + 1
        character, at = _read_escape(text, stop)
        pieces.append(plain + character)


class JSONDecoder:
    def __init__(
        self,
        *,
        object_hook: Callable[[dict[str, Any]], Any] | None = None,
        parse_float: Callable[[str], Any] | None = None,
        parse_int: Callable[[str], Any] | None = None,
        parse_constant: Callable[[str], Any] | None = None,
        strict: bool = True,
        object_pairs_hook: Callable[[list[tuple[str, Any]]], Any] | None = None,
    ) -> None:
        self.object_hook, self.object_pairs_hook = object_hook, object_pairs_hook
        self.parse_float, self.parse_int = parse_float or float, parse_int or int
        self.parse_constant, self.strict = parse_constant or float, strict

    def decode(self, s: str) -> Any:
        value, end = self.raw_decode(s, _next_mark(s, 0)[1])
        mark, end = _next_mark(s, end)
        if mark:
            raise JSONDecodeError("Extra data", s, end)
        return value

    def raw_decode(self, s: str, idx: int = 0) -> tuple[Any, int]:
        if idx < 0:
            raise ValueError("idx cannot be negative")
        has_hooks = self.object_hook is not None or self.object_pairs_hook is not None
        if not has_hooks and self.parse_float is float and self.parse_int is int:
            found: tuple[Any, int] | None = _plain_json.read(s, idx)
            if found is not None:
                return found
        return self._read(s, s[idx : idx + 1], idx, {})

    def _read(self, text: str, mark: str, at: int, keys: dict[str, str]) -> tuple[Any, int]:
        """Equal keys share one string through `keys`. A level of nesting costs only one call."""
        if mark == '"':
            return scanstring(text, at + 1, self.strict)
        if mark != "[" and mark != "{":
            return self._read_scalar(text, mark, at)
        is_object, closer = mark == "{", "}" if mark == "{" else "]"
        items: list[Any] = []
        mark, at = _next_mark(text, at + 1)
        while items or mark != closer:
            if is_object:
                key, mark, at = self._read_key(text, mark, at)
                value, at = self._read(text, mark, at, keys)
                value = keys.setdefault(key, key), value
            else:
                value, at = self._read(text, mark, at, keys)
            items.append(value)
            mark, at = _next_mark(text, at)
            if mark == closer:
                break
            if mark != ",":
                raise JSONDecodeError("Expecting ',' delimiter", text, at)
            mark, at = _next_mark(text, at + 1)
        if not is_object:
            return items, at + 1
        if self.object_pairs_hook is not None:
            return self.object_pairs_hook(items), at + 1
        return dict(items) if self.object_hook is None else self.object_hook(dict(items)), at + 1

    def _read_key(self, text: str, mark: str, at: int) -> tuple[str, str, int]:
        """Gives the key, and the first mark of its value with its position."""
        if mark != '"':
            raise JSONDecodeError("Expecting property name enclosed in double quotes", text, at)
        key, at = scanstring(text, at + 1, self.strict)
        mark, at = _next_mark(text, at)
        if mark != ":":
            raise JSONDecodeError("Expecting ':' delimiter", text, at)
        mark, at = _next_mark(text, at + 1)
        return key, mark, at

    def _read_scalar(self, text: str, mark: str, at: int) -> tuple[Any, int]:
        first = at + 1 if mark == "-" else at
        whole = end = first + 1 if text.startswith("0", first) else _after_digits(text, first)
        if end > first:
            if text.startswith(".", end) and (after := _after_digits(text, end + 1)) > end + 1:
                end = after
            if text.startswith(("e", "E"), end):
                first = end + 1 + text.startswith(("+", "-"), end + 1)
                if (after := _after_digits(text, first)) > first:
                    end = after
            return (self.parse_int if end == whole else self.parse_float)(text[at:end]), end
        for word, value in _WORDS:
            if text.startswith(word, at):
                return value, at + len(word)
        for word in "NaN", "Infinity", "-Infinity":
            if text.startswith(word, at):
                return self.parse_constant(word), at + len(word)
        raise JSONDecodeError("Expecting value", text, at)
