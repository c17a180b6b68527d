"""Values: one 64-bit word each, with numbers hidden among the NaNs.

    0000 pppp pppp pppp    a reference to an Object; all zero is "no value", spelled None
    0002 .... to FFFA ....  a float: its IEEE 754 bits plus 2**49
    FFFE iiii to FFFF iiii  a small int: 49 bits of two's complement

An int that fits 49 bits is always small, unless it is an instance of a subclass such as bool.
Python's own None is the object NONE.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar, cast

from ipupyc.lower.subset import (
    Struct,
    Word,
    float_from_bits,
    float_to_bits,
    i64,
    inline,
    u64,
    uint,
)

from .image.types import TypeOfClass, kinds_of, shape_of
from .objects.float import Float
from .objects.int import Int
from .objects.shape import Shape
from .objects.type import Type
from .protocols.iteration import iterate, next_item

FLOAT_OFFSET = 1 << 49
SMALL_TAG = 0xFFFE << 48
SMALL_SHIFT = 15
SMALL_LIMIT = 1 << 48
_QUIET_NAN = 0x7FF8 << 48


class Value(Word):
    """Any Python value."""

    @property
    @inline
    def bits(self) -> u64:
        return cast(u64, self)

    @property
    @inline
    def is_small(self) -> bool:
        return self.bits >= SMALL_TAG

    @property
    @inline
    def small(self) -> i64:
        """The number that a small int holds."""
        return i64(self.bits << SMALL_SHIFT) >> SMALL_SHIFT

    @property
    @inline
    def is_double(self) -> bool:
        """Whether this is exactly a float. An instance of a subclass is a `Float` object."""
        return self.bits - FLOAT_OFFSET < SMALL_TAG - FLOAT_OFFSET

    @property
    @inline
    def double(self) -> float:
        return float_from_bits(self.bits - FLOAT_OFFSET)

    @property
    @inline
    def is_object(self) -> bool:
        return self.bits < FLOAT_OFFSET

    @property
    @inline
    def type(self) -> Type:
        if self.is_object:
            return cast(Object, self).shape.owner
        return Int.TYPE if self.is_small else Float.TYPE

    def __iter__(self) -> Iterator[Value]:
        """The items, as Python's `for` would find them."""
        iterator = iterate(self)
        while (item := next_item(iterator)) is not None:
            yield item


class Object(Struct, Value):
    """Anything in an arena or in the image. Its shape says which subclass of this struct it is."""

    TYPE: ClassVar[Type] = cast("Type", TypeOfClass())

    shape: Shape

    @classmethod
    @inline
    def holds(cls, value: Value | None) -> bool:
        """What `isinstance` means: the value is laid out as this struct, or one derived from it."""
        if cast(u64, value) - 1 >= FLOAT_OFFSET - 1:
            return False
        return uint(cast(Object, value).shape.kind - kinds_of(cls).start) < len(kinds_of(cls))


@inline
def is_exactly(value: Value, cls: type[Object]) -> bool:
    """Whether the value is of a built-in type itself, so that no method can be overridden."""
    return value.is_object and cast(Object, value).shape is shape_of(cls)


@inline
def fits_small(number: i64) -> bool:
    return u64(number + SMALL_LIMIT) < 2 * SMALL_LIMIT


@inline
def small_int(number: i64) -> Value:
    """An int that is known to be small, as any length is. For others there is `make_int`."""
    return cast(Value, u64(number) | SMALL_TAG)


@inline
def make_float(number: float) -> Value:
    """A float that arithmetic made. A processor's own NaNs are all safe to box."""
    return cast(Value, float_to_bits(number) + FLOAT_OFFSET)


@inline
def foreign_float(number: float) -> Value:
    """A float read from outside, whose NaN could otherwise pass for an int or a reference."""
    if number != number:
        number = float_from_bits(float_to_bits(number) & 1 << 63 | _QUIET_NAN)
    return make_float(number)
