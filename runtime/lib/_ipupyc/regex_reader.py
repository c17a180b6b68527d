"""The flags, the exception and the escapes that patterns and replacement templates share."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

IGNORECASE, LOCALE, MULTILINE, DOTALL, UNICODE, VERBOSE, DEBUG, ASCII = (2 << n for n in range(8))

DIGITS = "0123456789"
OCTAL_DIGITS = "01234567"
CONTROL_LETTERS = "abtnvfr"  # From U+0007 on.


class error(Exception):
    """A pattern or a template is not valid."""

    __module__ = "re"

    def __init__(self, msg: str, pattern: Any = None, pos: int | None = None) -> None:
        self.msg, self.pattern, self.pos = msg, pattern, pos
        self.lineno = self.colno = None
        if pattern is not None and pos is not None:
            newline = "\n" if isinstance(pattern, str) else b"\n"
            self.lineno = pattern.count(newline, 0, pos) + 1
            self.colno = pos - pattern.rfind(newline, 0, pos)
            msg += f" at position {pos}"
            if newline in pattern:
                msg += f" (line {self.lineno}, column {self.colno})"
        super().__init__(msg)


class Reader:
    """A place in a pattern or a template. Bytes are read as Latin-1."""

    def __init__(self, source: Any) -> None:
        self.source = source
        self.is_text = isinstance(source, str)
        self.text: str = source if self.is_text else str(source, "latin-1")
        self.at = 0

    def fail(self, message: str, at: int | None) -> NoReturn:
        if not self.is_text:
            message = "".join(each if each < "\x80" else f"\\x{ord(each):x}" for each in message)
        raise error(message, self.source, at)

    def peek(self) -> str:
        return self.text[self.at : self.at + 1]

    def take(self, choices: str) -> str:
        """The next character if it is one of these, or else nothing."""
        character = self.peek()
        if not character or character not in choices:
            return ""
        self.at += 1
        return character

    def take_run(self, choices: str, most: int = -1) -> str:
        start = self.at
        while self.at - start != most and self.take(choices):
            pass
        return self.text[start : self.at]

    def next(self, complaint: str, at: int | None = None) -> str:
        """The next character, which must be there."""
        if self.at == len(self.text):
            self.fail(complaint, self.at if at is None else at)
        self.at += 1
        return self.text[self.at - 1]

    def escaped(self) -> str:
        """The character after a backslash."""
        return self.next("bad escape (end of pattern)", self.at - 1)

    def skip_past(self, closer: str) -> bool:
        """Say whether it was found before the end. One that follows a backslash does not count."""
        while character := self.peek():
            self.at += 1
            if character == closer:
                return True
            if character == "\\":
                self.escaped()
        return False

    def name(self, closer: str, kind: str = "group name") -> str:
        start = self.at
        if self.peek() in ("", closer):
            self.fail(f"missing {kind}", start)
        if not self.skip_past(closer):
            self.fail(f"missing {closer}, unterminated name", start)
        return self.text[start : self.at - 1]

    def check_name(self, name: str) -> None:
        if not name.isidentifier():
            self.fail(f"bad character in group name {name!r}", self.at - len(name) - 1)

    def octal(self, digits: str) -> int:
        """The character that an escape with these digits, just read, stands for."""
        if int(digits, 8) > 0o377:
            start = self.at - len(digits) - 1
            self.fail(f"octal escape value \\{digits} outside of range 0-0o377", start)
        return int(digits, 8)

    def numbered_escape(self, first: str) -> tuple[bool, int]:
        """After a backslash and a digit: whether it is a group or a character, and its number."""
        if first == "0":
            return False, self.octal(first + self.take_run(OCTAL_DIGITS, 2))
        digits = first + self.take(DIGITS)
        if len(digits) == 2 and max(digits) < "8" and (last := self.take(OCTAL_DIGITS)):
            return False, self.octal(digits + last)
        return True, int(digits)


def _template_group(reader: Reader, pattern: Any) -> int:
    if not reader.take("<"):
        reader.fail("missing <", reader.at)
    name = reader.name(">")
    if name.isdecimal():
        if int(name) > pattern.groups:
            reader.fail(f"invalid group reference {int(name)}", reader.at - len(name) - 1)
        return int(name)
    reader.check_name(name)
    if name not in pattern.groupindex:
        raise IndexError(f"unknown group name {name!r}")
    number: int = pattern.groupindex[name]
    return number


_latest: tuple[Any, Any, list[Any]] = None, None, []  # A loop tends to use one template throughout.


def parse_template(template: Any, pattern: Any) -> list[Any]:
    """The parts of a replacement: literal strings, with the numbers of groups between them."""
    global _latest
    if _latest[0] is template and _latest[1] is pattern and isinstance(template, (str, bytes)):
        return _latest[2]
    reader = Reader(template)
    parts: list[Any] = [""]
    while (backslash := reader.text.find("\\", reader.at)) >= 0:
        parts[-1] += reader.text[reader.at : backslash]
        reader.at = backslash + 1
        letter = reader.escaped()
        if letter == "g":
            parts += _template_group(reader, pattern), ""
        elif letter in DIGITS:
            is_group, number = reader.numbered_escape(letter)
            if not is_group:
                parts[-1] += chr(number)
            elif number <= pattern.groups:
                parts += number, ""
            else:
                reader.fail(f"invalid group reference {number}", backslash + 1)
        elif letter in CONTROL_LETTERS:
            parts[-1] += chr(7 + CONTROL_LETTERS.index(letter))
        elif letter.isascii() and letter.isalpha():
            reader.fail(f"bad escape \\{letter}", backslash)
        else:
            parts[-1] += letter if letter == "\\" else "\\" + letter
    parts[-1] += reader.text[reader.at :]
    if not reader.is_text:
        parts[::2] = [part.encode("latin-1") for part in parts[::2]]
    _latest = template, pattern, parts
    return parts
