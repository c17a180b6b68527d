"""Memoryviews, of one dimension.

Without reference counts there is no telling when the last view of a bytearray has gone, so a view
cannot stop its owner from being resized. It holds an offset rather than an address, and checks on
each use that the owner still covers it.
"""

from __future__ import annotations

from ipupyc.lower.subset import Ptr, stack, u8, u32

from ..image.natives import constructor, getter, method
from ..image.types import builtin_type
from ..memory.heap import new
from ..modules.builtins import builtins
from ..port import copy_bytes, move_bytes
from ..protocols.comparing import Relation, comparisons, holds
from ..protocols.hashing import hash_of, identity_of
from ..protocols.iteration import iterator_itself
from ..values import Object, Value, small_int
from .buffers import is_buffer, view_of
from .builtin import Rest
from .bytes import Bytes, new_blank_bytes
from .element_conversion import code_for, convert_element
from .elements import ITEM_BYTES, LARGEST_ITEM_BYTES, Elements, load_element
from .int import has_index, index_of, make_int
from .list import List, list_of
from .singletons import NOT_IMPLEMENTED, make_bool, or_none
from .slice import Slice, subscript_of
from .str import Str, str_of_character
from .text.hexadecimal import to_hex
from .text.strings import string_of
from .tuple import EMPTY_TUPLE, Tuple, make_tuple, tuple_of
from .type import Type

_FORMATS = tuple(b"?cbBhHiIlLqQnNPfd")
_ORDERS = tuple(b"CFA")


@builtin_type("memoryview")
class MemoryView(Object):
    """A window on the memory of a bytes, a bytearray or an array."""

    owner: Value | None  # None once released.
    offset: int  # Of the first item, in bytes.
    stride: int  # In bytes.
    length: int
    letter: u8
    is_read_only: bool

    @property
    def item_bytes(self) -> int:
        return ITEM_BYTES[code_for(self.letter)]

    @property
    def is_contiguous(self) -> bool:
        return self.stride == self.item_bytes or self.length == 1

    def first_item(self) -> Ptr[u8]:
        """Where the items are until Python next runs. Every use of the view goes through here."""
        if self.owner is None:
            raise ValueError("operation forbidden on released memoryview object")
        buffer = view_of(self.owner)
        end = self.offset + max((self.length - 1) * self.stride, 0) + self.item_bytes
        if self.length and end > buffer.length:
            raise BufferError("the object under this memoryview has been made too short for it")
        return buffer.data + self.offset

    def checked(self) -> MemoryView:
        self.first_item()
        return self

    def item(self, index: int) -> Value:
        cell = stack(u8, LARGEST_ITEM_BYTES)  # A view's items need not be aligned.
        copy_bytes(cell, self.first_item() + index * self.stride, self.item_bytes)
        return load_element(code_for(self.letter), cell, 0)

    def gather(self) -> Bytes:
        size = self.item_bytes
        first, made = self.first_item(), new_blank_bytes(self.length * size)
        if self.is_contiguous:
            copy_bytes(made.data, first, made.length)
            return made
        for index in range(self.length):
            copy_bytes(made.data + index * size, first + index * self.stride, size)
        return made


builtins.add(memoryview=MemoryView)


def _view_over(source: Value) -> MemoryView:
    made = new(MemoryView)
    if isinstance(source, MemoryView):
        made.owner, made.offset = source.checked().owner, source.offset
        made.stride, made.length = source.stride, source.length
        made.letter, made.is_read_only = source.letter, source.is_read_only
        return made
    buffer = view_of(source)
    made.owner, made.is_read_only = source, not buffer.is_writable
    made.letter = source.letter if isinstance(source, Elements) else ord("B")
    made.stride, made.length = made.item_bytes, buffer.length // made.item_bytes
    return made


@constructor(MemoryView)
def memoryview_new(type: Type, /, object: Value) -> MemoryView:
    if not is_buffer(object):
        raise TypeError(f"memoryview: a bytes-like object is required, not '{object.type.name}'")
    return _view_over(object)


# Items


@method(MemoryView, "__len__")
def view_length(self: MemoryView, /) -> int:
    return self.checked().length


