"""Finds the blocks of a C++ file with no Lark, so that it can run on a tile.

It follows `scanner.lark`, whose terminals the methods are named after. Each method takes a position
in the text and gives the end of what it matches there, or 0 if that does not match.
"""

from __future__ import annotations

from ipupyc.extract.source import END, START, Region, Source

_RAW_OPENINGS = ('R"', 'u8R"', 'uR"', 'UR"', 'LR"')
_HAS_INCLUDE = "__has_include"
_LONGEST_DELIMITER = 16
_MOST_CODE_PIECES = 256


def find_regions(source: Source) -> list[Region]:
    return _Scanner(source.text).regions()


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self.line, self.counted = 1, 0  # the line of the position up to which they were counted
        self.unended: set[int] = set()  # the lines from which Python reaches no end pragma

    def regions(self) -> list[Region]:
        found: list[Region] = []
        position = depth = 0
        opened: Region | None = None  # a start pragma that an end pragma could still close
        while position < len(self.text):
            if opened:
                position = self.python(position) or position
            kind, end = self.directive(position)
            if kind == END and opened:
                opened.closing = self.lines(position, end)
                opened.body = range(opened.opening.stop, opened.closing.start)
            elif kind in (START, END, "pragma"):
                lines = self.lines(position, end)
                nothing = range(lines.stop, lines.stop)
                found.append(Region(lines, nothing, nothing, conditional=depth > 0))
            depth = max(depth + (kind == "if") - (kind == "endif"), 0)
            if kind:
                opened = found[-1] if kind == START else None
            position = end if kind else self.cpp_token(position)
        return found

    def lines(self, start: int, end: int) -> range:
        self.line += self.text.count("\n", self.counted, start)
        self.counted = start
        return range(self.line, self.line + self.text.count("\n", start, end))

    def skip(self, position: int, characters: str) -> int:
        while position < len(self.text) and self.text[position] in characters:
            position += 1
        return position

    def word(self, position: int) -> int:
        """The end of a word, which may be empty."""
        text = self.text
        while position < len(text) and (text[position].isalnum() or text[position] == "_"):
            position += 1
        return position

    # Directives

    def directive(self, position: int) -> tuple[str, int]:
        """The kind and the end of a directive that matters, or an empty kind."""
        text = self.text
        name, end = self.directive_name(position)
        if name == "pragma":
            start = self.gap(end)
            name = text[start : self.word(start)]
            if name in (START, END):
                return name, self.rest(start)
            if name.lower().startswith(("ipupy_", "ipupystart", "ipupyend")):
                return "pragma", self.rest(start)
        elif name in ("if", "ifdef", "ifndef", "endif"):
            return "endif" if name == "endif" else "if", end
        elif name in ("include", "include_next") and (end := self.header(self.gap(end))):
            return "include", end
        elif text.startswith(_HAS_INCLUDE, position):
            end = self.skip(position + len(_HAS_INCLUDE), " \t")
            if text[end] == "(" and (end := self.header(self.skip(end + 1, " \t"))):
                return "include", end
        return "", 0

    def directive_name(self, position: int) -> tuple[str, int]:
        if position and self.text[position - 1] != "\n":
            return "", 0
        position = self.gap(position)
        if not self.text.startswith("#", position):
            return "", 0
        start = self.gap(position + 1)
        end = self.word(start)
        return self.text[start:end], end

    def pragma_name(self, position: int) -> str:
        name, end = self.directive_name(position)
        start = self.gap(end) if name == "pragma" else 0
        return self.text[start : self.word(start)] if start else ""

    def splice(self, position: int) -> int:
        if not self.text.startswith("\\", position):
            return 0
        end = self.skip(position + 1, " \t")
        return end + 1 if self.text[end] == "\n" else 0

    def gap(self, position: int) -> int:
        text = self.text
        while True:
            position = self.skip(position, " \t\f\v")
            end = self.splice(position)
            if text.startswith("/*", position):
                close = text.find("*/", position + 2)
                end = close + 2 if close >= 0 and text.find("\n", position, close) < 0 else 0
            if not end:
                return position
            position = end

    def rest(self, position: int) -> int:
        text = self.text
        while position < len(text) and text[position] != "\n":
            if text.startswith("/*", position) and (close := text.find("*/", position + 2)) >= 0:
                position = close + 2
            elif text.startswith("//", position):
                position = self.line_comment(position)
            else:
                position = self.splice(position) or position + 1
        return min(position + 1, len(text))

    def line_comment(self, position: int) -> int:
        while position < len(self.text) and self.text[position] != "\n":
            position = self.splice(position) or position + 1
        return position

    def header(self, position: int) -> int:
        text = self.text
        if not text.startswith(('"', "<"), position):
            return 0
        stops, end = '"\n' if text[position] == '"' else "<>\n", position + 1
        while text[end] not in stops:
            end += 1
        return end + 1 if text[end] in '">' else 0

    # Python

    def python(self, position: int) -> int:
        """Whole lines, up to an end pragma that is outside any string."""
        passed = []
        while position < len(self.text) and position not in self.unended:
            name = self.pragma_name(position)
            if name == END:
                return position
            if name == START:
                break
            passed.append(position)
            position = self.python_line(position)
        self.unended.update(passed)
        return 0

    def python_line(self, position: int) -> int:
        text = self.text
        while (character := text[position]) != "\n":
            if character == "#":
                position = text.index("\n", position)
            elif character in "'\"":
                end = self.long_string(position) or self.quoted(position)
                position = end + 1 if text.startswith(character, end) else position + 1
            else:
                position += 2 if character == "\\" and text[position + 1] != "\n" else 1
        return position + 1

    def long_string(self, position: int) -> int:
        """Where the last of the closing quotes is."""
        text, quotes, has_end = self.text, self.text[position] * 3, False
        if not text.startswith(quotes, position):
            return 0
        position += 3
        while position < len(text) and not text.startswith(quotes, position):
            name = self.pragma_name(position) if text[position - 1] == "\n" else ""
            if name == START and has_end:
                return 0
            has_end |= name == END
            position += 2 if text[position] == "\\" else 1
        return position + 2 if position < len(text) else 0

    def quoted(self, position: int) -> int:
        """Where the closing quote is, or the end of the line that lacks it."""
        text, stops = self.text, self.text[position] + "\n"
        position += 1
        while position < len(text) and text[position] not in stops:
            position += 2 if text[position] == "\\" else 1
        return position

    # C++

    def cpp_token(self, position: int) -> int:
        text, character = self.text, self.text[position]
        if text.startswith("//", position):
            return self.line_comment(position)
        if text.startswith("/*", position):
            close = text.find("*/", position + 2)
            return len(text) if close < 0 else close + 2
        if character in "'\"":
            end = self.quoted(position)
            return end + text.startswith(character, end)
        if character == "\n":
            return self.skip(position, "\n")
        if end := self.splice(position):
            end = self.skip(end, " \t")
            return end + text.startswith("#", end)
        end = self.raw_string(position) or self.code(position)
        return end if end > position else max(self.word(position), position + 1)

    def raw_string(self, position: int) -> int:
        text = self.text
        if not text.startswith(_RAW_OPENINGS, position):
            return 0
        end = start = text.index('"', position) + 1
        while not text[end].isspace() and text[end] not in "()\\":
            end += 1
        if text[end] != "(" or end - start > _LONGEST_DELIMITER:
            return 0
        closing = f'){text[start:end]}"'
        close = text.find(closing, end + 1)
        return len(text) if close < 0 else close + len(closing)

    def code(self, position: int) -> int:
        """The end of some words, numbers and punctuation, of which there may be none."""
        text = self.text
        for _ in range(_MOST_CODE_PIECES):
            if text[position] in "\"'/\\\n" or text.startswith(_RAW_OPENINGS, position):
                break
            if text[position].isdecimal():
                position = self.number(position)
            elif text.startswith(_HAS_INCLUDE, position):
                break
            elif (end := self.word(position)) > position:
                position = end
            else:
                while text[position] not in "\"'/\\\n" and self.word(position) == position:
                    position += 1
        return position

    def number(self, position: int) -> int:
        while True:
            start = position + (self.text[position] == "'")
            end = start + 1 if self.text[start] == "." else self.word(start)
            if end == start:
                return position
            position = end
