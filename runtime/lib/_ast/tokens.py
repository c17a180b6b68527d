"""The base of the parser: one token at a time, and the places of nodes and errors.

The text is UTF-8 with bare newlines and a last one, since the tree's columns count bytes. A place
is an offset in it. No list of tokens is kept: the parser goes back by restoring a `mark`.

A token's `kind` is its own text for a keyword or an operator, or else one of the words below.
"""

from __future__ import annotations

from bisect import bisect_right

TYPE_CHECKING = False
if TYPE_CHECKING:
    import _ast as ast
    from typing import Any, Self, TypeVar

    Node = TypeVar("Node", bound=ast.AST)

NAME, NUMBER, STRING = "NAME", "NUMBER", "STRING"
NEWLINE, INDENT, DEDENT, END = "NEWLINE", "INDENT", "DEDENT", "END"

_KEYWORDS = {
    *("False", "None", "True", "and", "as", "assert", "async", "await", "break", "class"),
    *("continue", "def", "del", "elif", "else", "except", "finally", "for", "from", "global"),
    *("if", "import", "in", "is", "lambda", "nonlocal", "not", "or", "pass", "raise", "return"),
    *("try", "while", "with", "yield"),
}
_LONG_OPERATORS = (
    *(b"==", b"!=", b"<=", b">=", b"+=", b"-=", b"->", b"**", b"//", b"<<", b">>", b":=", b"*="),
    *(b"/=", b"%=", b"&=", b"|=", b"^=", b"@=", b"<>"),
)
_PREFIXES = ("r", "u", "b", "f", "br", "rb", "fr", "rf")
_BASES = {"x": "hexadecimal", "o": "octal", "b": "binary"}
_DECIMAL = b"0123456789"
_DIGITS = {"hexadecimal": b"0123456789abcdefABCDEF", "octal": b"01234567", "binary": b"01"}
_IS_NAME_PART = bytes([code > 127 or ("a" + chr(code)).isidentifier() for code in range(256)])
_LINE_FEED, _HASH, _DOT, _BACKSLASH, _UNDERSCORE = b"\n#.\\_"
_MOST_BRACKETS, _MOST_INDENTS, _TAB_COLUMNS = 200, 99, 8


