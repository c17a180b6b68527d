"""Units and their codes, as loaded. They are shared, unless a tile compiled them."""

from __future__ import annotations

from ipupyc.bytecode import format
from ipupyc.lower.subset import Ptr, Struct, Tail, i32, local, u8, u64

from ..image.natives import getter, method
from ..image.types import builtin_type
from ..native.entries import Entry
from ..values import Object, Value
from .bytes import Bytes
from .str import Str, text
from .tuple import Tuple


class Reader(Struct):
    """Reads the numbers that docs/bytecode.md describes."""

    position: Ptr[u8]
    end: Ptr[u8]

    def number(self) -> int:
        number = shift = 0
        while True:
            byte = self.position[0]
            self.position += 1
            number |= (byte & 0x7F) << shift
            shift += 7
            if byte < 0x80:
                return number

    def signed(self) -> int:
        number = self.number()
        return number >> 1 ^ -(number & 1)

    def open(self, blob: Ptr[u8]) -> Reader:
        """Start on the content of a blob."""
        self.position = blob
        size = self.number()
        self.end = self.position + size
        return self

    def skip(self, size: int) -> Ptr[u8]:
        self.position += size
        return self.position - size  # type: ignore[no-any-return]


class Unit(Object):
    path: Str
    bound_names: Tuple
    # For its functions to travel: a shared unit's name, or the bytes of one that a tile compiled.
    name: u64
    stored: Bytes | None
    code_count: int
    codes: Tail[Code]


@builtin_type("code")
class Code(Object):
    unit: Unit
    name: Str
    qualifier: Str
    docstring: Str | None
    parameters: Tuple
    site_names: Ptr[Str]
    instructions: Ptr[u8]
    original: Ptr[u8]  # The instructions as they were before any native code was attached.
    entries: Entry | None  # To that native code.
    catch_ranges: Ptr[u8]  # These three are blobs, left as they are in the unit.
    handling_ranges: Ptr[u8]
    lines: Ptr[u8]
    index: i32
    first_line: i32
    positional_count: i32
    positional_only_count: i32
    named_count: i32  # The positional and the keyword-only parameters.
    free_count: i32
    variable_count: i32  # The registers from here on are temporaries.
    register_count: i32
    site_count: i32
    flavour: u8  # One of the format's kinds of code.
    returns_only_none: bool
    has_star_args: bool
    has_star_keywords: bool
    postpones_annotations: bool  # Set only on the top level.
    constants: Tail[Value]

    @property
    def qualified_name(self) -> Str:
        return text(f"{self.qualifier}{self.name}") if self.qualifier.length else self.name

    def find_catch(self, offset: int) -> tuple[int, int]:
        """Where an exception at this offset is handled (or -1), and the register that takes it."""
        table = local(Reader).open(self.catch_ranges)
        while table.position < table.end:
            start, end, target, register = (
                table.number(),
                table.number(),
                table.number(),
                table.number(),
            )
            if start <= offset < end:
                return target, register
        return -1, -1

    def find_handling(self, offset: int) -> int:
        """The register that holds the exception being handled at this offset, or -1."""
        table = local(Reader).open(self.handling_ranges)
        while table.position < table.end:
            start, end, register = table.number(), table.number(), table.number()
            if start <= offset < end:
                return register
        return -1

    def line_at(self, offset: int) -> int:
        table, line, reached = local(Reader).open(self.lines), self.first_line, 0
        while table.position < table.end:
            entry = table.number()
            reached += entry >> 2
            if reached > offset:
                break
            line += table.signed() if entry & 3 == format.LINE_STEP_FOLLOWS else (entry & 3) + 1
        return line


@method(Code, "__repr__")
def code_repr(self: Code, /) -> str:
    return f'<code object {self.name}, file "{self.unit.path}", line {self.first_line}>'


@getter(Code)
def co_name(self: Code, /) -> Str:
    return self.name


@getter(Code)
def co_qualname(self: Code, /) -> Str:
    return self.qualified_name


@getter(Code)
def co_filename(self: Code, /) -> Str:
    return self.unit.path


@getter(Code)
def co_firstlineno(self: Code, /) -> int:
    return self.first_line


@getter(Code)
def co_argcount(self: Code, /) -> int:
    return self.positional_count


@getter(Code)
def co_posonlyargcount(self: Code, /) -> int:
    return self.positional_only_count


@getter(Code)
def co_kwonlyargcount(self: Code, /) -> int:
    return self.named_count - self.positional_count


@getter(Code)
def co_flags(self: Code, /) -> int:
    """Those of CPython's flags that say how a function is called, and what that gives."""
    flags = self.has_star_args << 2 | self.has_star_keywords << 3
    for flavour, bit in (format.GENERATOR, 5), (format.COROUTINE, 7), (format.ASYNC_GENERATOR, 9):
        flags |= (self.flavour == flavour) << bit
    return flags if self.index == 0 or self.flavour == format.CLASS_BODY else flags | 3