def _index_in(self: MemoryView, key: Value) -> int:
    if isinstance(key, Tuple) and key.length == 1:
        key = key.items[0]
    if not has_index(key):
        raise TypeError("memoryview: invalid slice key")
    index = subscript_of(key, b"memoryview")
    if not -self.length <= index < self.length:
        raise IndexError("index out of bounds on dimension 1")
    return index + self.length if index < 0 else index


def _sliced(self: MemoryView, key: Slice) -> MemoryView:
    chosen, made = key.bounds().select(self.length), _view_over(self)
    made.offset += chosen.start * self.stride if chosen.count else 0
    made.stride *= chosen.step
    made.length = chosen.count
    return made


@method(MemoryView, "__getitem__")
def view_item(self: MemoryView, key: Value, /) -> Value:
    if isinstance(key, Slice):
        return _sliced(self, key)
    return self.item(_index_in(self.checked(), key))


def _assign_all(target: MemoryView, source: MemoryView) -> None:
    if target.letter != source.letter or target.length != source.length:
        raise ValueError("memoryview assignment: lvalue and rvalue have different structures")
    size = target.item_bytes
    if target.is_contiguous and source.is_contiguous:
        move_bytes(target.first_item(), source.first_item(), target.length * size)
        return
    items, first = source.gather(), target.first_item()
    for index in range(target.length):
        copy_bytes(first + index * target.stride, items.data + index * size, size)


def _check_writable(self: MemoryView) -> None:
    if self.checked().is_read_only:
        raise TypeError("cannot modify read-only memory")


@method(MemoryView, "__setitem__")
def set_view_item(self: MemoryView, key: Value, value: Value, /) -> None:
    _check_writable(self)
    if isinstance(key, Slice):
        source = _view_over(value)
        _assign_all(_sliced(self, key), source)
        return
    index, cell = _index_in(self, key), stack(u8, LARGEST_ITEM_BYTES)
    try:
        convert_element(self.letter, cell, value)
    except TypeError:
        raise TypeError(f"memoryview: invalid type for format '{self.letter:c}'")
    except OverflowError:
        raise ValueError(f"memoryview: invalid value for format '{self.letter:c}'")
    copy_bytes(self.first_item() + index * self.stride, cell, self.item_bytes)


@method(MemoryView, "__delitem__")
def delete_view_item(self: MemoryView, key: Value, /) -> None:
    _check_writable(self)
    raise TypeError("cannot delete memory")


@builtin_type("memory_iterator")
class ViewIterator(Object):
    source: MemoryView
    index: int


method(ViewIterator, "__iter__")(iterator_itself)


@method(MemoryView, "__iter__")
def iterate_view(self: MemoryView, /) -> ViewIterator:
    made = new(ViewIterator)
    made.source = self.checked()
    return made


@method(ViewIterator, "__next__")
def next_view_item(self: ViewIterator, /) -> Value | None:
    if self.index == self.source.length:
        return None
    item = self.source.item(self.index)
    self.index += 1
    return item


# The whole


def _is_released(value: Value) -> bool:
    return isinstance(value, MemoryView) and value.owner is None


def _are_equal(left: MemoryView, right: MemoryView) -> bool:
    if left.length != right.length:
        return False
    for index in range(left.length):
        if not holds(left.item(index), right.item(index), Relation.EQUAL):
            return False
    return True


@comparisons(MemoryView, ordered=False)
def compare_views(self: Value, other: Value, relation: Relation) -> Value:
    if _is_released(self) or _is_released(other):
        return make_bool((self is other) == (relation == Relation.EQUAL))
    if not isinstance(self, MemoryView) or not is_buffer(other):
        return NOT_IMPLEMENTED
    return make_bool(_are_equal(self.checked(), _view_over(other)) == (relation == Relation.EQUAL))


def _is_of_bytes(letter: int) -> bool:
    return letter in (ord("B"), ord("b"), ord("c"))


@method(MemoryView, "__hash__")
def view_hash(self: MemoryView, /) -> u32:
    if not self.checked().is_read_only:
        raise ValueError("cannot hash writable memoryview object")
    if not _is_of_bytes(self.letter):
        raise ValueError("memoryview: hashing is restricted to formats 'B', 'b' or 'c'")
    hash_of(view_owner(self))
    return self.gather().hash()


