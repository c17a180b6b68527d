"""What a successful match gives."""

from __future__ import annotations

from ipupyc.lower.subset import Ptr, Tail, i32, size_of

from ...image.natives import getter, method, written_in_python
from ...image.types import builtin_type
from ...memory.heap import new
from ...objects.builtin import Rest
from ...objects.bytes import bytes_from
from ...objects.classes import subscriptable
from ...objects.dict import Dict, new_dict
from ...objects.int import clamped_index_of, has_index
from ...objects.singletons import NONE
from ...objects.text.strings import string_of
from ...objects.tuple import Tuple, make_tuple, new_tuple
from ...values import Object, Value, small_int
from .matcher import UNSET
from .pattern import Pattern, Scanner


@builtin_type("re.Match")
class Match(Object):
    """Where a regular expression, and each of its groups, matched."""

    pattern: Pattern
    string: Value
    start: i32  # Of the stretch that was searched.
    end: i32
    last_closed: i32
    marks: Tail[i32]  # The two ends of each group.

    def number_of(self, group: Value) -> int:
        found = group if has_index(group) else self.pattern.names.get(group)
        if found is not None:
            number, _ = clamped_index_of(found)
            if 0 <= number <= self.pattern.groups:
                return int(number)
        raise IndexError("no such group")

    def group(self, number: int, default: Value) -> Value:
        start = self.marks[2 * number]
        return (
            default if start == UNSET else piece_of(self.string, start, self.marks[2 * number + 1])
        )

    def groups(self, default: Value) -> Tuple:
        made = new_tuple(self.pattern.groups)
        for index in range(made.length):
            made.items[index] = self.group(index + 1, default)
        return made


def piece_of(subject: Value, start: int, stop: int) -> Value:
    """A part of what was searched, as a str or as bytes."""
    string = string_of(subject)  # A bytearray may have shrunk.
    stop = min(stop, string.length)
    start = min(start, stop)
    if string.is_unicode:
        return string.part(start, stop)
    return bytes_from(string.data + start, stop - start)


def new_match(scanner: Scanner, start: int, stop: int, marks: Ptr[i32]) -> Match:
    count = 2 * (scanner.pattern.groups + 1)
    made = new(Match, count * size_of(i32))
    made.pattern, made.string = scanner.pattern, scanner.string
    made.start, made.end, made.last_closed = scanner.start, scanner.end, marks[0]
    made.marks[0], made.marks[1] = min(start, stop), stop
    for index in range(2, count, 2):
        is_set = 0 <= marks[index] <= marks[index + 1]
        made.marks[index] = marks[index] if is_set else UNSET
        made.marks[index + 1] = marks[index + 1] if is_set else UNSET
    return made


@method(Match, "__getitem__")
def one_group(self: Match, group: Value, /) -> Value:
    return self.group(self.number_of(group), NONE)


@method(Match, "group")
def some_groups(self: Match, groups: Rest, /) -> Value:
    if groups.length <= 1:
        return one_group(self, groups.items[0] if groups.length else small_int(0))
    made = new_tuple(groups.length)
    for index in range(groups.length):
        made.items[index] = one_group(self, groups.items[index])
    return made


@method(Match, "groups")
def all_groups(self: Match, /, default: Value = NONE) -> Tuple:
    return self.groups(default)


@method(Match)
def groupdict(self: Match, /, default: Value = NONE) -> Dict:
    made = new_dict(self.pattern.names.length)
    for name, number in self.pattern.names.items():
        made.set(name, self.group(self.number_of(number), default))
    return made


@method(Match, "start")
def group_start(self: Match, group: Value | None = None, /) -> int:
    return self.marks[0 if group is None else 2 * self.number_of(group)]


@method(Match, "end")
def group_end(self: Match, group: Value | None = None, /) -> int:
    return self.marks[1 if group is None else 2 * self.number_of(group) + 1]


@method(Match)
def span(self: Match, group: Value | None = None, /) -> Tuple:
    return make_tuple(small_int(group_start(self, group)), small_int(group_end(self, group)))


@getter(Match)
def regs(self: Match, /) -> Tuple:
    made = new_tuple(self.pattern.groups + 1)
    for index in range(made.length):
        made.items[index] = span(self, small_int(index))
    return made


@getter(Match, "re")
def match_pattern(self: Match, /) -> Pattern:
    return self.pattern


@getter(Match, "string")
def match_string(self: Match, /) -> Value:
    return self.string


@getter(Match)
def pos(self: Match, /) -> int:
    return self.start


@getter(Match)
def endpos(self: Match, /) -> int:
    return self.end


@getter(Match)
def lastindex(self: Match, /) -> Value:
    return NONE if self.last_closed == UNSET else small_int(self.last_closed)


@getter(Match)
def lastgroup(self: Match, /) -> Value:
    for name, number in self.pattern.names.items():
        if number is small_int(self.last_closed):
            return name
    return NONE


subscriptable(Match)
written_in_python(Match, "re", "__repr__", "__copy__", "__deepcopy__", prefix="_match_")
