"""The `array` module. Its arrays are also what Python sees of a vertex's vectors."""

from __future__ import annotations

from ipupyc.lower.subset import local

from ..image.natives import BuiltinModule, constructor, getter, method, written_in_python
from ..memory.heap import new_as
from ..port import copy_bytes
from ..protocols.comparing import Relation, compare, comparisons, holds, relates
from ..protocols.showing import str_of
from ..values import Value
from .buffers import view_of
from .bytes import Bytes, bytes_from
from .element_conversion import code_for
from .elements import ByteArray, TypedArray
from .elements_methods import append, array_subscript, element_at, find_element, repeat_in_place
from .list import List, new_list
from .singletons import NOT_IMPLEMENTED, make_bool
from .slice import FARTHEST, Bound, Slice, checked_index, clamp_bound
from .str import Str, str_of_character, text
from .text.sequence import can_take_over_addition
from .type import Type
from .writer import Writer

_LETTERS = "bBuhHiIlLqQfd"
_LETTER_NUMBERS = tuple(map(ord, _LETTERS + "e"))  # A field of halves has that code.

BuiltinModule("array").add(array=TypedArray, ArrayType=TypedArray, typecodes=_LETTERS)
written_in_python(
    TypedArray,
    "_ipupyc.arrays",
    *"buffer_info byteswap fromfile fromlist fromunicode tofile tounicode __reduce_ex__".split(),
)


def _new_array(type: Type, letter: int) -> TypedArray:
    made = new_as(TypedArray, type)
    made.letter, made.code = letter, code_for(letter)
    return made


@constructor(TypedArray)
def array_new(type: Type, typecode: Value, initializer: Value | None = None, /) -> TypedArray:
    if not isinstance(typecode, Str) or typecode.length != 1:
        raise TypeError(f"array() argument 1 must be a unicode character, not {typecode.type.name}")
    letter = typecode.at(0)
    if letter != ord("u") and isinstance(initializer, Str):
        raise TypeError(f"cannot use a str to initialize an array with typecode '{letter:c}'")
    if letter != ord("u") and isinstance(initializer, TypedArray) and initializer.code == ord("u"):
        raise TypeError(
            f"cannot use a unicode array to initialize an array with typecode '{letter:c}'"
        )
    if letter not in _LETTER_NUMBERS:
        raise ValueError("bad typecode (must be b, B, u, h, H, i, I, l, L, q, Q, f or d)")
    made = _new_array(type, letter)
    if isinstance(initializer, Bytes) or isinstance(initializer, ByteArray):
        frombytes(made, initializer)
    elif isinstance(initializer, TypedArray) and initializer.code == made.code:
        initializer.check_usable()
        made.add_items(initializer.data, initializer.length)
    elif initializer is not None:
        if isinstance(initializer, List):
            made.reserve(initializer.length)
        for item in initializer:
            append(made, item)
    return made


@getter(TypedArray)
def typecode(self: TypedArray, /) -> Str:
    self.check_usable()
    return str_of_character(self.letter)


@getter(TypedArray)
def itemsize(self: TypedArray, /) -> int:
    self.check_usable()
    return self.item_bytes


@method(TypedArray, "__len__")
def array_length(self: TypedArray, /) -> int:
    self.check_usable()
    return self.length


@method(TypedArray, "__getitem__")
def array_item(self: TypedArray, key: Value, /) -> Value:
    if not isinstance(key, Slice):
        index = array_subscript(key)
        return element_at(self, checked_index(index, array_length(self), b"array"))
    bounds = key.bounds()
    chosen, made = bounds.select(array_length(self)), _new_array(TypedArray.TYPE, self.letter)
    if chosen.step == 1:
        made.add_items(self.address_of(chosen.start), chosen.count)
        return made
    made.splice(0, 0, chosen.count)
    for number in range(chosen.count):
        source = self.address_of(chosen.start + number * chosen.step)
        copy_bytes(made.address_of(number), source, self.item_bytes)
    return made


@method(TypedArray, "__copy__")
def array_copy(self: TypedArray, /) -> TypedArray:
    made = _new_array(TypedArray.TYPE, self.letter)
    made.add_items(self.data, array_length(self))
    return made


