"""Typed SSA: the form in which native code is made, optimised and then written as LLVM IR.

A node is a machine operation or a primitive. One that can fail has an *exit*, which says how the
interpreter is to carry on. Its result exists only where it has succeeded, so whatever relies on a
check uses the check's result, and no pass can put the two out of order.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from .graphs import Shape

I1, I64, FLOAT, DOUBLE, VOID = "i1", "i64", "float", "double", "void"  # A pointer is an i64 too.
EVERYTHING = "everything"  # The kind of memory that the interpreter writes.


class Mobility(Enum):
    """Whether a node whose operands and memory do not change in a loop may be done before it."""

    PINNED = 0
    SAFE = 1  # If it cannot fail, or the loop would come to it in every lap.
    EAGER = 2  # Always: it is expected to succeed, wherever it is tried.


@dataclass(eq=False)
class Exit:
    recipe: list[int]
    words: list[Node]


@dataclass(eq=False)
class Node:
    """`operation` is one of LLVM's, or: constant, parameter, phi, link, primitive or call."""

    operation: str
    type: str
    operands: list[Node] = field(default_factory=list)
    detail: Any = None  # The constant, the parameter's name, the link, primitive or function.
    exit: Exit | None = None
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    is_unique: bool = False
    is_optional: bool = False  # It only makes an object, so it goes if nothing uses that.
    attribute: str = ""  # The name that it looks up, whichever site its first two operands choose.
    mobility: Mobility = Mobility.SAFE
    block: Block | None = None  # None for what is the same everywhere.
    replacement: Node | None = None

    @property
    def constant(self) -> Any:
        return self.detail if self.operation == "constant" else None

    @property
    def name(self) -> str:
        """A primitive's name, or else the operation."""
        return str(self.detail.name) if self.operation == "primitive" else self.operation

    def resolved(self) -> Node:
        node = self
        while node.replacement is not None:
            node = node.replacement
        return node


@dataclass(eq=False)
class Jump:
    target: Block
    arguments: list[Node]


@dataclass(eq=False)
class Branch:
    """Its targets have no phis, and no other way in."""

    condition: Node
    if_true: Block
    if_false: Block


@dataclass(eq=False)
class Return:
    value: Node


@dataclass(eq=False)
class Block:
    phis: list[Node] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    end: Jump | Branch | Return | Exit | None = None
    # For a loop's header:
    entry_exit: Exit | None = None  # How to leave from just before the loop.
    origin: object = None  # Which of the program's loops it is.
    is_chunked: bool = False  # It runs a bounded number of laps, with few checks or none.
    is_jammed: bool = False  # Each lap works on several sums, which can share a vector.
    unrolling: int | None = 1  # How many laps to write out at a time. None leaves that to LLVM.

    def successors(self) -> list[Block]:
        if isinstance(self.end, Branch):
            return [self.end.if_false, self.end.if_true]
        return [self.end.target] if isinstance(self.end, Jump) else []

    def add(self, node: Node) -> Node:
        node.block = self
        self.nodes.append(node)
        return node

    def add_phi(self, type: str) -> Node:
        self.phis.append(Node("phi", type, block=self))
        return self.phis[-1]


@dataclass(eq=False)
class Function:
    """An entry, which is given a frame, or else a function that runs without one."""

    title: str
    has_frame: bool
    parameters: list[Node] = field(default_factory=list)
    result_type: str = VOID
    entry: Block = field(default_factory=Block)

    def shape(self) -> Shape[Block]:
        return Shape(self.entry, Block.successors)

    def nodes(self) -> Iterator[Node]:
        for block in self.shape().order:
            yield from block.nodes


_constants: dict[tuple[str, str], Node] = {}


def constant(value: object, type: str = I64) -> Node:
    """An i64 may be given unsigned."""
    if type == I64 and isinstance(value, int) and value >= 2**63:
        value -= 2**64
    return _constants.setdefault((repr(value), type), Node("constant", type, detail=value))


TRUE, FALSE = constant(True, I1), constant(False, I1)
