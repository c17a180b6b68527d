"""Instructions that compare, jump and loop."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import inline, likely

from ..objects.containers.tuple_methods import TupleIterator
from ..objects.list import ListIterator
from ..objects.range import RangeIterator
from ..objects.singletons import NONE, make_bool
from ..objects.str import Str
from ..protocols import comparing
from ..protocols.comparing import Relation, holds, is_equality, relates
from ..protocols.items import contains
from ..protocols.iteration import iterate, step_once
from ..protocols.truth import is_true
from ..values import Object, Value, is_exactly, small_int
from .arithmetic import both_small, raised
from .frames import Frame
from .opcodes import Constant, Count, Label, Register, Target, declare, final_opcode, opcode

_IS, _IS_NOT, _IN, _NOT_IN = range(6, 10)


@inline
def _holds(left: Value, right: Value, relation: Relation) -> bool:
    if likely(both_small(left, right)):
        return relates(raised(left), raised(right), relation)
    return holds(left, right, relation)


@opcode
def compare(frame: Frame, result: Target, left: Register, right: Register, relation: Count) -> None:
    """Compare. The relations, from 0, are < <= == != > >= is, is not, in, not in."""
    first, second = frame[left], frame[right]
    if relation >= _IN:
        frame[result] = make_bool(contains(second, first) == (relation == _IN))
    elif relation >= _IS:
        frame[result] = make_bool((first is second) == (relation == _IS))
    elif not first.is_object and not second.is_object:
        frame[result] = make_bool(_holds(first, second, cast(Relation, relation)))
    else:
        frame[result] = comparing.compare(first, second, cast(Relation, relation))


def _declare(relation: Relation, wanted: bool) -> None:
    when, what = "if" if wanted else "unless", relation.name.lower()
    doc = f"Jump {when} the comparison ({what.replace('_', ' ')}) holds"

    @declare(f"jump_{when}_{what}", f"{doc}.")
    def with_register(frame: Frame, left: Register, right: Register, target: Label) -> bool:
        return _holds(frame[left], frame[right], relation) == wanted

    @declare(f"jump_{when}_{what}_constant", f"{doc}, with a constant on the right.")
    def with_constant(frame: Frame, left: Register, right: Constant, target: Label) -> bool:
        value, constant = frame[left], frame.constant(right)
        if likely(both_small(value, constant)):
            return relates(raised(value), raised(constant), relation) == wanted
        if is_equality(relation) and is_exactly(value, Str) and is_exactly(constant, Str):
            is_equal = cast(Str, value).equals_constant(cast(Str, constant))
            return is_equal == (wanted == (relation == Relation.EQUAL))
        return holds(value, constant, relation) == wanted


for _relation in Relation:
    _declare(_relation, True)
    _declare(_relation, False)


@final_opcode
def jump(frame: Frame, target: Label) -> bool:
    """Go on at the target."""
    return True


@opcode
def jump_if_true(frame: Frame, value: Register, target: Label) -> bool:
    """Jump if the value is true."""
    return is_true(frame[value])


@opcode
def jump_if_false(frame: Frame, value: Register, target: Label) -> bool:
    """Jump if the value is false."""
    return not is_true(frame[value])


@opcode
def jump_if_none(frame: Frame, value: Register, target: Label) -> bool:
    """Jump if the value is None."""
    return frame[value] is NONE


@opcode
def jump_if_not_none(frame: Frame, value: Register, target: Label) -> bool:
    """Jump unless the value is None."""
    return frame[value] is not NONE


@opcode
def jump_if_is(frame: Frame, left: Register, right: Register, target: Label) -> bool:
    """Jump if the two are the same object."""
    return frame[left] is frame[right]


@opcode
def jump_if_is_not(frame: Frame, left: Register, right: Register, target: Label) -> bool:
    """Jump unless the two are the same object."""
    return frame[left] is not frame[right]


@opcode
def jump_if_in(frame: Frame, item: Register, container: Register, target: Label) -> bool:
    """Jump if the container holds the item."""
    return contains(frame[container], frame[item])


@opcode
def jump_if_not_in(frame: Frame, item: Register, container: Register, target: Label) -> bool:
    """Jump unless the container holds the item."""
    return not contains(frame[container], frame[item])


@opcode
def get_iterator(frame: Frame, result: Target, iterable: Register) -> None:
    """Begin a loop."""
    frame[result] = iterate(frame[iterable])


@opcode
def for_next(frame: Frame, item: Target, iterator: Register, target: Label) -> bool:
    """Load the next item and jump, or fall through if there is none."""
    source = cast(Object, frame[iterator])
    if source.shape is RangeIterator.TYPE:
        counter = cast(RangeIterator, source)
        if counter.remaining == 0:
            return False
        frame[item] = small_int(counter.upcoming)
        counter.upcoming += counter.step
        counter.remaining -= 1
        return True
    if source.shape is ListIterator.TYPE:
        walker = cast(ListIterator, source)
        if walker.source is not None and walker.index < walker.source.length:
            frame[item] = walker.source.items[walker.index]
            walker.index += 1
            return True
    elif source.shape is TupleIterator.TYPE:
        reader = cast(TupleIterator, source)
        if reader.index == reader.source.length:
            return False
        frame[item] = reader.source.items[reader.index]
        reader.index += 1
        return True
    found = step_once(source)
    if found is None:
        return False
    frame[item] = found
    return True
