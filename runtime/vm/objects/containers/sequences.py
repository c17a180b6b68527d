"""What lists and tuples do alike. Each loop reads the length anew, as Python may change a list."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeVar, cast

from ipupyc.lower.subset import Const, Ptr, inline, local

from ...memory.heap import move_values
from ...protocols.comparing import Relation, compare, is_equality, relates, same_or_equal
from ...protocols.iteration import iterate, next_item
from ...protocols.showing import repr_of, showing
from ...protocols.specials import special_of
from ...tile import poll
from ...values import Value, is_exactly
from ..builtin import Keywords
from ..list import List
from ..singletons import make_bool
from ..slice import Selection
from ..str import Str, text
from ..tuple import Tuple
from ..type import Type
from ..writer import Writer

Sequence = TypeVar("Sequence", List, Tuple)


def items_of(iterable: Value) -> Iterator[Value]:
    """As `for item in iterable`, but a list needs no iterator. For the hottest loops."""
    iterator = None if is_exactly(iterable, List) else iterate(iterable)
    index = 0
    while True:
        item: Value | None = None
        if iterator is not None:
            item = next_item(iterator)
        elif index < cast(List, iterable).length:
            item = cast(List, iterable).items[index]
            index += 1
        if item is None:
            return
        yield item


def refuse_keywords(keywords: Keywords, type: Type, builtin: Type, partner: Const[str]) -> None:
    """`__new__` and `__init__` each ignore the keywords that a subclass's other one may want."""
    if keywords.length and special_of(type, partner) is special_of(builtin, partner):
        raise TypeError(f"{builtin.name}() takes no keyword arguments")


@inline
def matches(item: Value, wanted: Value) -> bool:
    """As `same_or_equal`, with no call for two small ints."""
    if item is wanted:
        return True
    return not (item.is_small and wanted.is_small) and same_or_equal(item, wanted)


def find(sequence: Sequence, wanted: Value, start: int, stop: int) -> int:
    """The first index of an equal item between two bounds, or -1."""
    index = max(start + sequence.length, 0) if start < 0 else start
    stop = stop + sequence.length if stop < 0 else stop
    while index < stop and index < sequence.length:
        if matches(sequence.items[index], wanted):
            return index
        index += 1
    return -1


def count_of(sequence: Sequence, wanted: Value) -> int:
    count = 0
    for item in sequence:
        count += matches(item, wanted)
    return count


@inline
def first_difference(left: Sequence, right: Sequence) -> int:
    """The first index at which both have items and those differ, or -1."""
    index = 0
    while index < left.length and index < right.length:
        if not matches(left.items[index], right.items[index]):
            return index if index < left.length and index < right.length else -1
        index += 1
    return -1


def compare_sequences(left: Sequence, right: Sequence, relation: Relation) -> Value:
    poll()  # Sequences that share their items can take exponential time.
    index = first_difference(left, right)
    if index < 0:
        return make_bool(relates(left.length, right.length, relation))
    if is_equality(relation):
        return make_bool(relation == Relation.NOT_EQUAL)
    return compare(left.items[index], right.items[index], relation)


def show_items(container: Value, items: Sequence, before: Str, after: Str) -> Str:
    """The items' reprs with commas between them, while the container counts as being shown."""
    writer, separator = local(Writer), text("")
    writer.add(before)
    with showing(container):
        for item in items:
            writer.add(separator)
            writer.add(repr_of(item))
            separator = text(", ")
    writer.add(after)
    return writer.finish()


def gather(target: Ptr[Value], source: Ptr[Value], chosen: Selection) -> None:
    if chosen.step == 1:
        move_values(target, source + chosen.start, chosen.count)
        return
    for number in range(chosen.count):
        target[number] = source[chosen.start + number * chosen.step]


def fill_repeated(target: Ptr[Value], total: int, source: Ptr[Value], length: int) -> None:
    """Fill a run with copies of a shorter one, which may be its own beginning."""
    done = min(length, total)
    move_values(target, source, done)
    while done < total:
        count = min(done, total - done)
        move_values(target + done, target, count)
        done += count


def reverse_values(items: Ptr[Value], count: int) -> None:
    for low in range(count // 2):
        high = count - 1 - low
        items[low], items[high] = items[high], items[low]
