"""A REPL that is handed its keystrokes one byte at a time, and echoes them as a terminal needs."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_INTERRUPT, _END_OF_INPUT, _ESCAPE = "\x03", "\x04", "\x1b"
_ERASERS = "\b\x7f"
_ARROWS = {"A": -1, "B": 1}
_REMEMBERED_LINES = 20
_BLOCK_WORDS = ("if", "while", "for", "try", "with", "def", "class", "async")


class Repl:
    def __init__(self, namespace: dict[str, Any], run: Callable[[str], None]) -> None:
        self._namespace = namespace
        self._run = run
        self._entry = ""  # The finished lines of the entry that is being typed.
        self._line = ""
        self._history: list[str] = []
        self._recalled = 0  # How far back in the history the line is from, as a negative index.
        self._unfinished = b""  # The start of a character, or of an escape sequence.
        self._last = ""
        self._prompt()

    def feed(self, byte: int) -> bool:
        """Take one byte, and say whether the REPL has ended."""
        key = self._next_key(byte)
        if not key:
            return False
        last, self._last = self._last, key
        if key == _END_OF_INPUT and not self._entry and not self._line:
            print()
            return True
        if key == "\r" or (key == "\n" and last != "\r"):
            return self._end_line()
        if key == _INTERRUPT:
            self._entry = self._line = ""
            print("\nKeyboardInterrupt")
            self._prompt()
        elif key in _ERASERS:
            self._replace(min(len(self._line), 1), "")
        elif key == "\t":
            self._complete()
        elif key[0] == _ESCAPE:
            self._recall(_ARROWS.get(key[-1], 0))
        elif key >= " ":
            self._replace(0, key)
        return False

    def _next_key(self, byte: int) -> str:
        """A character or a whole escape sequence, if this byte ends one."""
        data = self._unfinished + bytes([byte])
        if byte < 0x20 or (data[0] > 0x7F and not 0x80 <= byte < 0xC0):
            data = data[-1:]  # What came before was broken off.
        if data[0] == ord(_ESCAPE):
            is_whole = data[1:] not in (b"", b"[", b"O") and (len(data) == 2 or byte >= 0x40)
        else:
            is_whole = len(data) >= 1 + (data[0] >= 0xC0) + (data[0] >= 0xE0) + (data[0] >= 0xF0)
        self._unfinished = b"" if is_whole else data
        return data.decode("utf-8", "replace") if is_whole else ""

    def _prompt(self) -> None:
        print("... " if self._entry else ">>> ", self._line, sep="", end="")

    def _replace(self, erased: int, typed: str) -> None:
        self._line = self._line[: len(self._line) - erased] + typed
        print("\b \b" * erased + typed, end="")

    def _end_line(self) -> bool:
        print()
        line, self._line, self._recalled = self._line, "", 0
        if line.strip():
            self._history = [*self._history[1 - _REMEMBERED_LINES :], line]
        self._entry += line + "\n"
        if not _wants_more(self._entry, line):
            entry, self._entry = self._entry, ""
            try:
                if entry.partition("#")[0].strip():
                    self._run(entry)
            except SystemExit:
                return True
        self._prompt()
        return False

    def _recall(self, step: int) -> None:
        if step and -len(self._history) <= self._recalled + step <= 0:
            self._recalled += step
            self._replace(len(self._line), self._history[self._recalled] if self._recalled else "")

    def _complete(self) -> None:
        start = len(self._line)
        while start and (self._line[start - 1].isalnum() or self._line[start - 1] in "._"):
            start -= 1
        if start == len(self._line):
            self._replace(0, "    ")
            return
        *owners, stem = self._line[start:].split(".")
        names = [name for name in self._names_in(owners) if name.startswith(stem)]
        names = [name for name in names if stem or not name.startswith("_")]
        if not names:
            return
        shared = min(names)
        while not max(names).startswith(shared):
            shared = shared[:-1]
        if shared == stem and len(names) > 1:
            print("\n" + "  ".join(names))
            self._prompt()
        self._replace(0, shared[len(stem) :])

    def _names_in(self, owners: list[str]) -> list[str]:
        import builtins

        visible = vars(builtins) | self._namespace
        if not owners:
            return sorted(visible)
        try:
            owner = visible[owners[0]]
            for name in owners[1:]:
                owner = getattr(owner, name)
            return dir(owner)
        except Exception:
            return []


def _wants_more(entry: str, last_line: str) -> bool:
    """An entry goes on in a bracket, string or joined line, and a block until an empty line."""
    code, is_open = _without_strings(entry)
    if is_open or code.endswith("\\\n"):
        return True
    if sum(map(code.count, "([{")) > sum(map(code.count, ")]}")):
        return True
    word = "".join([c if c.isalnum() or c in "_@" else " " for c in code[:8]]).partition(" ")[0]
    has_block = any(line.rstrip().endswith(":") for line in code.split("\n"))
    is_compound = word in _BLOCK_WORDS or word.startswith("@") or (word == "match" and has_block)
    return is_compound and bool(last_line.strip())


def _without_strings(entry: str) -> tuple[str, bool]:
    """The text outside strings and comments, and whether it ends inside a string."""
    code, quote, index = [], "", 0
    while index < len(entry):
        character, step = entry[index], 1
        if not quote:
            if character in "'\"":
                quote = character * 3 if entry.startswith(character * 3, index) else character
                step = len(quote)
            elif character == "#":
                step = entry.index("\n", index) - index
            else:
                code.append(character)
        elif character == "\\":
            step = 2
        elif entry.startswith(quote, index) or (character == "\n" and len(quote) == 1):
            quote, step = "", len(quote)
        index += step
    return "".join(code), bool(quote)
