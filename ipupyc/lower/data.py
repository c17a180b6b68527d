"""Lays out build-time objects as the program's data. Only what code refers to is laid out."""

from __future__ import annotations

import struct
from collections import deque
from types import FunctionType
from typing import TYPE_CHECKING, Any

from .ir import float_literal, quoted
from .subset import Later, Retyped, Static
from .types import (
    BOOL,
    F32,
    FLOAT,
    I8,
    I64,
    U8,
    U64,
    Function,
    InPlace,
    Integer,
    Pointer,
    Reference,
    SubsetError,
    Type,
    WordType,
    is_nullable,
    pointer_to,
    widens,
)

if TYPE_CHECKING:
    from .program import Program

Piece = tuple[int, int, str]  # Offset, size and typed constant.


class Data:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.types = program.types
        self.waiting: deque[Static] = deque()
        self.waiting_to_the_last: deque[Static] = deque()
        self.names: dict[Static | bytes, str] = {}

    def natural_type(self, value: Any) -> Type:
        """The type that a constant has when nothing asks for another."""
        if isinstance(value, bool):
            return BOOL
        if isinstance(value, int):
            # The choice must not depend on the pointer width.
            return self.types.word if -(2**31) <= value < 2**31 else I64 if value < 2**63 else U64
        if isinstance(value, float | bytes):
            return self.types.resolve(type(value))
        found = value if isinstance(value, Static | Retyped) else self._hooked(value)
        if found is None:
            raise SubsetError(f"{value!r:.60} has no type at run time; annotate where it goes")
        return self.types.resolve(found.annotation)

    def _hooked(self, value: Any) -> Any:
        hook = self.program.hooks.get("constant")
        return hook(value) if hook and value is not None else None

    def literal(self, value: Any, wanted: Type) -> str:
        """A constant of a scalar type, as an LLVM operand."""
        symbol = self._symbol(value, wanted)
        if symbol:
            return f"ptrtoint (ptr {symbol} to i64)" if isinstance(wanted, WordType) else symbol
        if value is None and is_nullable(wanted):
            return "0" if isinstance(wanted, WordType) else "null"
        if isinstance(value, Retyped) and widens(self.natural_type(value), wanted):
            return str(value.value)
        if isinstance(value, bool) and wanted == BOOL:
            return str(value).lower()
        if isinstance(value, int) and isinstance(wanted, Integer):
            low = -(1 << wanted.bits - 1) if wanted.is_signed else 0
            if not low <= value < low + (1 << wanted.bits):
                raise SubsetError(f"{value} does not fit in {wanted}")
            return str(int(value))
        if isinstance(value, int | float) and wanted == FLOAT:
            return float_literal(value)
        if isinstance(value, int | float) and wanted == F32:
            return float_literal(struct.unpack("f", struct.pack("f", value))[0])
        found = self.natural_type(value) if isinstance(value, Static) else f"{value!r:.60}"
        raise SubsetError(f"expected {wanted}, found {found}")

    def _symbol(self, value: Any, wanted: Type) -> str | None:
        """The global that a constant refers to, if it is a reference of the wanted type."""
        if not is_nullable(wanted):
            return None
        if isinstance(value, Retyped) and isinstance(value.value, FunctionType):
            return self._symbol(value.value, self.natural_type(value))
        if isinstance(value, Retyped):
            return self._symbol(value.value, wanted) if isinstance(value.value, Static) else None
        if isinstance(value, FunctionType) and isinstance(wanted, Function):
            return self.program.address_of(value, wanted)
        if isinstance(value, bytes) and wanted == pointer_to(U8):
            if value not in self.names:
                self.names[value] = self.program.module.unique_name("bytes")
                self.program.module.definitions.append(
                    f"{self.names[value]} = private unnamed_addr constant "
                    f"[{len(value) + 1} x i8] c{quoted(value + bytes(1))}"
                )
            return self.names[value]
        if not isinstance(value, Static):
            found = self._hooked(value)
            return None if found is None else self._symbol(found, wanted)
        if not widens(self.natural_type(value), wanted):
            return None
        if value not in self.names:
            self.names[value] = self.program.module.unique_name(f"data.{value.name}")
            is_last = isinstance(value.content, Later) and value.content.is_last
            (self.waiting_to_the_last if is_last else self.waiting).append(value)
        return self.names[value]

    def lay_out(self, static: Static) -> None:
        name, section = self.names[static], ""
        if self.program.machine.is_library and not static.is_mutable:
            section = f', section ".rodata.{name[2:]}'
        kind = "global" if static.is_mutable else "constant"
        if self.program.machine.is_small and isinstance(self.natural_type(static), Pointer):
            kind = "unnamed_addr constant"  # Equal tables may be one.
        self.program.module.definitions.append(
            f"{name} = internal {kind} {initialiser(*self.pieces_of(static))}{section}, align 8"
        )

    def pieces_of(self, static: Static) -> tuple[list[Piece], int]:
        """The parts of a static that are not zero, and its size."""
        own = self.natural_type(static)
        assert isinstance(own, Reference | Pointer)
        pieces: list[Piece] = []
        return pieces, self._fill(pieces, 0, InPlace("", "ptr", own, 0), static.content)

    def _fill(self, pieces: list[Piece], offset: int, stored: Type, value: Any) -> int:
        """Add the pieces of one value, and return where it ends."""
        if isinstance(value, Later):
            value = value.compute(self.types)
        end = offset + self.types.measure(stored)[0]
        if value is None:
            return end
        if not isinstance(stored, InPlace):
            if symbol := self._symbol(value, stored):
                pieces.append((offset, self.types.word_bytes, f"ptr {symbol}"))
            elif stored == BOOL:
                pieces.append((offset, 1, f"i8 {int(value)}"))
            else:
                pieces.append(
                    (offset, end - offset, f"{stored.llvm} {self.literal(value, stored)}")
                )
        elif isinstance(stored.decayed, Reference):
            fields = self.types.layout(stored.decayed.cls).fields
            if unknown := value.keys() - fields.keys():
                raise SubsetError(f"{stored.decayed} has no field '{min(unknown)}'")
            for name, field in fields.items():
                end = max(
                    end, self._fill(pieces, offset + field.offset, field.type, value.get(name))
                )
        elif isinstance(value, bytes) and stored.decayed.element in (U8, I8):
            pieces.append((offset, len(value), f"[{len(value)} x i8] c{quoted(value)}"))
            end = max(end, offset + len(value))
        else:
            for item in value:
                offset = self._fill(pieces, offset, stored.decayed.element, item)
            end = max(end, offset)
        return end


def initialiser(pieces: list[Piece], size: int) -> str:
    """A typed constant of this size, which is zero between the pieces."""
    texts, end = [], 0
    for offset, length, text in [*pieces, (size, 0, "")]:
        if offset > end:
            texts.append(f"[{offset - end} x i8] zeroinitializer")
        texts.append(text)
        end = offset + length
    texts.pop()
    shapes = [t[: t.index("]") + 1] if t[0] == "[" else t.partition(" ")[0] for t in texts]
    return f"<{{{', '.join(shapes)}}}> <{{{', '.join(texts)}}}>"
