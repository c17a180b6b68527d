"""Declares opcodes. A handler's signature is its instruction's format.

What a handler returns says where execution goes on: None, with the next instruction; a bool, at its
label if true; a Frame, where that frame stands.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Annotated, Any, TypeVar, get_args

from ipupyc.bytecode.instructions import NUMBERS
from ipupyc.lower.subset import i8, i16, i32, inline, u8

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class OperandKind:
    name: str
    narrow: Any = u8

    def stored(self, is_wide: bool) -> Any:
        return i32 if is_wide else self.narrow

    def size(self, is_wide: bool) -> int:
        return 4 if is_wide else 2 if self.narrow is i16 else 1


Register = Annotated[int, OperandKind("Register")]  # Read.
Target = Annotated[int, OperandKind("Target")]  # Written.
Update = Annotated[int, OperandKind("Update")]  # Read and written.
Run = Annotated[int, OperandKind("Run")]  # The first of several that are read; a Count follows.
Targets = Annotated[int, OperandKind("Targets")]  # The same, written.
Constant = Annotated[int, OperandKind("Constant")]
Site = Annotated[int, OperandKind("Site")]
Child = Annotated[int, OperandKind("Child")]
Count = Annotated[int, OperandKind("Count")]
Small = Annotated[int, OperandKind("Small", i8)]
Label = Annotated[int, OperandKind("Label", i16)]  # From the end of the instruction.


@dataclass(frozen=True, eq=False)
class Opcode:
    name: str
    handler: Callable[..., Any]
    falls_through: bool
    doc: str
    releases: bool  # Programs let go of large things this way.

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.handler, eval_str=True)

    @cached_property
    def operands(self) -> dict[str, OperandKind]:
        _, *parameters = self.signature.parameters.values()
        return {p.name: get_args(p.annotation)[1] for p in parameters}

    def layout(self, is_wide: bool) -> tuple[list[tuple[Any, int]], int]:
        """Each operand's type and offset, and the size of the whole instruction."""
        places, offset = [], 1 + is_wide
        for kind in self.operands.values():
            places.append((kind.stored(is_wide), offset))
            offset += kind.size(is_wide)
        return places, offset


_declared: dict[str, Opcode] = {}


def declare(
    name: str = "", doc: str = "", falls_through: bool = True, releases: bool = False
) -> Callable[[F], F]:
    """Declare a handler under another name, as a factory of handlers must."""

    def register(handler: F) -> F:
        chosen = name or handler.__name__
        _declared[chosen] = Opcode(
            chosen, handler, falls_through, doc or handler.__doc__ or "", releases
        )
        return inline(handler)

    return register


def opcode(handler: F) -> F:
    return declare()(handler)


def releasing_opcode(handler: F) -> F:
    return declare(releases=True)(handler)


def final_opcode(handler: F) -> F:
    """An instruction that never goes on to the one after it."""
    return declare(falls_through=False)(handler)


@cache
def all_opcodes() -> list[Opcode]:
    """By number: those in the table stay put, and new ones follow. All modules must be loaded."""
    return sorted(_declared.values(), key=lambda each: (NUMBERS.get(each.name, 256), each.name))


def number_of(name: str) -> int:
    return all_opcodes().index(_declared[name])