class Tokens:
    def __init__(self, data: bytes, path: str, outer: Tokens | None = None, origin: int = 0):
        """The expression in an f-string has a parser of its own, at `origin` in the whole text."""
        self.data, self.path, self.origin = data, path, origin
        self.whole: bytes = outer.whole if outer else data
        self.line_starts: list[int] = outer.line_starts if outer else _line_starts(data)
        self.names: dict[str, str] = outer.names if outer else {}  # so that each is kept once
        self.kind, self.text = NEWLINE, ""
        self.start = self.end = self.last_end = 0
        self.brackets: list[int] = []  # where each that is still open is
        self.indents = [(0, 0)]  # each measured with tabs of 8 columns, and of 1
        self.pending_dedents = 0
        self.ends_in_indent = False  # The last line is blank, and had no newline.
        self.is_broken = False  # The tokenizer itself has failed.
        self.is_probing = False  # The parser is only looking for the reason of an error.

    @classmethod
    def of_text(cls, text: str, path: str) -> Self:
        if "\0" in text:
            raise SyntaxError("source code string cannot contain null bytes")
        data = text.encode()
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        tokens = cls(data if data.endswith(b"\n") else data + b"\n", path)
        tokens.ends_in_indent = data.rstrip(b" \t").endswith(b"\n") and not data.endswith(b"\n")
        return tokens

    # Places

    def line_at(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset + self.origin)

    def finish(self, node: Node, start: int, end: int = 0) -> Node:
        """Give a node its place, which by default reaches to the last token taken."""
        placed: Any = node
        start, end = start + self.origin, (end or self.last_end) + self.origin
        line_starts = self.line_starts
        placed.lineno = line = bisect_right(line_starts, start)
        placed.col_offset = start - line_starts[line - 1]
        placed.end_lineno = line = bisect_right(line_starts, end - 1)
        placed.end_col_offset = end - line_starts[line - 1]
        return node

    def error(
        self,
        message: str = "invalid syntax",
        start: int = -1,
        end: int = -1,
        cls: type[SyntaxError] = SyntaxError,
    ) -> SyntaxError:
        """An error at some place, or at the current token."""
        from .mistakes import error_between

        if start < 0:
            start, end = self.start, self.end
            if message == "invalid syntax" and self.kind in (INDENT, DEDENT):
                message = "unexpected indent" if self.kind == INDENT else "unexpected unindent"
                cls, start = IndentationError, start - (self.kind == INDENT)
        return error_between(self, cls, message, start, max(start, end))

    def error_at(self, message: str, node: Any, last: Any = None) -> SyntaxError:
        last = last or node
        start = self.line_starts[node.lineno - 1] + node.col_offset
        end = self.line_starts[last.end_lineno - 1] + last.end_col_offset
        return self.error(message, start - self.origin, end - self.origin)

    def broken(self, message: str, at: int, cls: type[SyntaxError] = SyntaxError) -> SyntaxError:
        self.is_broken = True
        return self.error(message, at, at, cls)

    def unclosed(self) -> SyntaxError:
        at = self.brackets[-1]
        return self.broken(f"'{chr(self.data[at])}' was never closed", at)

    # Taking tokens

    def accept(self, kind: str) -> bool:
        if self.kind != kind:
            return False
        self.advance()
        return True

    def expect(self, kind: str) -> None:
        if self.kind != kind:
            raise self.error()
        self.advance()

    def name(self) -> str:
        text = self.text
        self.expect(NAME)
        if not text.isascii():
            from _unicode import normalize

            text = normalize("NFKC", text)
        return self.names.setdefault(text, text)

    def mark(self) -> tuple[Any, ...]:
        """What `restore` needs in order to come back to this token, from later in its line."""
        return self.kind, self.text, self.start, self.end, self.last_end, self.brackets[:]

    def restore(self, mark: tuple[Any, ...]) -> None:
        self.kind, self.text, self.start, self.end, self.last_end, self.brackets = mark

    def advance(self) -> None:
        position, kind = self.end, self.kind
        if kind == NEWLINE:
            position = self._begin_line(position)
            if self.kind != NEWLINE:
                return
        elif kind == DEDENT:
            if self.pending_dedents:
                self.pending_dedents -= 1
                return
        elif kind != INDENT:
            self.last_end = position
        self.start = position = self._skip_space(position)
        data = self.data
        if position == len(data):
            self.kind, self.end = END, position
            return
        byte = data[position]
        if byte in _DECIMAL or (byte == _DOT and data[position + 1] in _DECIMAL):
            self.kind, self.end = NUMBER, self._number_end(position)
        elif _IS_NAME_PART[byte]:
            self._word(position)
        elif byte == _LINE_FEED:
            self.kind, self.end = NEWLINE, position + 1
        elif byte in b"'\"":
            self._string(position)
        else:
            self._operator(position)

    # Layout

    def _skip_space(self, position: int) -> int:
        data = self.data
        while position < len(data):
            byte = data[position]
            if byte in b" \t\f" or (byte == _LINE_FEED and self.brackets):
                position += 1
            elif byte == _HASH:
                position = data.index(b"\n", position)
            elif byte == _BACKSLASH:
                position = self._continue_line(position)
            else:
                return position
        if self.brackets:
            raise self.unclosed()
        return position

    def _continue_line(self, position: int) -> int:
        if self.data[position + 1] != _LINE_FEED:
            raise self.broken(
                "unexpected character after line continuation character", position + 1
            )
        if position + 2 == len(self.data) and not self.brackets:
            raise self.broken("unexpected EOF while parsing", position + 1)
        return position + 2

    def _begin_line(self, position: int) -> int:
        """Find the next line of code. If its indentation differs, that is the token."""
        data = self.data
        wide = narrow = continued = 0
        while position < len(data):
            byte = data[position]
            if byte == 32:
                wide, narrow = wide + 1, narrow + 1
            elif byte == 9:
                wide, narrow = (wide // _TAB_COLUMNS + 1) * _TAB_COLUMNS, narrow + 1
            elif byte == 12:
                wide = narrow = 0
            elif byte == _BACKSLASH:
                position, continued = self._continue_line(position) - 1, continued or wide
            elif byte == _LINE_FEED or byte == _HASH:
                position = data.index(b"\n", position)
                wide = narrow = continued = 0
            else:
                break
            position += 1
        level = (continued, continued) if continued else (wide, narrow)
        if level != self.indents[-1]:
            self.start = self.end = position
            self._change_level(level, position)
        return position

    def _change_level(self, level: tuple[int, int], position: int) -> None:
        indents = self.indents
        if level[0] > indents[-1][0]:
            if len(indents) > _MOST_INDENTS:
                raise self.broken("too many levels of indentation", position, IndentationError)
            self.kind, is_consistent = INDENT, level[1] > indents[-1][1]
            indents.append(level)
        else:
            self.kind, self.pending_dedents = DEDENT, -1
            while level[0] < indents[-1][0]:
                indents.pop()
                self.pending_dedents += 1
            if level[0] != indents[-1][0]:
                message = "unindent does not match any outer indentation level"
                raise self.broken(message, self.data.index(b"\n", position), IndentationError)
            is_consistent = level == indents[-1]
        if not is_consistent:
            message = "inconsistent use of tabs and spaces in indentation"
            raise self.broken(message, self.data.rfind(b"\n", 0, position) + 1, TabError)

    # Tokens

    def _word(self, start: int) -> None:
        data, end = self.data, start + 1
        while _IS_NAME_PART[data[end]]:
            end += 1
        text = data[start:end].decode()
        if data[end] in b"'\"" and text.lower() in _PREFIXES:
            self._string(end)
            return
        if len(text) != end - start and not text.isidentifier():
            index = 0
            while ("_" * bool(index) + text[index]).isidentifier():
                index += 1
            raise self._invalid_character(text[index], start + len(text[:index].encode()))
        self.kind, self.text, self.end = text if text in _KEYWORDS else NAME, text, end

    def _invalid_character(self, character: str, at: int) -> SyntaxError:
        code = f"U+{ord(character):04X}"
        if character.isprintable():
            return self.broken(f"invalid character '{character}' ({code})", at)
        return self.broken(f"invalid non-printable character {code}", at)

    def _operator(self, start: int) -> None:
        data, end = self.data, start + 1
        byte = data[start]
        if byte in b"([{":
            if len(self.brackets) == _MOST_BRACKETS:
                raise self.broken("too many nested parentheses", start)
            self.brackets.append(start)
        elif byte in b")]}":
            self._close_bracket(start)
        elif byte < 32 or byte == 127:
            raise self._invalid_character(chr(byte), start)
        elif data[end] in b"=*/<>.":
            if data.startswith((b"**=", b"//=", b"<<=", b">>=", b"..."), start):
                end += 2
            elif data.startswith(_LONG_OPERATORS, start):
                end += 1
        self.kind, self.end = chr(byte) if end == start + 1 else data[start:end].decode(), end

    def _close_bracket(self, at: int) -> None:
        closing = chr(self.data[at])
        if not self.brackets:
            raise self.broken(f"unmatched '{closing}'", at)
        opened = self.brackets.pop()
        opening = chr(self.data[opened])
        if opening + closing not in ("()", "[]", "{}"):
            line = self.line_at(opened)
            message = f"closing parenthesis '{closing}' does not match opening parenthesis"
            where = f" on line {line}" if line != self.line_at(at) else ""
            raise self.broken(f"{message} '{opening}'{where}", at)

    def _string(self, position: int) -> None:
        data, mark = self.data, self.data[position]
        quote = data[position : position + 1]
        if data.startswith(quote * 3, position):
            quote *= 3
        position += len(quote)
        while position < len(data):
            byte = data[position]
            if byte == mark and data.startswith(quote, position):
                self.kind, self.end = STRING, position + len(quote)
                return
            if byte == _LINE_FEED and len(quote) == 1:
                break
            position += 2 if byte == _BACKSLASH else 1
        kind = "string" if len(quote) == 1 else "triple-quoted string"
        line = self.line_at(position)
        raise self.broken(f"unterminated {kind} literal (detected at line {line})", self.start)

    def _number_end(self, start: int) -> int:
        data = self.data
        base = _BASES.get(chr(data[start + 1]).lower()) if data[start] == _DECIMAL[0] else None
        if base:
            end = self._digits_end(start + 2 + (data[start + 2] == _UNDERSCORE), base)
            return self._checked_end(end, base)
        end = whole = start if data[start] == _DOT else self._digits_end(start, "decimal")
        if data[end] == _DOT:
            end = self._digits_end(end + 1, "decimal") if data[end + 1] in _DECIMAL else end + 1
        if data[end] in b"eE" and data[end + 1] in b"+-0123456789":
            end = self._digits_end(end + 1 + (data[end + 1] in b"+-"), "decimal")
        if data[end] in b"jJ":
            return self._checked_end(end + 1, "imaginary")
        if end == whole and data[start] == _DECIMAL[0] and data[start:end].strip(b"0_"):
            message = "leading zeros in decimal integer literals are not permitted"
            raise self.broken(message + "; use an 0o prefix for octal integers", start)
        return self._checked_end(end, "decimal")

    def _digits_end(self, position: int, base: str) -> int:
        """The end of one or more digits, with single underscores between them."""
        data, digits = self.data, _DIGITS.get(base, _DECIMAL)
        while True:
            start = position
            while data[position] in digits:
                position += 1
            if data[position] in _DECIMAL:
                raise self.broken(
                    f"invalid digit '{chr(data[position])}' in {base} literal", position
                )
            if position == start:
                raise self.broken(f"invalid {base} literal", position - 1)
            if data[position] != _UNDERSCORE:
                return position
            position += 1

    def _checked_end(self, end: int, base: str) -> int:
        """A number may run into a keyword, as in `1if x else 2`, but not into a name."""
        data = self.data
        if data[end] > 127 or not _IS_NAME_PART[data[end]]:
            return end
        for word in (b"and", b"else", b"for", b"not", b"or"):
            if data.startswith(word, end) and not _IS_NAME_PART[data[end + len(word)]]:
                return end
        if not data.startswith((b"if", b"in", b"is"), end):
            raise self.broken(f"invalid {base} literal", end - 1)
        return end


def _line_starts(data: bytes) -> list[int]:
    starts = [0]
    while (start := data.index(b"\n", starts[-1]) + 1) < len(data):
        starts.append(start)
    return starts
