"""Leaving native code: puts what it held in machine words back into the interpreter's frames.

Each exit has a recipe, made of the steps in `ipupyc.protocol.native`. A function that was called
with no frame cannot have one until its callers do. So it sets its words aside, *stranded*, and each
caller leaves in turn. The outermost, which has a frame, then follows all the recipes in order.
"""

from __future__ import annotations

from typing import Annotated, cast

from ipupyc.lower.subset import (
    Inline,
    Pending,
    Ptr,
    Struct,
    Tail,
    address,
    cold,
    float_from_bits,
    i32,
    i64,
    noinline,
    size_of,
    stack,
    u8,
    u64,
)
from ipupyc.protocol.native import RECIPE_ROOM, WORTHWHILE_LAPS, Action

from ..image.types import shape_of, type_of
from ..interpreter.frames import Frame, push_frame
from ..interpreter.variables import assign_global
from ..memory.heap import close_reserve, new, try_allocate
from ..objects.containers.iterators import Enumerate, Reversed, Zip
from ..objects.containers.list_methods import ReverseListIterator
from ..objects.containers.range_methods import make_range
from ..objects.exception import is_raising, raise_memory_error
from ..objects.function import Function
from ..objects.int import make_int, make_unsigned
from ..objects.list import List
from ..objects.range import RangeIterator
from ..objects.singletons import make_bool
from ..objects.tuple import tuple_from
from ..protocols.iteration import iterate
from ..tile import tile
from ..values import Object, Value, foreign_float
from .frames import stand_at
from .iterators import move_iterator
from .numbers import box_mixed
from .primitives import primitive

RAISING = -1  # What `leave` gives, in place of a number of laps, with an exception in flight.


class Stranded(Object):
    callee: Stranded | None
    recipe: Ptr[i32]
    words: Tail[Value]  # Only some are values, but any word is safe to scan.


class _Kitchen(Struct):
    """Follows recipes."""

    frame: Frame
    result: Ptr[Value] | None  # Where the next frame's result will go, once this one is whole.
    step: Ptr[i32]
    word: Ptr[i64]
    depth: int
    laps: int
    values: Annotated[Ptr[Value], Inline(RECIPE_ROOM)]
    kept: Annotated[Ptr[Value], Inline(RECIPE_ROOM)]

    def number(self) -> int:
        self.step += 1
        return self.step[-1]

    def take(self) -> i64:
        self.word += 1
        return self.word[-1]

    def pop(self) -> Value:
        self.depth -= 1
        return self.values[self.depth]

    def follow(self, recipe: Ptr[i32], words: Ptr[i64]) -> None:
        self.step, self.word = recipe, words
        while (action := self.number()) != Action.END:
            if action == Action.TO_REGISTER:
                self.frame[self.number()] = self.pop()
            elif action == Action.TO_GLOBAL:
                assign_global(self.frame, self.number(), self.pop())
            elif action == Action.IF_SET:
                steps, words_passed = self.number(), self.number()
                if not self.take():
                    self.step, self.word = self.step + steps, self.word + words_passed
            elif action == Action.ADVANCE:
                move_iterator(cast(Value, u64(self.take())), self.take() + self.take())
            elif action == Action.LAPS:
                self.laps = int(min(self.take(), WORTHWHILE_LAPS)) * self.number()
            elif action == Action.KEEP:
                self.kept[self.number()] = self.values[self.depth - 1]
            elif action == Action.BEGIN:
                function = cast(Function, self.pop())
                if self.result is not None:
                    self.frame = push_frame(function)
                    self.frame.result, self.result = self.result, None
            elif action == Action.AT:
                stand_at(self.frame, self.number())
            elif action == Action.RESUME:
                self.frame.pc -= 1
            elif action == Action.RAISE:
                self.laps = RAISING
            elif action == Action.CALLING:
                register = self.number()
                is_read = register >= 0
                self.result = self.frame.registers + register if is_read else address(tile.unwanted)
            else:
                made = self._make(action)
                self.values[self.depth] = made
                self.depth += 1

    def _make(self, action: int) -> Value:
        if action == Action.INT:
            return make_int(self.take())
        if action == Action.FLOAT:
            return foreign_float(float_from_bits(u64(self.take())))
        if action == Action.OBJECT:
            return cast(Value, u64(self.take()))
        return self._make_rarer(action)

    @noinline
    def _make_rarer(self, action: int) -> Value:
        if action == Action.WORD:
            return make_unsigned(u64(self.take()))
        if action == Action.BOOL:
            return make_bool(self.take() != 0)
        if action == Action.MIXED:
            return box_mixed(float_from_bits(u64(self.take())), self.take() != 0)
        if action == Action.AGAIN:
            return self.kept[self.number()]
        if action == Action.EMPTY:
            return cast(Value, None)
        if action == Action.RANGE:
            return make_range(make_int(self.take()), make_int(self.take()), make_int(self.take()))
        if action == Action.TUPLE or action == Action.ZIP:
            length = self.number()
            self.depth -= length
            items = tuple_from(self.values + self.depth, length)
            if action == Action.TUPLE:
                return items
            zipped = new(Zip)
            zipped.iterators = items
            return zipped
        return self._make_iterator(action)

    def _make_iterator(self, action: int) -> Value:
        if action == Action.COUNTER:
            counter = new(RangeIterator)
            counter.upcoming, counter.step, counter.remaining = (
                self.take(),
                self.take(),
                self.take(),
            )
            move_iterator(counter, self.take() - counter.remaining)
            return counter
        source = self.pop()
        if action == Action.WALKER:
            walker = iterate(source)
            move_iterator(walker, self.take())
            return walker
        if action == Action.ENUMERATE:
            counted = new(Enumerate)
            counted.iterator, counted.count = source, make_int(self.take() + self.take())
            return counted
        remaining = int(self.take() - self.take())
        if isinstance(source, List):
            of_list = new(ReverseListIterator)
            of_list.source, of_list.index = source, remaining - 1
            return of_list
        backwards = new(Reversed)
        backwards.source, backwards.remaining = source, remaining
        return backwards


