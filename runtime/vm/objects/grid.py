"""`arrays.Array`: a typed array with several dimensions, called a *grid* here.

Neither its shape nor the place of its elements ever changes, so native code checks each just once.
"""

from __future__ import annotations

from typing import cast

from ..image.natives import (
    BuiltinModule,
    constructor,
    getter,
    method,
    written_in_python,
)
from ..image.types import builtin_type, class_attribute
from ..memory.heap import is_in_arena, new
from ..protocols.calling import call_library
from ..values import Object, Value, small_int
from .elements import TypedArray, borrow_array, load_element
from .elements_methods import set_element
from .int import clamped_index_of, has_index
from .slice import Slice
from .str import Str, str_of_character, text
from .tuple import Tuple, new_tuple, tuple_from, tuple_of
from .type import Type

_MOST_ELEMENTS = 2**31 - 1


@builtin_type("arrays.Array")
class Grid(Object):
    """Numbers of one type, row after row in `flat`. `a[i]` shares its memory with `a`."""

    flat: TypedArray  # A window, which cannot be resized.
    lengths: Tuple  # Two small ints or more.

    def length(self, axis: int) -> int:
        return int(self.lengths.items[axis].small)

    def size_from(self, first_axis: int) -> int:
        size = 1
        for axis in range(first_axis, self.lengths.length):
            size *= self.length(axis)
        return size

    def part(self, number: int, depth: int) -> Value:
        """What `depth` indexes choose. Such parts are numbered in the order of their memory."""
        rank, size = self.lengths.length - depth, self.size_from(depth)
        if rank == 0:
            return load_element(self.flat.code, self.flat.data, number)
        flat = _window(self.flat, number * size, size)
        return flat if rank == 1 else _make_grid(flat, tuple_from(self.lengths.items + depth, rank))


BuiltinModule("_arrays").add(Array=Grid)
class_attribute(Grid, "__hash__", None)
written_in_python(
    Grid,
    "_ipupyc.grids",
    *"copy tolist __copy__ __eq__ __iter__ __reduce__ __repr__".split(),
    prefix="grid",
)


def _window(array: TypedArray, start: int, length: int) -> TypedArray:
    """Some elements of an array, over the same memory, which the window keeps alive."""
    made = borrow_array(array.address_of(start), length, array.code, array.is_read_only)
    made.letter = array.letter
    return made


def _make_grid(flat: TypedArray, shape: Tuple) -> Grid:
    made = new(Grid)
    made.flat, made.lengths = flat, shape
    return made


def _checked_shape(given: Tuple) -> Tuple:
    shape, room = new_tuple(given.length), _MOST_ELEMENTS
    for axis in range(given.length):
        length, _ = clamped_index_of(given.items[axis])
        if length < 0:
            raise ValueError(f"the shape {given!r} has a negative length")
        if length > room:
            raise ValueError(f"the shape {given!r} is too large")
        shape.items[axis], room = small_int(length), room // max(int(length), 1)
    return shape


@constructor(Grid)
def grid_new(type: Type, /, flat: Value, shape: Value) -> Grid:
    lengths = _checked_shape(tuple_of(shape))
    if not isinstance(flat, TypedArray):
        raise TypeError(f"the elements must be an array.array, not {flat.type.name}")
    flat.check_usable()
    if flat.length and not is_in_arena(cast(Object, flat.data)):
        raise BufferError("cannot share the memory of an array that belongs to the vertex")
    made = _make_grid(_window(flat, 0, flat.length), lengths)
    if lengths.length < 2 or made.size_from(0) != flat.length:
        raise ValueError(f"{flat.length} elements do not make rows in the shape {lengths!r}")
    return made


@getter(Grid, "flat")
def all_elements(self: Grid, /) -> TypedArray:
    return self.flat


@getter(Grid, "shape")
def all_lengths(self: Grid, /) -> Tuple:
    return self.lengths


@getter(Grid)
def typecode(self: Grid, /) -> Str:
    return str_of_character(self.flat.letter)


@method(Grid, "__len__")
def row_count(self: Grid, /) -> int:
    return self.length(0)


def _position(index: Value, length: int) -> int:
    if not has_index(index):
        raise TypeError(f"Array indexes must be integers, not {index.type.name}")
    number, _ = clamped_index_of(index)
    if not -length <= number < length:
        raise IndexError(f"index {index!r} is out of range for an axis of length {length}")
    return int(number) + (length if number < 0 else 0)


def _locate(self: Grid, key: Value) -> tuple[int, int]:
    """The number and depth of the part that a key chooses."""
    if not isinstance(key, Tuple):
        return _position(key, self.length(0)), 1
    if key.length > self.lengths.length:
        raise IndexError(f"{key.length} indexes are too many for the shape {self.lengths!r}")
    number = 0
    for axis in range(key.length):
        number = number * self.length(axis) + _position(key.items[axis], self.length(axis))
    return number, key.length


@method(Grid, "__getitem__")
def get_part(self: Grid, key: Value, /) -> Value:
    if not isinstance(key, Slice):
        number, depth = _locate(self, key)
        return self.part(number, depth)
    rows, size = key.bounds().select(self.length(0)), self.size_from(1)
    if rows.step != 1:
        raise ValueError("a slice of an Array cannot have a step")
    shape = new_tuple(self.lengths.length)
    for axis in range(shape.length):
        shape.items[axis] = self.lengths.items[axis] if axis else small_int(rows.count)
    return _make_grid(_window(self.flat, rows.start * size, rows.count * size), shape)


@method(Grid, "__setitem__")
def set_part(self: Grid, key: Value, value: Value, /) -> None:
    if isinstance(key, Tuple) and key.length == self.lengths.length:
        number, _ = _locate(self, key)
        set_element(self.flat, small_int(number), value)
    else:
        call_library(text("_ipupyc.grids"), text("fill"), get_part(self, key), value)
