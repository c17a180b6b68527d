"""Turns the regions that a scanner found into compiled blocks."""

from __future__ import annotations

from ipupyc.compiler import compile_block
from ipupyc.diagnostics import CompileError, Note, did_you_mean
from ipupyc.extract.margin import dedent
from ipupyc.extract.pragma import STDOUT, Binding, Pragma
from ipupyc.extract.source import END, START, Region, Source


class Kernel:
    """The Python half of a block, which knows nothing of C++.

    `lines` are as the author wrote them, and `names` are the bound ones without `stdout`. The
    `id` depends on these and the place, but not on the bytecode, so it holds across releases.
    """

    def __init__(self, source: Source, body: range, names: list[str]) -> None:
        self.path = source.path
        self.first_line = body.start
        self.names = names
        self.lines = source.lines[body.start - 1 : body.stop - 1]
        for number in body:
            _require_utf8(source, number)
        code = "".join([line + "\n" for line in dedent(source, body)])
        self.unit = compile_block(code, self.path, self.first_line, names, self.lines)
        self.id = content_id([self.path, str(self.first_line), " ".join(names)] + self.lines)


class Block:
    """A sound block."""

    def __init__(self, region: Region, bindings: list[Binding], kernel: Kernel) -> None:
        self.region = region
        self.bindings = bindings
        self.kernel = kernel


class Fault:
    """A faulty region that matters only if the C++ compiler reaches it."""

    def __init__(self, region: Region, error: CompileError) -> None:
        self.region = region
        self.error = error
        self.line = region.opening.start
        if error.at is not None and self.line <= error.at.line < region.closing.stop:
            self.line = error.at.line


def read_regions(source: Source, regions: list[Region], certain: bool) -> list[Block | Fault]:
    """One result for each region.

    If the file is `certain` to be compiled, a fault outside every conditional is raised at once.
    """
    results: list[Block | Fault] = []
    for index, region in enumerate(regions):
        try:
            if not region.closing:
                raise _lone_pragma(source, region, regions[index + 1 : index + 2])
            results.append(_read_block(source, region))
        except CompileError as error:
            if certain and not region.conditional:
                raise
            results.append(Fault(region, error))
    return results


def content_id(parts: list[str]) -> str:
    """A 64-bit FNV-1a hash, spelled so that it is both a C++ literal and the end of a name."""
    value = 0xCBF29CE484222325
    for byte in "\n".join(parts).encode():
        value = ((value ^ byte) * 0x100000001B3) & 0xFFFFFFFFFFFFFFFF
    return f"0x{value:016x}"


def _read_block(source: Source, region: Region) -> Block:
    bindings = Pragma(source, region.opening).bindings()
    names = [binding.python_name for binding in bindings if binding.python_name != STDOUT]
    kernel = Kernel(source, region.body, names)
    Pragma(source, region.closing).expect_end()
    return Block(region, bindings, kernel)


def _lone_pragma(source: Source, region: Region, following: list[Region]) -> CompileError:
    pragma = Pragma(source, region.opening)
    if pragma.name == END:
        return CompileError(f"{END} with no block open", pragma.name_at)
    if pragma.name != START:
        return _unknown_pragma(pragma)
    for other in following:
        inner = Pragma(source, other.opening)
        if inner.name == START:
            note = Note(f"the block that starts here has had no {END}", pragma.name_at)
            return CompileError(f"{START} inside an open block", inner.name_at, [note])
        if inner.name != END:
            return _unknown_pragma(inner)
    hint = f"close it with '#pragma {END}'"
    return CompileError("this block is never ended", pragma.name_at, hint=hint)


def _unknown_pragma(pragma: Pragma) -> CompileError:
    hint = did_you_mean(pragma.name, [START, END])
    return CompileError(f"unknown pragma '{pragma.name}'", pragma.name_at, hint=hint)


def _require_utf8(source: Source, line: int) -> None:
    try:
        source.lines[line - 1].encode()
    except UnicodeEncodeError as error:
        at = source.span(line, error.start, 1)
        raise CompileError("a block must be in UTF-8", at, hint="save the file as UTF-8") from None