@primitive(is_unique=True)
def strand(recipe: Ptr[i32], words: Ptr[i64], count: i64) -> None:
    """Leave a function that has no frame."""
    _strand(recipe, words, int(count))


@cold
def _strand(recipe: Ptr[i32], words: Ptr[i64], count: int) -> None:
    block = try_allocate(shape_of(Stranded), size_of(Stranded) + count * size_of(Value))
    if block is None:
        tile.has_lost_stranded = True
        return
    made = cast(Stranded, block)
    made.callee, made.recipe, tile.stranded = tile.stranded, recipe, made
    for index in range(count):
        cast(Ptr[i64], made.words)[index] = words[index]


@primitive(is_unique=True)
def leave(frame: Frame, recipe: Ptr[i32], words: Ptr[i64]) -> i64:
    """Leave for good. `tile.frame` is then the innermost frame, and its pc where to go on."""
    return _leave(frame, recipe, words)


@noinline
def _leave(frame: Frame, recipe: Ptr[i32], words: Ptr[i64]) -> int:
    kitchen = cast(_Kitchen, stack(u8, size_of(_Kitchen)))
    kitchen.frame, kitchen.result, kitchen.depth, kitchen.laps = frame, None, 0, 0
    callee, tile.stranded = tile.stranded, None
    # The frame's handlers may be there to catch a MemoryError, so a full heap must not stop this.
    was_open, tile.heap.is_reserve_open = tile.heap.is_reserve_open, True
    try:
        kitchen.follow(recipe, words)
        if tile.has_lost_stranded:
            raise_memory_error()
        while callee is not None:
            kitchen.follow(callee.recipe, cast(Ptr[i64], callee.words))
            callee = callee.callee
    except Pending:
        tile.has_lost_stranded = False
        if kitchen.result is None:
            # The frame is only partly filled in, so its handlers cannot run.
            tile.frame = cast(Frame, kitchen.frame.caller)
        return RAISING
    if kitchen.laps != RAISING and tile.raised is not None:
        if is_raising(type_of(KeyboardInterrupt)):  # It comes once, so it cannot be dropped.
            tile.frame.pc += 1
            kitchen.laps = RAISING
    if kitchen.laps == RAISING:
        tile.heap.is_reserve_open = was_open
        return RAISING
    # A primitive's exception is dropped. The interpreter raises it again, and needs the reserve.
    if not was_open or tile.raised is not None:
        close_reserve()
    tile.raised = None
    return kitchen.laps
