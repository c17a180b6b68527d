"""Reads ipupyc's pragmas, and the list of bindings above all.

list     =  [ "[" { binding "," } [ binding ] "]" ]
binding  =  [ python_name "=" ] cpp_name [ "<" type ">" ]
cpp_name =  [ "::" ] name { ( "::" | "." | "->" ) name }
"""

from __future__ import annotations

from keyword import iskeyword

from ipupyc.compiler.syntax import normal_name
from ipupyc.diagnostics import CompileError, Note, Span
from ipupyc.extract.source import Source

STDOUT = "stdout"
MAX_BINDINGS = 1024  # Beyond this, g++ takes much longer for each.


class Binding:
    """One item of the list. `at` covers its C++ name, and `type_at` its type if it has one."""

    def __init__(self, python_name: str, cpp_name: str, at: Span) -> None:
        self.python_name = python_name
        self.cpp_name = cpp_name
        self.at = at
        self.element_type: str | None = None
        self.type_at = at


class Word:
    """A name or a mark of a pragma. The last of every pragma is empty, and stands for its end."""

    def __init__(self, text: str, at: Span) -> None:
        self.text = text
        self.at = at


class Pragma:
    """The words of `#pragma NAME ...`, to be taken one by one from after its name."""

    def __init__(self, source: Source, lines: range) -> None:
        self._words = _split(source, lines)
        self._position = 3
        self.name = self._words[2].text
        self.name_at = self._words[2].at

    def expect_end(self) -> None:
        if self._next.text:
            raise CompileError(f"unexpected '{self._next.text}' after the pragma", self._next.at)

    def bindings(self) -> list[Binding]:
        found: list[Binding] = []
        if not self._next.text:
            return found
        self._expect("[", "'[' to open the list of bindings")
        seen: dict[str, Span] = {}
        while not self._accept("]"):
            at = self._next.at
            if len(found) == MAX_BINDINGS:
                raise CompileError(f"a block may have at most {MAX_BINDINGS} bindings", at)
            binding = self._binding()
            name = binding.python_name
            if name in seen:
                first = Note("it is first bound here", seen[name])
                raise CompileError(f"the Python name '{name}' is bound twice", at, [first])
            seen[name] = at
            found.append(binding)
            if self._next.text != "]":
                self._expect(",", "',' or ']' after a binding")
        self.expect_end()
        return found

    def _binding(self) -> Binding:
        first = self._next
        self._name("the name of a binding, or ']'")
        if self._accept("="):
            binding = self._cpp_name(_python_name(first))
        elif self._next.text in ("::", ".", "->"):
            hint = f"write it as name={first.text}{self._next.text}..."
            raise CompileError("this binding needs a Python name", first.at, hint=hint)
        else:
            binding = Binding(_python_name(first), first.text, first.at)
        if self._accept("<"):
            start = self._position
            binding.element_type = self._type()
            binding.type_at = self._span_from(start)
            self._expect(">", "'>' to close the element type")
        return binding

    def _cpp_name(self, python_name: str) -> Binding:
        start = self._position
        text = self._accept("::") + self._name("a C++ name after '='")
        while mark := self._accept("::") or self._accept(".") or self._accept("->"):
            text += mark + self._name(f"a name after '{mark}'")
        return Binding(python_name, text, self._span_from(start))

    def _type(self) -> str:
        text = self._name("an element type, such as float")
        while self._next.text == "::" or self._next.text.isidentifier():
            text += (self._accept("::") or " ") + self._name("a name after '::'")
        return text

    @property
    def _next(self) -> Word:
        return self._words[self._position]

    def _accept(self, text: str) -> str:
        """Take the next word and return it if it is this one; else return ''."""
        if self._next.text != text:
            return ""
        self._position += 1
        return text

    def _expect(self, text: str, expected: str) -> None:
        if not self._accept(text):
            raise self._unexpected(expected)

    def _name(self, expected: str) -> str:
        if not self._next.text.isidentifier():
            raise self._unexpected(expected)
        return self._accept(self._next.text)

    def _unexpected(self, expected: str) -> CompileError:
        word = self._next
        if word.text:
            return CompileError(f"expected {expected}, not {word.text!r}", word.at)
        hint = "to go on to another line, end this one with a backslash"
        return CompileError(f"expected {expected}, but the pragma ends", word.at, hint=hint)

    def _span_from(self, start: int) -> Span:
        first, last = self._words[start].at, self._words[self._position - 1].at
        if last.line != first.line:
            return first
        length = last.column + last.length - first.column
        return Span(first.path, first.line, first.column, length, first.line_text)


def _python_name(word: Word) -> str:
    name = word.text
    if not name.isascii():
        # Python compares identifiers in this form: the micro sign is the Greek mu.
        name = normal_name(name)
    if iskeyword(name):
        hint = f"give it another name, as in {name}_={name}"
        raise CompileError(f"'{name}' is a keyword in Python", word.at, hint=hint)
    return name


def _split(source: Source, lines: range) -> list[Word]:
    words: list[Word] = []
    in_comment = False
    for line in lines:
        text = source.lines[line - 1].rstrip(" \t").removesuffix("\\")
        column = 0
        while column < len(text):
            end = column + 1
            if in_comment:
                close = text.find("*/", column)
                in_comment = close < 0
                end = len(text) if in_comment else close + 2
            elif text.startswith("/*", column):
                in_comment, end = True, column + 2
            elif text.startswith("//", column):
                return _ended(words, source)
            elif not text[column].isspace():
                end = _word_end(text, column)
                words.append(Word(text[column:end], source.span(line, column, end - column)))
            column = end
    return _ended(words, source)


def _ended(words: list[Word], source: Source) -> list[Word]:
    last = words[-1].at
    return words + [Word("", source.span(last.line, last.column + last.length, 1))]


def _word_end(text: str, start: int) -> int:
    if text.startswith(("::", "->"), start):
        return start + 2
    end = start
    while end < len(text) and ("_" + text[end]).isidentifier():
        end += 1
    return max(end, start + 1)