@method(TypedArray, "__deepcopy__")
def array_deep_copy(self: TypedArray, memo: Value, /) -> TypedArray:
    return array_copy(self)


@method(TypedArray)
def extend(self: TypedArray, iterable: Value, /) -> None:
    self.check_usable()
    if not isinstance(iterable, TypedArray):
        for item in iterable:
            append(self, item)
    elif iterable.letter == self.letter:
        self.add_items(iterable.data, array_length(iterable))
    else:
        raise TypeError("can only extend with array of same kind")


@method(TypedArray, "__add__")
def array_add(self: TypedArray, other: Value, /) -> Value:
    if not isinstance(other, TypedArray):
        if can_take_over_addition(other):
            return NOT_IMPLEMENTED
        raise TypeError(f'can only append array (not "{other.type.name}") to array')
    if other.letter != self.letter:
        raise TypeError("bad argument type for built-in operation")
    made = _new_array(TypedArray.TYPE, self.letter)
    made.reserve(array_length(self) + array_length(other))
    made.add_items(self.data, self.length)
    made.add_items(other.data, other.length)
    return made


@method(TypedArray, "__iadd__")
def array_add_in_place(self: TypedArray, other: Value, /) -> Value:
    if not isinstance(other, TypedArray):
        raise TypeError(f'can only extend array with array (not "{other.type.name}")')
    extend(self, other)
    return self


@method(TypedArray, "__mul__", "__rmul__")
def array_repeat(self: TypedArray, times: Value, /) -> Value:
    return repeat_in_place(array_copy(self), times)


@method(TypedArray, "__contains__")
def array_contains(self: TypedArray, item: Value, /) -> bool:
    return find_element(self, item, 0, FARTHEST) >= 0


@method(TypedArray, "index")
def array_index(self: TypedArray, item: Value, start: Bound = 0, stop: Bound = FARTHEST, /) -> int:
    length = self.length
    found = find_element(self, item, clamp_bound(start, length), clamp_bound(stop, length))
    if found < 0:
        raise ValueError("array.index(x): x not in array")
    return found


@method(TypedArray, "count")
def array_count(self: TypedArray, item: Value, /) -> int:
    count = start = 0
    while start := find_element(self, item, start, FARTHEST) + 1:
        count += 1
    return count


@comparisons(TypedArray)
def compare_arrays(self: Value, other: Value, relation: Relation) -> Value:
    if not isinstance(self, TypedArray):
        return NOT_IMPLEMENTED
    self.check_usable()
    if not isinstance(other, TypedArray):
        return NOT_IMPLEMENTED
    for index in range(min(self.length, array_length(other))):
        left, right = element_at(self, index), element_at(other, index)
        if not holds(left, right, Relation.EQUAL):
            return compare(left, right, relation)
    return make_bool(relates(self.length, other.length, relation))


@method(TypedArray)
def tolist(self: TypedArray, /) -> List:
    made = new_list(array_length(self))
    for index in range(self.length):
        made.items[index] = element_at(self, index)
    return made


@method(TypedArray)
def tobytes(self: TypedArray, /) -> Bytes:
    return bytes_from(self.data, array_length(self) * self.item_bytes)


@method(TypedArray)
def frombytes(self: TypedArray, buffer: Value, /) -> None:
    source = view_of(buffer)
    if isinstance(buffer, TypedArray) and buffer.item_bytes != 1:
        raise TypeError("a bytes-like object is required")
    if source.length % self.item_bytes:
        raise ValueError("bytes length not a multiple of item size")
    self.add_items(source.data, source.length // self.item_bytes)


@method(TypedArray, "__repr__")
def array_repr(self: TypedArray, /) -> str:
    name = "array" if self.type is TypedArray.TYPE else f"{self.type.name}"
    if array_length(self) == 0:
        return f"{name}('{self.letter:c}')"
    writer, is_text = local(Writer), self.code == ord("u")
    for index in range(self.length):
        if index and not is_text:
            writer.add(text(", "))
        writer.add(str_of(element_at(self, index)))
    if is_text:
        return f"{name}('u', {writer.finish()!r})"
    return f"{name}('{self.letter:c}', [{writer.finish()}])"
