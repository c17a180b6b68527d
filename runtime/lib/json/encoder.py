"""Writes JSON. Each container becomes one string, so that a tile holds few pieces at a time."""

from __future__ import annotations

import _plain_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

_ESCAPES = dict(zip('"\\\b\f\n\r\t', '"\\bfnrt', strict=True))
_NOT_FINITE = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}


def _escaped(character: str) -> str:
    if character in _ESCAPES:
        return "\\" + _ESCAPES[character]
    code = ord(character)
    if code < 0x10000:
        return f"\\u{code:04x}"
    return f"\\u{0xD800 + (code - 0x10000 >> 10):04x}\\u{0xDC00 + (code & 0x3FF):04x}"


def _quoted(text: str, last_plain: str) -> str:
    plain = str.replace(text, "\\", "\\\\").replace('"', '\\"')
    if not (plain.isascii() and plain.isprintable()):
        unfit = [c for c in set(plain) if not " " <= c <= last_plain]
        plain = plain.translate({ord(character): _escaped(character) for character in unfit})
    return '"' + plain + '"'


def encode_basestring(text: str) -> str:
    return _quoted(text, "\U0010ffff")


def encode_basestring_ascii(text: str) -> str:
    return _quoted(text, "~")


class JSONEncoder:
    item_separator = ", "
    key_separator = ": "

    def __init__(
        self,
        *,
        skipkeys: bool = False,
        ensure_ascii: bool = True,
        check_circular: bool = True,
        allow_nan: bool = True,
        sort_keys: bool = False,
        indent: int | str | None = None,
        separators: tuple[str, str] | None = None,
        default: Callable[[Any], Any] | None = None,
    ) -> None:
        self.skipkeys, self.ensure_ascii, self.allow_nan = skipkeys, ensure_ascii, allow_nan
        self.check_circular, self.sort_keys, self.indent = check_circular, sort_keys, indent
        if separators is not None:
            self.item_separator, self.key_separator = separators
        elif indent is not None:
            self.item_separator = ","
        if default is not None:
            self.default = default  # type: ignore[method-assign, assignment]

    def default(self, o: Any) -> Any:
        """Give something that can be written in place of a value that cannot."""
        raise TypeError(f"Object of type {type(o).__name__} is not JSON serializable")

    def encode(self, o: Any) -> str:
        return "".join(self.iterencode(o))

    def iterencode(self, o: Any, _one_shot: bool = False) -> Iterator[str]:
        yield self._text(o, "" if self.indent is None else "\n", set())

    def _scalar(self, value: Any) -> str | None:
        if isinstance(value, str):
            return _quoted(value, "~" if self.ensure_ascii else "\U0010ffff")
        if isinstance(value, int):
            return "true" if value is True else "false" if value is False else int.__repr__(value)
        if not isinstance(value, float):
            return "null" if value is None else None
        digits = float.__repr__(value)
        if digits in _NOT_FINITE and not self.allow_nan:
            shown = "" if self.indent is None else f": {value!r}"
            raise ValueError("Out of range float values are not JSON compliant" + shown)
        return _NOT_FINITE.get(digits, digits)

    def _key(self, key: object) -> str | None:
        text = self._scalar(key)
        if text is not None:
            return (text if isinstance(key, str) else '"' + text + '"') + self.key_separator
        if not self.skipkeys:
            name = type(key).__name__
            raise TypeError(f"keys must be str, int, float, bool or None, not {name}")
        return None

    def _text(self, value: Any, margin: str, enclosing: set[int]) -> str:
        """The margin begins each line at this depth. A level of nesting costs only one call."""
        if (text := self._scalar(value)) is not None:
            return text
        step = self.indent if isinstance(self.indent, str) else " " * (self.indent or 0)
        style = self.item_separator, self.key_separator, self.ensure_ascii, self.sort_keys
        plain: str | None = _plain_json.write(value, margin, step, *style)
        if plain is not None:
            return plain
        if self.check_circular and id(value) in enclosing:
            raise ValueError("Circular reference detected")
        enclosing.add(id(value))
        if isinstance(value, (list, tuple, dict)):
            inner, pieces = margin + step, []
            if isinstance(value, dict):
                opener, closer = "{", "}"
                for key, item in sorted(value.items()) if self.sort_keys else value.items():
                    if (label := self._key(key)) is not None:
                        pieces.append(label + self._text(item, inner, enclosing))
            else:
                opener, closer = "[", "]"
                for item in value:
                    pieces.append(self._text(item, inner, enclosing))
            body = (self.item_separator + inner).join(pieces)
            text = f"{opener}{inner}{body}{margin}{closer}" if value else opener + closer
        else:
            text = self._text(self.default(value), margin, enclosing)
        enclosing.discard(id(value))
        return text
