"""Turns the reports of g++ and Clang into diagnostics that point at the author's text.

An error inside a library's templates is moved to the author's line that led there, and one in a
block's generated statement to the binding or the fault that it is about.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ipupyc.diagnostics import CompileError, Note, Span
from ipupyc.extract.blocks import Block, Fault
from ipupyc.extract.source import Source
from ipupyc.extract.writer import binding_at
from ipupyc.toolchain.cxx import LinkError, UndefinedSymbol, failure
from ipupyc.toolchain.description import NEVER_RETURNS
from ipupyc.toolchain.files import read_file
from ipupyc.toolchain.translation import MIRROR, File, Translation

_SHOWN_ERRORS = 3
_SHOWN_NOTES = 2
_SHOWN_CHARACTERS = 300

_LINE = re.compile(
    r"(?P<path>\S.*?):(?P<line>\d+):(?:(?P<column>\d+):)? +"
    r"(?:(?:fatal )?(?P<severity>error|warning|note): |(?=(?:recursively )?required ))(?P<text>.*)"
)
_OUR_ASSERTION = re.compile(
    r'static.assert.*?(?:failed: |" ?|\': )((?:a binding|wrong|stdout) [^"]*)'
)
_MISSING_HEADER = re.compile(r"fatal error: (?:'(.*)' file not found|(.*): No such file)")
_UNDEFINED = re.compile(
    r"undefined (?:reference to [`']|(?:hidden )?symbol: )(.*?)'?$", re.MULTILINE
)
_NO_RETURN = re.compile(
    r"no return statement in function|non-void \w+ does not return a value( \[|$)"
)


@dataclass
class _Message:
    """A line of a report. `related` has the notes and the chain of instantiations."""

    path: str
    line: int
    byte_column: int
    severity: str | None
    text: str
    related: list[_Message] = field(default_factory=list)


class CompileErrors(CompileError):
    """Several mistakes, of which the first gives this error its message and place."""

    def __init__(self, errors: list[CompileError]) -> None:
        super().__init__(errors[0].message, errors[0].at, errors[0].notes, errors[0].hint)
        self.args = (errors,)
        self.errors = errors

    def __str__(self) -> str:
        return "\n".join(map(str, self.errors))


def missing_header(report: str) -> str | None:
    found = _MISSING_HEADER.search(report)
    return None if found is None else found[1] or found[2]


def link_error(error: LinkError, translations: list[Translation]) -> CompileError:
    """The linker gives no line, so point at the first mention of the name."""
    files = [file for translation in translations for file in translation.files]
    for symbol, _, at in mentions_of_undefined(error, files):
        hint = "if another source defines it, build the two together"
        return UndefinedSymbol(f"'{symbol}' is used but never defined", at, hint=hint)
    return error


def mentions_of_undefined(error: LinkError, files: list[File]) -> Iterator[tuple[str, File, Span]]:
    """Each symbol that the linker lacked, with its first mention in each file."""
    for symbol in dict.fromkeys(_UNDEFINED.findall(error.report)):
        for word in re.findall(r"\w+", re.split(r"[(<\[]", symbol)[0])[-1:]:
            for file in files:
                for number, text in enumerate(file.source.lines, 1):
                    if mention := re.search(rf"\b{word}\b", text.partition("//")[0]):
                        yield symbol, file, file.source.span(number, mention.start(), len(word))
                        break


class Reporter:
    """Explains what the compiler says about one translation."""

    def __init__(self, translation: Translation, system_headers: set[str]) -> None:
        self._files = {file.source.path: file for file in translation.files}
        self._system_headers = system_headers

    def check(self, report: str, succeeded: bool) -> list[str]:
        """Raise the report's first errors if it has any; else give its warnings."""
        errors: dict[tuple[str, int], CompileError] = {}
        warnings = []
        for message in _parse(report):
            if message.severity == "error":
                error = self._explain(message)
                # A second error on a line is nearly always an echo of the first.
                errors.setdefault((error.at.path, error.at.line) if error.at else ("", 0), error)
                if len(errors) == _SHOWN_ERRORS:
                    break
            elif (warning := self._explain(message)).at is not None:
                text = NEVER_RETURNS if _NO_RETURN.match(message.text) else warning.message
                warnings.append(warning.at.render("warning", text, warning.hint))
        if errors:
            raise CompileErrors(
                [error for error in errors.values() if error.at] or [*errors.values()]
            )
        if not succeeded:
            raise failure("the C++ compiler failed", report)
        return warnings

    def word_span(self, path: str, line: int, word: str) -> Span:
        """The word in that line, or the whole line if a macro hides it."""
        source = self._source(path, line)
        if source is None:
            return Span(path, line, 0, 1, "")
        found = re.search(rf"(?<!\w){re.escape(word)}(?!\w)", source.lines[line - 1])
        return source.span(line, found.start(), len(word)) if found else source.line_span(line)

    def _explain(self, message: _Message) -> CompileError:
        text, hint = _tidy(message.text)
        places = [place for place in [message, *message.related] if self._is_authors(place.path)]
        if not places:
            return CompileError(f"{message.path}:{message.line}: error: {text}", hint=hint)
        place, *others = places
        part = self._part_at(place)
        if isinstance(part, Fault):
            return part.error
        if isinstance(part, Block):
            return self._explain_block(part, place, text, hint)
        notes = [
            Note(_tidy(other.text)[0], self._span(other))
            for other in others
            if (other.path, other.line) != (place.path, place.line) and not self._part_at(other)
        ]
        return CompileError(text, self._span(place), notes[:_SHOWN_NOTES], hint)

    def _explain_block(
        self, block: Block, place: _Message, text: str, hint: str | None
    ) -> CompileError:
        source = self._files[place.path].source
        binding = binding_at(source, block, place.line, place.byte_column)
        if binding is None or "ipupyc_block_" in text:
            text = re.sub(r"'ipupyc_block_\w+'", "this block", text)
            text = "a block cannot stand here" if "ipupyc" in text else text
            hint = "a block is one C++ statement, and must stand in a function"
            return CompileError(text, source.line_span(block.region.opening.start), hint=hint)
        if text.startswith("wrong <type>"):
            actual = text.rpartition(" holds ")[2]
            text = f"'{binding.cpp_name}' holds {actual}, not {binding.element_type}"
            return CompileError(text, binding.type_at, hint="the type can be left out")
        about_type = binding.element_type is not None and f"'{binding.element_type}'" in text
        at = binding.type_at if about_type else binding.at
        return CompileError(f"cannot bind '{binding.cpp_name}': {text}", at, hint=hint)

    def _is_authors(self, path: str) -> bool:
        """The probe and the command line go by names in angle brackets."""
        is_generated = path.startswith(("<", f"{MIRROR}/"))
        return path in self._files or not (is_generated or path in self._system_headers)

    def _part_at(self, place: _Message) -> Block | Fault | None:
        for part in self._files[place.path].parts if place.path in self._files else ():
            if part.region.opening.start <= place.line < part.region.closing.stop:
                return part
        return None

    def _source(self, path: str, line: int) -> Source | None:
        """A `#line` can name a file that is no part of the build, or is no longer there."""
        try:
            known = self._files.get(path)
            source = known.source if known else Source(path, read_file(path) or b"")
        except CompileError:
            return None
        return source if 0 < line <= len(source.lines) else None

    def _span(self, place: _Message) -> Span:
        source = self._source(place.path, place.line)
        if source is None:
            return Span(place.path, place.line, 0, 1, "")
        text = source.lines[place.line - 1]
        before = text.encode("utf-8", "surrogateescape")[: place.byte_column]
        column = len(before.decode("utf-8", "surrogateescape"))
        word = re.match(r"\w+", text[column:])
        return source.span(place.line, column, word.end() if word else 1)


