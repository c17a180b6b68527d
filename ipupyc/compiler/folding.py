"""Computes constant expressions at compile time.

An expression is folded only if every machine gives the same result, cheaply, and that result is
small. All else, errors included, is left to run on the tile.
"""

from __future__ import annotations

from ipupyc.bytecode.format import MAX_TUPLE_DEPTH, SetMembers
from ipupyc.compiler.syntax import ast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

NOT_CONSTANT = object()

_MAX_INT_BITS = 256
_MAX_REPEATED_LENGTH = 32
_MAX_JOINED_LENGTH = 4096

_UNARY: dict[type, Callable[[Any], object]] = {
    ast.USub: lambda a: -a,
    ast.UAdd: lambda a: +a,
    ast.Invert: lambda a: ~(a + 0),  # later hosts warn about inverting a bool
    ast.Not: lambda a: not a,
}
_BINARY: dict[type, Callable[[Any, Any], object]] = {
    ast.Add: lambda a, b: a + b,
    ast.Sub: lambda a, b: a - b,
    ast.Mult: lambda a, b: a * b,
    ast.Div: lambda a, b: a / b,
    ast.FloorDiv: lambda a, b: a // b,
    ast.Mod: lambda a, b: a % b,
    ast.Pow: lambda a, b: a**b,
    ast.LShift: lambda a, b: a << b,
    ast.RShift: lambda a, b: a >> b,
    ast.BitAnd: lambda a, b: a & b,
    ast.BitOr: lambda a, b: a | b,
    ast.BitXor: lambda a, b: a ^ b,
    ast.MatMult: lambda a, b: a @ b,
}


class Folder:
    """Remembers its answers, so that asking about every node of a tree takes linear time."""

    def __init__(self) -> None:
        self._known: dict[ast.expr, object] = {}

    def value_of(self, node: ast.expr) -> object:
        """The expression's value, or NOT_CONSTANT."""
        if isinstance(node, ast.Constant):
            return node.value
        if isinstance(node, ast.Name):
            return True if node.id == "__debug__" else NOT_CONSTANT
        if not isinstance(node, (ast.UnaryOp, ast.BinOp, ast.Tuple)):
            return NOT_CONSTANT
        if node not in self._known:
            self._known[node] = self._fold(node)
        return self._known[node]

    def tuple_of(self, nodes: list[ast.expr]) -> object:
        """A tuple of the expressions' values, or NOT_CONSTANT."""
        items = []
        for node in nodes:
            item = self.value_of(node)
            if item is NOT_CONSTANT or _tuple_depth(item) == MAX_TUPLE_DEPTH:
                return NOT_CONSTANT
            items.append(item)
        return tuple(items)

    def frozenset_of(self, nodes: list[ast.expr]) -> object:
        """A frozenset constant of the expressions' values, or NOT_CONSTANT."""
        items = self.tuple_of(nodes)
        return SetMembers(items) if isinstance(items, tuple) else NOT_CONSTANT

    def frozen(self, node: ast.expr) -> ast.expr:
        """What can stand for a display that is only searched or iterated. It may be constant."""
        if isinstance(node, ast.List):
            return ast.copy_location(ast.Tuple(node.elts, node.ctx), node)
        members: Any = self.frozenset_of(node.elts) if isinstance(node, ast.Set) else NOT_CONSTANT
        return node if members is NOT_CONSTANT else ast.copy_location(ast.Constant(members), node)

    def _fold(self, node: ast.UnaryOp | ast.BinOp | ast.Tuple) -> object:
        if isinstance(node, ast.Tuple):
            return self.tuple_of(node.elts)
        try:
            if isinstance(node, ast.UnaryOp):
                operand = self.value_of(node.operand)
                return operand if operand is NOT_CONSTANT else _UNARY[type(node.op)](operand)
            left, right = self.value_of(node.left), self.value_of(node.right)
            if not _is_foldable(type(node.op), left, right):
                return NOT_CONSTANT
            result = _BINARY[type(node.op)](left, right)
        except (ArithmeticError, TypeError, ValueError):
            return NOT_CONSTANT
        # The sign of a NaN depends on the machine that made it.
        return result if result == result else NOT_CONSTANT


def _tuple_depth(value: object) -> int:
    if not isinstance(value, tuple):
        return 0
    return 1 + max([_tuple_depth(item) for item in value], default=0)


def _is_foldable(operator: type, left: object, right: object) -> bool:
    if isinstance(left, int) and isinstance(right, int):
        bits = left.bit_length() + right.bit_length()
        if operator is ast.Pow:
            return 0 <= right <= _MAX_INT_BITS and left.bit_length() * right <= _MAX_INT_BITS
        if operator is ast.LShift:
            bits = left.bit_length() + right
        return bits <= _MAX_INT_BITS
    if isinstance(left, (int, float)) and isinstance(right, (int, float)):
        return operator is not ast.Pow  # C libraries round it differently
    if isinstance(left, (int, float)) and isinstance(right, complex):
        return operator in (ast.Add, ast.Sub)
    if isinstance(left, (str, bytes)):
        if operator is ast.Mult and isinstance(right, int):
            return len(left) * right <= _MAX_REPEATED_LENGTH
        if operator is ast.Add and isinstance(right, (str, bytes)):
            return len(left) + len(right) <= _MAX_JOINED_LENGTH
    return False
