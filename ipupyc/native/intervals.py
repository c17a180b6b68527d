"""Bounds on a loop's ints over one chunk of its laps, worked out by code that runs before it.

Each interval also has a *size*, known while compiling, which no value in it exceeds. Where sizes
would allow an overflow, the operands are required to be smaller, so the bounds need no checks.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce
from math import isqrt

from .graphs import Loop, Shape
from .ssa import I1, I64, Block, Jump, Node, constant
from .translating.containers import element_range

SMALL = -(2**48), 2**48 - 1
CHECKED = {"add": "add nsw", "subtract": "sub nsw", "multiply": "mul nsw"}

_LARGEST = 2**62
_UNCHECKED = {unchecked: checked for checked, unchecked in CHECKED.items()}
_FOLDS: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "smin": min,
    "smax": max,
}


@dataclass(frozen=True)
class Interval:
    """Its ends are in order, unless it is linear: they are then its first value and its last."""

    ends: tuple[Node, Node]
    size: int
    is_linear: bool = False
    stride: int | None = None  # By how much it grows in each lap, if that is known.
    is_loose: bool = False  # It allows for any data at all, so the true values are far inside it.

    @property
    def is_constant(self) -> bool:
        first, last = self.ends
        return first.constant is not None and first.constant == last.constant

    @classmethod
    def between(cls, low: int, high: int, is_loose: bool = False) -> Interval:
        return cls((constant(low), constant(high)), max(-low, high), is_loose=is_loose)

    @classmethod
    def fixed(cls, node: Node) -> Interval:
        return cls((node, node), 2**63 if node.constant is None else abs(node.constant), True, 0)


class Intervals:
    """Adds nodes to a block. Its intervals are right only if all its `conditions` are true."""

    def __init__(self, shape: Shape[Block], loop: Loop[Block], block: Block) -> None:
        self._shape = shape
        self._loop = loop
        self.block = block
        self.conditions: list[Node] = []
        self.known: dict[Node, Interval | None] = {}
        self.starts: dict[Node, Node] = {}  # Each of the header's phis, as the chunk begins.
        self.most_laps = 0
        self.has_only_small_ints = False  # Unboxing any other is going to fail.

    def of(self, node: Node) -> Interval | None:
        if node.block not in self._loop.blocks:
            return Interval.fixed(node)
        if node not in self.known:
            self.known[node] = None  # For a phi that leads back to itself.
            self.known[node] = self._work_out(node)
        return self.known[node]

    # Conditions. One that is sure to be false, or is likely to be, is refused.

    def require_within(self, interval: Interval, low: int, high: int) -> bool:
        if low <= -interval.size and interval.size <= high:
            return True
        if not all(
            low <= end.constant <= high for end in interval.ends if end.constant is not None
        ):
            return False
        unknown = [end for end in dict.fromkeys(interval.ends) if end.constant is None]
        if unknown and interval.is_loose:
            return False
        for end in unknown:
            excess = self.calculate("subtract", end, low)
            self.conditions.append(self.add("icmp ule", I1, excess, constant(high - low)))
        return True

    def require_index(self, interval: Interval, length: Node) -> bool:
        if interval.is_loose or any((end.constant or 0) < 0 for end in interval.ends):
            return False
        for end in dict.fromkeys(interval.ends):
            self.conditions.append(self.add("icmp ult", I1, end, length))
        return True

    def _narrowed(self, interval: Interval, size: int) -> Interval | None:
        fits = self.require_within(interval, -size, size)
        return replace(interval, size=min(interval.size, size)) if fits else None

    # Nodes

    def add(self, operation: str, type: str, *operands: Node) -> Node:
        return self.block.add(Node(operation, type, [*operands]))

    def calculate(self, operation: str, left: Node, right: Node | int) -> Node:
        right = right if isinstance(right, Node) else constant(right)
        if None not in (left.constant, right.constant):
            return constant(_FOLDS[operation](left.constant, right.constant) % 2**64)
        return self.add(CHECKED.get(operation, operation).removesuffix(" nsw"), I64, left, right)

    def in_order(self, interval: Interval) -> tuple[Node, Node]:
        first, last = interval.ends
        if not interval.is_linear or interval.stride is not None:
            return (last, first) if (interval.stride or 0) < 0 else (first, last)
        return self.calculate("smin", first, last), self.calculate("smax", first, last)

    # Operations

    def _work_out(self, node: Node) -> Interval | None:
        name, operands = node.name, node.operands
        if name == "phi" and node in self.starts:
            return self._accumulated(node)
        if name in ("phi", "select", "within"):
            chosen = {"select": operands[1:], "within": operands[:1]}.get(name)
            return self._hull([self.of(each) for each in chosen or self._incoming(node)])
        if name.startswith("element_") and (bounds := element_range(name[-1])):
            return Interval.between(*bounds, is_loose=bounds[1] > 255)
        if name == "unbox_int" and self.has_only_small_ints:
            return Interval.between(*SMALL, is_loose=True)
        if name in ("zext", "bytes_item"):
            return Interval.between(0, 1 if name == "zext" else 255)
        if name in ("and", "modulo_by_constant") and (operands[1].constant or -1) > 0:
            return Interval.between(0, operands[1].constant - (name != "and"))
        if name == "modulo" and operands[1].block not in self._loop.blocks:
            self.conditions.append(self.add("icmp sgt", I1, operands[1], constant(0)))
            return Interval((constant(0), self.calculate("subtract", operands[1], 1)), 2**63)
        if node.type != I64 or len(operands) != 2:
            return None
        is_known = name in (*CHECKED, *_UNCHECKED, "smin", "smax", *_SCALINGS)
        left, right = map(self.of, operands) if is_known else (None, None)
        return left and right and self._of_two(node, left, right)

    def _of_two(self, node: Node, left: Interval, right: Interval) -> Interval | None:
        name, by = node.name, node.operands[1].constant
        if name in ("smin", "smax"):
            low, high = map(
                partial(self.calculate, name), self.in_order(left), self.in_order(right)
            )
            return Interval(
                (low, high), max(left.size, right.size), is_loose=left.is_loose or right.is_loose
            )
        if name in _SCALINGS:
            return None if by is None else self._scaled_down(node, left, _SCALINGS[name](by))
        if name in _UNCHECKED:  # It steps through a range, whose numbers are all small.
            stepped = self._combined(_UNCHECKED[name], left, right)
            return replace(stepped, size=min(stepped.size, 2**50))
        return self._checked(name, left, right) if node.operation == "primitive" else None

    def _scaled_down(self, node: Node, interval: Interval, divisor: int) -> Interval:
        low, high = (
            self.block.add(node.detail.node(end, node.operands[1]))
            if end.constant is None
            else constant(end.constant // divisor)
            for end in self.in_order(interval)
        )
        return Interval((low, high), interval.size // divisor + 1, is_loose=interval.is_loose)

    def _checked(self, name: str, left: Interval, right: Interval) -> Interval | None:
        """Of an operation that is required not to overflow."""
        sizes = _factor_sizes(left, right) if name == "multiply" else (_LARGEST // 2,) * 2
        first, second = map(self._narrowed, (left, right), sizes)
        return first and second and self._combined(name, first, second)

    def _combined(self, name: str, left: Interval, right: Interval) -> Interval:
        size = left.size * right.size if name == "multiply" else left.size + right.size
        is_loose, strides = left.is_loose or right.is_loose, (left.stride, right.stride)
        if left.is_linear and right.is_linear and (name != "multiply" or 0 in strides):
            first, last = map(partial(self.calculate, name), left.ends, right.ends)
            return Interval((first, last), size, True, _stride(name, left, right), is_loose)
        (a, b), (c, d) = self.in_order(left), self.in_order(right)
        if name == "multiply":
            pairs = dict.fromkeys([(a, c), (a, d), (b, c), (b, d)])
            products = [self.calculate(name, *pair) for pair in pairs]
            low, high = (reduce(partial(self.calculate, how), products) for how in ("smin", "smax"))
        else:
            low, high = map(
                partial(self.calculate, name), (a, b), (c, d) if name == "add" else (d, c)
            )
        return Interval((low, high), size, is_loose=is_loose)

    def _hull(self, intervals: list[Interval | None]) -> Interval | None:
        whole, *others = intervals
        for other in others:
            if whole is None or other is None:
                return None
            low, high = map(
                self.calculate, ("smin", "smax"), self.in_order(whole), self.in_order(other)
            )
            whole = Interval(
                (low, high), max(whole.size, other.size), is_loose=whole.is_loose or other.is_loose
            )
        return whole

    # Sums

    def _incoming(self, phi: Node) -> list[Node]:
        assert phi.block is not None
        index, sources = phi.block.phis.index(phi), self._shape.predecessors[phi.block]
        ends = [each.end for each in sources if each in self._loop.blocks]
        return [end.arguments[index] for end in ends if isinstance(end, Jump)]

    def _accumulated(self, phi: Node) -> Interval | None:
        """Of a variable to which each lap adds some bounded amount."""
        if phi.type != I64:
            return None
        lap = self._hull([self._growth(node, phi) for node in self._incoming(phi)])
        lap = lap and self._narrowed(lap, _LARGEST // 8 // self.most_laps)
        start = lap and self._narrowed(Interval.fixed(self.starts[phi]), _LARGEST // 8)
        if lap is None or start is None:
            return None
        # It allows for a whole chunk's laps, so it is no guide to the values that are taken.
        size = start.size + lap.size * self.most_laps
        return Interval.between(-size, size, is_loose=True)

    def _growth(self, node: Node, phi: Node, depth: int = 0) -> Interval | None:
        """Of a node's excess over a phi."""
        if node is phi:
            return Interval.between(0, 0)
        if node.block not in self._loop.blocks or node in self.starts or depth > 8:
            return None
        if node.operation == "phi":
            return self._hull([self._growth(each, phi, depth + 1) for each in self._incoming(node)])
        if node.operation != "primitive" or node.name not in ("add", "subtract"):
            return None
        left, right = node.operands
        orders = [(left, right), (right, left)] if node.name == "add" else [(left, right)]
        for carried, amount in orders:
            if (so_far := self._growth(carried, phi, depth + 1)) and (more := self.of(amount)):
                return self._checked(node.name, so_far, more)
        return None


_SCALINGS: dict[str, Callable[[int], int]] = {
    "shift_right": lambda count: 1 << min(count, 64),
    "floor_divide_by_constant": lambda divisor: divisor,
}


def _factor_sizes(left: Interval, right: Interval) -> tuple[int, int]:
    """Share out the room in a word. A small or constant factor leaves the other all the rest."""
    smaller = min(left.size, right.size)
    if not (left.is_constant or right.is_constant):
        smaller = min(smaller, isqrt(_LARGEST))
    larger = _LARGEST // max(smaller, 1)
    return (smaller, larger) if left.size <= right.size else (larger, smaller)


def _stride(name: str, left: Interval, right: Interval) -> int | None:
    if left.stride is None or right.stride is None:
        return None
    if name != "multiply":
        return _FOLDS[name](left.stride, right.stride)
    varying, factor = (left, right.ends[0]) if right.stride == 0 else (right, left.ends[0])
    return (
        None
        if factor.constant is None or varying.stride is None
        else varying.stride * factor.constant
    )