def _parse(report: str) -> list[_Message]:
    """The errors and warnings. g++ lists instantiations before each, and Clang as notes after."""
    messages: list[_Message] = []
    instantiations: list[_Message] = []
    for line in report.split("\n"):
        found = _LINE.fullmatch(line)
        if found is None:
            if re.search(r": (In|At) ", line):
                instantiations = []
            continue
        column = max(int(found["column"] or 1) - 1, 0)
        line_number = int(found["line"])
        message = _Message(found["path"], line_number, column, found["severity"], found["text"])
        if message.severity is None:
            instantiations.append(message)
        elif message.severity != "note":
            message.related = list(instantiations)
            messages.append(message)
        elif messages:
            messages[-1].related.append(message)
    return messages


def _tidy(text: str) -> tuple[str, str | None]:
    """The cause, without template arguments that say nothing, and any suggestion."""
    if ours := _OUR_ASSERTION.match(text):
        return ours[1], None
    text = re.sub(r" \[(with .*|-[Wf][^\]]*)\]$", "", text).replace("poplar::detail::", "")
    text, _, suggestion = text.partition("; did you mean ")
    if "ipupyc::" in suggestion:  # Our headers' insides are never what the author meant.
        suggestion = ""
    if len(text) > _SHOWN_CHARACTERS:
        text = text[:_SHOWN_CHARACTERS] + "..."
    return text, f"did you mean {suggestion}" if suggestion else None
