"""Numbers, strings and f-strings.

As in CPython 3.11, an f-string is one token, and every piece of one has the place of the whole.
"""

from __future__ import annotations

import _ast as ast

from .tokens import STRING, Tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ESCAPES, _ESCAPED = "\\'\"abfnrtv", "\\'\"\a\b\f\n\r\t\v"
_HEX_DIGITS = "0123456789abcdefABCDEF"
_SPACE = b" \t\n\f"
_OPEN, _CLOSE, _BACKSLASH, _EQUALS = b"{}\\="


class _Token:
    """A string token. `position` moves through its content, up to `limit`."""

    def __init__(self, data: bytes, start: int, end: int) -> None:
        position = start
        while data[position] not in b"'\"":
            position += 1
        quotes = 3 if data.startswith(data[position : position + 1] * 3, position) else 1
        self.prefix = data[start:position].decode().lower()
        self.start, self.end = start, end
        self.position, self.limit = position + quotes, end - quotes


class Literals(Tokens):
    def number(self) -> ast.Constant:
        start, text = self.start, self.data[self.start : self.end].decode().lower()
        value: complex
        if text[-1] == "j":
            value = complex(0, float(text[:-1]))
        elif "x" not in text and ("." in text or "e" in text):
            value = float(text)
        else:
            try:
                value = int(text, 0)
            except ValueError as error:
                hint = "Consider hexadecimal for huge integer literals to avoid decimal conversion"
                raise self.error(f"{error} - {hint} limits.") from None
        self.advance()
        return self.finish(ast.Constant(value), start)

    def strings(self) -> ast.expr:
        """One or more string tokens in a row."""
        start, tokens = self.start, []
        while self.kind == STRING:
            tokens.append(_Token(self.data, self.start, self.end))
            self.advance()
        is_bytes = "b" in tokens[0].prefix
        pieces: list[Any] = []
        for token in tokens:
            if "f" in token.prefix:
                self._template(token, pieces, start, 0)
            else:
                pieces.append(self._decode(token, token.position, token.limit))
            if ("b" in token.prefix) != is_bytes:
                raise self.error("cannot mix bytes and nonbytes literals")
        if is_bytes:
            return self.finish(ast.Constant(bytes(map(ord, "".join(pieces)))), start)
        if any(["f" in token.prefix for token in tokens]):  # noqa: C419
            return self._joined(pieces, start, start, self.last_end)
        return self._text(pieces, start, self.last_end)

    def _text(self, pieces: list[str], start: int, end: int) -> ast.Constant:
        node = ast.Constant("".join(pieces))
        if self.data[start] == ord("u"):
            node.kind = "u"
        return self.finish(node, start, end)

    def _joined(self, pieces: list[Any], whole: int, start: int, end: int) -> ast.JoinedStr:
        values: list[ast.expr] = []
        texts: list[str] = []
        for piece in pieces:
            if not isinstance(piece, str):
                if texts:
                    values.append(self._text(texts, whole, self.last_end))
                values.append(piece)
                texts = []
            elif piece:
                texts.append(piece)
        if texts:
            values.append(self._text(texts, start, end))
        return self.finish(ast.JoinedStr(values), start, end)

    # Escapes

    def _decode(self, token: _Token, start: int, end: int) -> str:
        """Some of a token's content. For bytes, each character of the result stands for one."""
        text, is_bytes = self.data[start:end].decode(), "b" in token.prefix
        if is_bytes and not text.isascii():
            message = "bytes can only contain ASCII literal characters"
            raise self.error(message, token.start, token.end)
        if "r" in token.prefix or "\\" not in text:
            return text
        pieces, position = [], 0
        while 0 <= (found := text.find("\\", position)) < len(text) - 1:
            pieces.append(text[position:found])
            character, position = self._escape(text, found, is_bytes)
            pieces.append(character)
        return "".join(pieces) + text[position:]

    def _escape(self, text: str, start: int, is_bytes: bool) -> tuple[str, int]:
        """What the escape here stands for, and its end."""
        letter, end = text[start + 1], start + 2
        if letter in _ESCAPES:
            return _ESCAPED[_ESCAPES.index(letter)], end
        if letter in "01234567":
            while end < min(start + 4, len(text)) and text[end] in "01234567":
                end += 1
            code = int(text[start + 1 : end], 8)
            return chr(code & 0xFF if is_bytes else code), end
        if letter == "x" or (letter in "uU" and not is_bytes):
            count = {"x": 2, "u": 4, "U": 8}[letter]
            while end < min(start + 2 + count, len(text)) and text[end] in _HEX_DIGITS:
                end += 1
            if end - start - 2 < count:
                if is_bytes:
                    raise self.error(f"(value error) invalid \\x escape at position {start}")
                raise self._bad_escape(f"truncated \\{letter}{'X' * count} escape", start, end)
            if (code := int(text[start + 2 : end], 16)) > 0x10FFFF:
                raise self._bad_escape("illegal Unicode character", start, end)
            return chr(code), end
        if letter == "N" and not is_bytes:
            return self._named_escape(text, start)
        return "" if letter == "\n" else "\\" + letter, end

    def _named_escape(self, text: str, start: int) -> tuple[str, int]:
        from _unicode import lookup

        if not text.startswith("{", start + 2):
            raise self._bad_escape("malformed \\N character escape", start, start + 2)
        close = text.find("}", start)
        if close <= start + 3:
            end = len(text) if close < 0 else close
            raise self._bad_escape("malformed \\N character escape", start, end)
        try:
            return lookup(text[start + 3 : close]), close + 1
        except KeyError:
            raise self._bad_escape("unknown Unicode character name", start, close + 1) from None

    def _bad_escape(self, reason: str, start: int, end: int) -> SyntaxError:
        where = f"can't decode bytes in position {start}-{end - 1}"
        return self.error(f"(unicode error) 'unicodeescape' codec {where}: {reason}")

    # f-strings

    def _template(self, token: _Token, pieces: list[Any], whole: int, depth: int) -> None:
        """Add text and fields, up to the end of the token or of a format specification."""
        data = self.data
        while True:
            start, end = token.position, self._brace_or_end(token)
            is_doubled = depth == 0 and end + 1 < token.limit and data[end + 1] == data[end]
            pieces.append(self._decode(token, start, end + is_doubled))
            token.position = end + 2 * is_doubled
            if is_doubled:
                continue
            if end == token.limit or (depth and data[end] == _CLOSE):
                return
            if data[end] == _CLOSE:
                raise self.error("f-string: single '}' is not allowed")
            if depth == 2:
                raise self.error("f-string: expressions nested too deeply")
            self._field(token, pieces, whole, depth)

    def _brace_or_end(self, token: _Token) -> int:
        data, position = self.data, token.position
        while position < token.limit and data[position] not in b"{}":
            if data[position] == _BACKSLASH and "r" not in token.prefix:
                if data.startswith(b"N{", position + 1):
                    close = data.find(b"}", position, token.limit)
                    position = token.limit if close < 0 else close
                elif data[position + 1] == _BACKSLASH:
                    position += 1
            position += 1
        return min(position, token.limit)

    def _field(self, token: _Token, pieces: list[Any], whole: int, depth: int) -> None:
        data, start = self.data, token.position + 1
        position = self._expression_end(start, token.limit)
        value = self._embedded(start, position)
        conversion, specification, shows_text = -1, None, data[position] == _EQUALS
        if shows_text:
            position += 1
            while data[position] in _SPACE:
                position += 1
            pieces.append(data[start:position].decode())
        if data[position] == ord("!") and position + 1 < token.limit:
            conversion, position = data[position + 1], position + 2
            if conversion not in b"sra":
                message = "f-string: invalid conversion character: expected 's', 'r', or 'a'"
                raise self.error(message)
        if data[position] == ord(":"):
            inner: list[Any] = []
            token.position = position + 1
            self._template(token, inner, whole, depth + 1)
            specification = self._joined(inner, whole, token.start, token.end)
            position = token.position
        elif shows_text and conversion < 0:
            conversion = ord("r")
        if data[position] != _CLOSE:
            raise self.error("f-string: expecting '}'")
        token.position = position + 1
        pieces.append(self.finish(ast.FormattedValue(value, conversion, specification), whole))

    def _expression_end(self, position: int, limit: int) -> int:
        data, quote, opened = self.data, b"", ""
        while position < limit:
            character, step = chr(data[position]), 1
            if character == "\\":
                raise self.error("f-string expression part cannot include a backslash")
            if quote:
                if data.startswith(quote, position, limit):
                    quote, step = b"", len(quote)
            elif character in "'\"":
                step = 3 if data.startswith(character.encode() * 3, position, limit) else 1
                quote = data[position : position + step]
            elif character in "([{":
                opened += character
            elif character == "#":
                raise self.error("f-string expression part cannot include '#'")
            elif character in "!=<>" and data[position + 1] == _EQUALS:
                step = 2
            elif character in "!:=}" and not opened:
                return position
            elif character in ")]}":
                if not opened:
                    raise self.error(f"f-string: unmatched '{character}'")
                if opened[-1] + character not in ("()", "[]", "{}"):
                    message = f"closing parenthesis '{character}' does not match opening"
                    raise self.error(f"f-string: {message} parenthesis '{opened[-1]}'")
                opened = opened[:-1]
            position += step
        if quote:
            raise self.error("f-string: unterminated string")
        if opened:
            raise self.error(f"f-string: unmatched '{opened[-1]}'")
        raise self.error("f-string: expecting '}'")

    def _embedded(self, start: int, end: int) -> ast.expr:
        """Parse a field's expression, with parentheses in the place of the marks around it."""
        text = self.data[start:end]
        if not text.strip(_SPACE):
            if self.data[end] == _CLOSE:
                raise self.error("f-string: empty expression not allowed")
            raise self.error(f"f-string: expression required before '{chr(self.data[end])}'")
        inner: Any = type(self)(b"(" + text + b")\n", self.path, self, self.origin + start - 1)
        try:
            inner.advance()
            value: ast.expr = inner.atom()
        except SyntaxError as error:
            if not inner.is_broken:
                error.msg = "f-string: " + error.msg
                error.args = (error.msg, *error.args[1:])
            raise
        return value
