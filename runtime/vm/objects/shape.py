"""Shapes: what an object's first word points at.

A shape names the object's type and struct, and, for an instance of a Python class, which attribute
is in which slot. Instances that gained the same attributes in the same order share a shape, so one
comparison proves an inline cache right. A type is itself the shape of objects that have no slots.

    Point --fresh--> () --child--> (x) --child--> (x, y)
"""

from __future__ import annotations

from ipupyc.lower.subset import u8

from ..memory.heap import new
from ..values import Object
from .str import Str
from .type import Type

MOST_SLOTS = 120
_MOST_CHILDREN = 16


class Shape(Object):
    owner: Type
    kind: u8
    has_trailer: bool  # The block ends with two words: a dict, and the values of `__slots__`.
    is_dictionary: bool  # The instance keeps its attributes in a dict.
    slot_count: u8
    inline_slots: u8  # How many slots are in the instance itself. The others overflow.
    badge: u8  # Its bit in the sites that it shares, or 0. No other shape will ever have it.
    key: Str | None  # The attribute in the last slot.
    parent: Shape | None
    child: Shape | None
    sibling: Shape | None

    def slot_of(self, name: Str) -> int:
        """The slot of an attribute, or -1."""
        shape: Shape | None = self
        while shape is not None and shape.key is not None:
            if shape.key.equals(name):
                return shape.slot_count - 1
            shape = shape.parent
        return -1

    def extended(self, name: Str) -> Shape | None:
        """The shape with one more attribute. None if instances vary too much for shapes to pay."""
        child, children = self.child, 0
        while child is not None:
            if child.key is not None and child.key.equals(name):
                return child
            child, children = child.sibling, children + 1
        if self.slot_count == MOST_SLOTS or children == _MOST_CHILDREN:
            return None
        made = new_shape(self.owner, self.slot_count + 1, self.inline_slots)
        made.key, made.parent, made.sibling, self.child = name, self, self.child, made
        return made


def new_shape(owner: Type, slot_count: int, inline_slots: int) -> Shape:
    made = new(Shape)
    made.owner, made.kind = owner, owner.kind
    made.slot_count, made.inline_slots = slot_count, inline_slots
    return made