@method(MemoryView, "__repr__")
def view_repr(self: MemoryView, /) -> str:
    state = "released " if self.owner is None else ""
    return f"<{state}memory at 0x{identity_of(self):x}>"


@method(MemoryView)
def tobytes(self: MemoryView, /, order: Str | None = None) -> Bytes:
    if order is not None and (order.length != 1 or order.at(0) not in _ORDERS):
        raise ValueError("order must be 'C', 'F' or 'A'")
    return self.gather()


@method(MemoryView)
def tolist(self: MemoryView, /) -> List:
    return list_of(self)


@method(MemoryView, "hex")
def view_hex(self: MemoryView, /, sep: Value | None = None, bytes_per_sep: int = 1) -> Str:
    return to_hex(string_of(self.gather()), sep, bytes_per_sep)


@method(MemoryView)
def toreadonly(self: MemoryView, /) -> MemoryView:
    made = _view_over(self)
    made.is_read_only = True
    return made


@method(MemoryView, "cast")
def view_cast(self: MemoryView, /, format: Str, shape: Value | None = None) -> MemoryView:
    made, size = _view_over(self), self.length * self.item_bytes
    if not self.is_contiguous:
        raise TypeError("memoryview: casts are restricted to C-contiguous views")
    start = 1 if format.length and format.at(0) == ord("@") else 0
    if format.length != start + 1 or format.at(start) not in _FORMATS:
        raise ValueError(
            "memoryview: destination format must be a native single character format "
            "prefixed with an optional '@'"
        )
    made.letter = format.at(start)
    if not _is_of_bytes(made.letter) and not _is_of_bytes(self.letter):
        raise TypeError("memoryview: cannot cast between two non-byte formats")
    if size % made.item_bytes:
        raise TypeError("memoryview: length is not a multiple of itemsize")
    made.stride, made.length = made.item_bytes, size // made.item_bytes
    if shape is not None:
        if not isinstance(shape, List) and not isinstance(shape, Tuple):
            raise TypeError("shape must be a list or a tuple")
        lengths = tuple_of(shape)
        if lengths.length != 1:
            raise NotImplementedError("a memoryview on a tile has exactly one dimension")
        if index_of(lengths.items[0]) != made.length:
            raise TypeError("memoryview: product(shape) * itemsize != buffer size")
    return made


@method(MemoryView)
def release(self: MemoryView, /) -> None:
    self.owner = None


@method(MemoryView, "__enter__")
def enter_view(self: MemoryView, /) -> MemoryView:
    return self.checked()


@method(MemoryView, "__exit__")
def exit_view(self: MemoryView, details: Rest, /) -> None:
    release(self)


# Attributes


@getter(MemoryView, "obj")
def view_owner(self: MemoryView, /) -> Value:
    return or_none(self.checked().owner)


@getter(MemoryView)
def nbytes(self: MemoryView, /) -> int:
    return view_length(self) * self.item_bytes


@getter(MemoryView)
def readonly(self: MemoryView, /) -> bool:
    return self.checked().is_read_only


@getter(MemoryView)
def itemsize(self: MemoryView, /) -> int:
    return self.checked().item_bytes


@getter(MemoryView, "format")
def view_format(self: MemoryView, /) -> Str:
    return str_of_character(ord("w") if self.checked().letter == ord("u") else self.letter)


@getter(MemoryView)
def ndim(self: MemoryView, /) -> int:
    self.checked()
    return 1


@getter(MemoryView, "shape")
def view_shape(self: MemoryView, /) -> Tuple:
    return make_tuple(small_int(view_length(self)))


@getter(MemoryView)
def strides(self: MemoryView, /) -> Tuple:
    return make_tuple(make_int(self.checked().stride))


@getter(MemoryView)
def suboffsets(self: MemoryView, /) -> Tuple:
    self.checked()
    return EMPTY_TUPLE


@getter(MemoryView, "contiguous", "c_contiguous", "f_contiguous")
def contiguous(self: MemoryView, /) -> bool:
    return self.checked().is_contiguous
