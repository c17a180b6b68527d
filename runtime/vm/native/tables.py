"""Primitives for dicts and sets. A loop over one has the interpreter's own iterator."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Pending, i64

from ..objects.containers.dict_methods import setdefault
from ..objects.containers.dict_views import (
    DictIterator,
    ItemIterator,
    KeyIterator,
    ValueIterator,
    View,
)
from ..objects.containers.set_methods import SetIterator, discard, remove, set_next
from ..objects.dict import Dict, Entry, new_dict
from ..objects.set import Set, new_set
from ..protocols.iteration import iterate
from ..tile import tile
from ..values import Value, is_exactly
from .closed import closed
from .primitives import Failed, primitive


@primitive(reads="places")
def as_dict(value: Value) -> tuple[Dict, bool]:
    """Native code may hold some of a namespace's values elsewhere, so that is no dict here."""
    table = cast(Dict, value)
    return table, not is_exactly(value, Dict) or table.is_watched


@primitive()
def as_set(value: Value) -> tuple[Set, bool]:
    return cast(Set, value), not is_exactly(value, Set)


@primitive(is_unique=True)
def dict_get(table: Dict, key: Value, default: Value | None) -> Value | None:
    with closed():
        found = table.get(key)
    return default if found is None else found


@primitive(writes="tables")
def set_dict_item(table: Dict, key: Value, value: Value) -> Failed:
    if table.is_watched:  # Native code may have found a place in it since it was checked.
        return True
    with closed():
        table.set(key, value)
    return False


@primitive(writes="tables")
def add_to_set(members: Set, key: Value) -> None:
    with closed():
        members.add(key)


@primitive(writes="tables")
def discard_from_set(members: Set, key: Value) -> None:
    with closed():
        discard(members, key)


@primitive(writes="tables")
def remove_from_set(members: Set, key: Value) -> None:
    with closed():
        remove(members, key)


@primitive(writes="tables")
def set_default(table: Dict, key: Value, default: Value) -> Value | None:
    if table.is_watched:
        return None
    with closed():
        found = setdefault(table, key, default)
    return found


# Displays


@primitive(is_unique=True)
def blank_dict(capacity: i64) -> Dict:
    return new_dict(int(capacity))


@primitive(is_unique=True)
def fill_dict(blank: Dict, key: Value, value: Value) -> None:
    with closed():
        blank.set(key, value)


@primitive(is_unique=True)
def blank_set() -> Set:
    return new_set()


@primitive(is_unique=True)
def fill_set(blank: Set, key: Value) -> None:
    with closed():
        blank.add(key)


# Loops


@primitive(reads="places")
def as_view(value: Value) -> View | None:
    view = cast(View, value)
    return view if isinstance(value, View) and not view.source.is_watched else None


@primitive(is_unique=True)
def iterator_over(table: Value) -> Value:
    return iterate(table)


def _declare_iterator(name: str, cls: type[DictIterator]) -> None:
    @primitive(f"as_iterator_of_{name}", is_unique=True)
    def checked(value: Value) -> DictIterator | None:
        if not is_exactly(value, cls):
            return None
        source = cast(DictIterator, value).source
        return cast(DictIterator, value) if source is None or not source.is_watched else None


_declare_iterator("keys", KeyIterator)
_declare_iterator("values", ValueIterator)
_declare_iterator("items", ItemIterator)


@primitive(writes="tables")
def next_entry(walker: DictIterator) -> tuple[i64, bool]:
    """Zero at the end."""
    index, expected_length = walker.index, walker.expected_length
    try:
        return cast(i64, walker.advance()), False
    except Pending:
        tile.raised, walker.index, walker.expected_length = None, index, expected_length
        return i64(0), True


@primitive(is_unique=True)
def entry_key(entry: Entry) -> Value:
    return entry.key


@primitive(is_unique=True)
def entry_value(entry: Entry) -> Value:
    return entry.value


@primitive()
def as_iterator_of_members(value: Value) -> tuple[SetIterator, bool]:
    return cast(SetIterator, value), not is_exactly(value, SetIterator)


@primitive(writes="tables")
def next_member(walker: SetIterator) -> i64:
    """Zero at the end. An iterator that complains once does so again."""
    return cast(i64, set_next(walker))
