"""Compiled patterns, and the ways to look for their matches."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Embedded, Ptr, Tail, i32, local, size_of

from ...image.natives import BuiltinModule, function, getter, method, written_in_python
from ...image.types import builtin_type
from ...memory.heap import checked_size, new
from ...objects.buffers import is_buffer
from ...objects.classes import subscriptable
from ...objects.dict import Dict, new_dict
from ...objects.int import index_of
from ...objects.list import List, new_list
from ...objects.mapping_proxy import make_mapping_proxy
from ...objects.singletons import or_none
from ...objects.slice import FARTHEST
from ...objects.str import Str
from ...objects.text.strings import String, string_of
from ...objects.tuple import Tuple, tuple_of
from ...protocols.iteration import iterator_itself
from ...values import Object, Value
from .match import Match, new_match, piece_of
from .matcher import UNSET, Instruction, Matcher, Operation
from .sets import CharacterSet, Folding

_FIELDS = 4
_TRAILING_FAILS = 3  # No instruction goes on farther than this without a jump.
_MOST_REGISTERS = 1 << 20


@builtin_type("re.Pattern")
class Pattern(Object):
    """A compiled regular expression."""

    source: Value
    sets: Tuple
    names: Dict  # The numbers of the named groups.
    opening: Instruction | None  # What takes the first character of every match, if that is known.
    flags: int
    groups: int
    first_mark: int  # The registers before this are for loops and lookarounds.
    register_count: int
    instructions: Tail[Embedded[Instruction]]

    def subject(self, value: Value) -> String:
        if not isinstance(value, Str) and not is_buffer(value):
            raise TypeError(f"expected string or bytes-like object, got '{value.type.name}'")
        if isinstance(self.source, Str) and not isinstance(value, Str):
            raise TypeError("cannot use a string pattern on a bytes-like object")
        if isinstance(value, Str) and not isinstance(self.source, Str):
            raise TypeError("cannot use a bytes pattern on a string-like object")
        return string_of(value)


def _is_sound(pattern: Pattern, number: int, count: int) -> bool:
    instruction = pattern.instructions[number]
    if not 0 <= instruction.register < pattern.register_count - 1:
        return False
    if instruction.operation >= Operation.JUMP:
        return 0 <= number + instruction.first <= count
    if instruction.operation == Operation.MEMBER:
        sets = pattern.sets
        is_there = 0 <= instruction.first < sets.length
        return is_there and isinstance(sets.items[instruction.first], CharacterSet)
    return instruction.first >= 0


def _opening_of(pattern: Pattern) -> Instruction | None:
    number = 0
    while pattern.instructions[number].operation in (Operation.SAVE, Operation.ANCHOR):
        number += 1
    first = pattern.instructions[number]
    if first.operation in (Operation.RUN, Operation.LAZY_RUN) and first.first > 0:
        first = pattern.instructions[number + 1]
    return first if Operation.CHARACTER <= first.operation <= Operation.MEMBER else None


regex = BuiltinModule("_regex")


@function(regex)
def assemble(
    source: Value, flags: int, code: Value, sets: Tuple, names: Dict, groups: int, scratch: int, /
) -> Pattern:
    """The code has four numbers for each instruction, and numbers its scratch from -1 down."""
    numbers = tuple_of(code)
    count = numbers.length // _FIELDS
    if not (0 <= groups < _MOST_REGISTERS and 0 <= scratch < _MOST_REGISTERS):
        raise OverflowError("the regular expression is too large")
    made = new(Pattern, checked_size(count + _TRAILING_FAILS, size_of(Instruction)))
    made.source, made.flags, made.sets, made.names = source, flags, sets, names
    made.groups, made.first_mark = groups, scratch
    made.register_count = scratch + 2 * (groups + 1) + 1
    for index in range(count * _FIELDS):
        cast(Ptr[i32], made.instructions)[index] = index_of(numbers.items[index])
    for number in range(count):
        made.instructions[number].register += scratch
        if not _is_sound(made, number, count):
            raise RuntimeError("invalid code for a regular expression")
    made.opening = _opening_of(made)
    return made


@builtin_type("_regex.Scanner")
class Scanner(Object):
    """Finds one match after another."""

    pattern: Pattern
    string: Value
    start: int
    end: int
    position: int  # Where the next match may start; UNSET once there are no more.
    was_empty: bool

    def begin(self, pattern: Pattern, string: Value, start: int, end: int) -> None:
        length = pattern.subject(string).length
        self.pattern, self.string = pattern, string
        self.start, self.end = min(max(start, 0), length), min(max(end, 0), length)
        self.position = self.start

    def advance(self, is_search: bool, must_reach_end: bool = False) -> Match | None:
        matcher, string = local(Matcher), string_of(self.string)
        end = min(self.end, string.length)
        if not 0 <= self.position <= end:
            return None
        matcher.prepare(self.pattern, string, end)
        matcher.must_reach_end = must_reach_end
        matcher.forbidden_end = self.position if self.was_empty else UNSET
        start, stop = matcher.find(self.position, is_search)
        self.position, self.was_empty = stop, start == stop
        return None if stop == UNSET else new_match(self, start, stop, matcher.marks)


def _match_once(
    pattern: Pattern, string: Value, start: int, end: int, is_search: bool, is_full: bool
) -> Value:
    scanner = local(Scanner)
    scanner.begin(pattern, string, start, end)
    return or_none(scanner.advance(is_search, is_full))


@method(Pattern, "match")
def match_start(self: Pattern, /, string: Value, pos: int = 0, endpos: int = FARTHEST) -> Value:
    return _match_once(self, string, pos, endpos, is_search=False, is_full=False)


@method(Pattern)
def fullmatch(self: Pattern, /, string: Value, pos: int = 0, endpos: int = FARTHEST) -> Value:
    return _match_once(self, string, pos, endpos, is_search=False, is_full=True)


@method(Pattern)
def search(self: Pattern, /, string: Value, pos: int = 0, endpos: int = FARTHEST) -> Value:
    return _match_once(self, string, pos, endpos, is_search=True, is_full=False)


@method(Pattern, "finditer", "scanner")
def finditer(self: Pattern, /, string: Value, pos: int = 0, endpos: int = FARTHEST) -> Scanner:
    made = new(Scanner)
    made.begin(self, string, pos, endpos)
    return made


@method(Pattern)
def findall(self: Pattern, /, string: Value, pos: int = 0, endpos: int = FARTHEST) -> List:
    scanner, found = finditer(self, string, pos, endpos), new_list()
    while (match := scanner.advance(is_search=True)) is not None:
        nothing = piece_of(string, 0, 0)
        found.append(
            match.groups(nothing) if self.groups > 1 else match.group(self.groups, nothing)
        )
    return found


@method(Scanner, "__next__")
def next_match(self: Scanner, /) -> Value | None:
    return self.advance(is_search=True)


@method(Scanner, "search")
def scanner_search(self: Scanner, /) -> Value:
    return or_none(self.advance(is_search=True))


@method(Scanner, "match")
def scanner_match(self: Scanner, /) -> Value:
    return or_none(self.advance(is_search=False))


@getter(Pattern, "pattern")
def pattern_source(self: Pattern, /) -> Value:
    return self.source


@getter(Pattern, "flags")
def pattern_flags(self: Pattern, /) -> int:
    return self.flags


@getter(Pattern, "groups")
def pattern_groups(self: Pattern, /) -> int:
    return self.groups


@getter(Pattern)
def groupindex(self: Pattern, /) -> Value:
    return make_mapping_proxy(self.names) if self.names.length else new_dict()


method(Scanner, "__iter__")(iterator_itself)
subscriptable(Pattern)
written_in_python(
    Pattern,
    "re",
    *"__repr__ __eq__ __hash__ __reduce__ __copy__ __deepcopy__".split(),
    prefix="_pattern_",
)
regex.add(Pattern=Pattern, Match=Match, CharacterSet=CharacterSet)
regex.add(**{constant.name: int(constant) for constant in (*Operation, *Folding)})
