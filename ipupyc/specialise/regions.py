"""Memory as the analysis sees it: regions, whose cells hold all that was ever stored there.

A region is one static, one stack variable of one call, or all that one instruction of the program
allocates with one shape. Whoever reads a cell is run again when the cell grows.
"""

from __future__ import annotations

from collections.abc import Callable
from math import gcd
from typing import NamedTuple

from .atoms import (
    ANY_NUMBER,
    ANYTHING,
    NOTHING,
    ZERO,
    Address,
    Atom,
    Atoms,
    coarsened,
    merge,
    merge_all,
)

Reader = Callable[[], None]  # Asks to be run again.


class Cell(NamedTuple):
    offset: int
    stride: int
    size: int

    def meets(self, other: Cell) -> bool:
        if not self.stride and self.offset + self.size <= other.offset:
            return False
        if not other.stride and other.offset + other.size <= self.offset:
            return False
        step = gcd(self.stride, other.stride)
        gap = (self.offset - other.offset) % step if step else 0
        return gap < other.size or step - gap < self.size

    def seen_through(self, other: Cell, atoms: Atoms) -> Atoms:
        """What a read of this cell finds of what was stored in another."""
        if not self.meets(other):
            return NOTHING
        step = gcd(self.stride, other.stride, self.offset - other.offset)
        is_exact = self.size == other.size and (step == 0 or step >= self.size)
        return atoms if is_exact or atoms <= ZERO else ANYTHING


EVERYWHERE = Cell(0, 1, 1)


class Region:
    is_one_object = False
    is_an_array = True

    def __init__(self, name: str, tail: int = 0) -> None:
        self.name = name
        self.tail = tail  # From here on its elements are all alike.
        self.identity: object = self  # Regions that may be the same memory share this.
        self._cells: dict[Cell, Atoms] = {}
        self._found: dict[Cell, Atoms] = {}
        self._readers: dict[Cell, dict[Reader, None]] = {}

    def __repr__(self) -> str:
        return self.name

    def anywhere(self, offset: int, stride: int) -> Address:
        """An address that an unknown index leads to."""
        first = self.tail + (offset - self.tail) % stride if offset >= self.tail else offset
        return Address(self, max(first, 0), stride)

    def moved(self, start: Address, distance: int, stride: int = 0) -> Atom:
        if stride or start.stride:
            offset = start.offset + distance
            if start.offset >= self.tail > offset and start.stride and not stride:
                offset = self.tail + (offset - self.tail) % start.stride
            return self.anywhere(offset, gcd(stride, start.stride))
        return Address(self, start.offset + distance)

    def stored(self, address: Address) -> Address:
        """What an address in this region is, once it has been through memory."""
        return address

    def read(self, cell: Cell, reader: Reader) -> Atoms:
        if cell not in self._found:
            stored = (cell.seen_through(other, atoms) for other, atoms in self._cells.items())
            self._found[cell] = merge(self.initial(cell), merge_all(stored))
            self._readers[cell] = {}
        self._readers[cell][reader] = None
        return self._found[cell]

    def write(self, cell: Cell, atoms: Atoms) -> None:
        old = self._cells.get(cell, NOTHING)
        if (new := merge(old, atoms)) == old:
            return
        self._cells[cell] = new
        for watched, found in self._found.items():
            if (more := merge(found, watched.seen_through(cell, new))) != found:
                self._found[watched] = more
                for reader in self._readers[watched]:
                    reader()

    def initial(self, cell: Cell) -> Atoms:
        return NOTHING


class Block(Region):
    """Objects in the heap. They start cleared, but for their shape."""

    def __init__(self, name: str, tail: int, shape: Atoms) -> None:
        super().__init__(name, tail)
        self.shape = shape

    def initial(self, cell: Cell) -> Atoms:
        if cell.offset == 0:
            return ANYTHING if cell.stride else self.shape
        return ZERO

    def write(self, cell: Cell, atoms: Atoms) -> None:
        super().write(cell, as_types(atoms) if cell.size == 8 else atoms)


class Symbol(Region):
    """A function or a static, whose content is laid out when it is first read."""

    is_one_object = True

    def __init__(self, name: str, tail: int, content: Callable[[], dict[Cell, Atoms]]) -> None:
        super().__init__(name, tail)
        self.content = content

    @property
    def cells_read(self) -> list[Cell]:
        return list(self._found)

    def initial(self, cell: Cell) -> Atoms:
        content = self.content()
        if cell in content:
            return content[cell]
        met = {other: atoms for other, atoms in content.items() if cell.meets(other)}
        numbers = {o.offset: a for o, (a,) in met.items() if isinstance(a, int)}
        if not cell.stride and len(numbers) == len(met):
            joined = sum(number << 8 * (at - cell.offset + 8) for at, number in numbers.items())
            return frozenset([(joined >> 64) % (1 << 8 * cell.size)])
        found = NOTHING if not cell.stride else ZERO
        for other, atoms in met.items():
            is_boxed = cell.size == 8 and all(isinstance(atom, Address) for atom in atoms)
            found = merge(
                found, cell.seen_through(other._replace(size=8) if is_boxed else other, atoms)
            )
        return found

    def write(self, cell: Cell, atoms: Atoms) -> None:
        super().write(cell, as_types(atoms) if cell.size == 8 else atoms)


class Window(Region):
    """The memory that a tile shares with the host. It holds no objects."""

    def moved(self, start: Address, distance: int, stride: int = 0) -> Atom:
        return Address(self, 0, 1)

    def read(self, cell: Cell, reader: Reader) -> Atoms:
        return ANYTHING

    def write(self, cell: Cell, atoms: Atoms) -> None:
        pass


IN_WINDOW: Atoms = frozenset([Address(Window("window"), 0, 1)])


def as_types(values: Atoms) -> Atoms:
    """Which int or float a variable holds is not worth following."""
    coarse = frozenset(map(coarsened, values))
    return ANYTHING if ANY_NUMBER in coarse else coarse
