"""Strings always hold their own characters: a spool would waste more than a small heap has."""

from __future__ import annotations

from ipupyc.lower.subset import Ptr, u8

from ..metal.standing_in import replaces
from ..vm.objects import concatenation
from ..vm.objects import str as strs
from ..vm.objects.builtin import Builtin
from ..vm.objects.str import Str, copy_characters, new_str, shift_for, store_character, text
from ..vm.objects.type import Type


@replaces(Str.data.fget)  # type: ignore[attr-defined]
def _data(self: Str) -> Ptr[u8]:
    return self.own


@replaces(concatenation.concatenated)
def _concatenated(left: Str, right: Str) -> Str:
    made = new_str(left.length + right.length, max(left.shift, right.shift))
    copy_characters(made.own, made.shift, left.own, left.shift, left.length)
    rest = made.own + (left.length << made.shift)
    copy_characters(rest, made.shift, right.own, right.shift, right.length)
    return made


@replaces(Builtin.shown_name.fget)  # type: ignore[attr-defined]
def _shown_name(self: Builtin) -> Str:
    """Most programs can reach this message, and need no `Writer` otherwise."""
    owner = self.owner
    if not isinstance(owner, Type):
        return self.name
    if self.name is text("__new__") or self.name is text("__init__"):
        return owner.qualified_name
    return _concatenated(_concatenated(owner.qualified_name, text(".")), self.name)


@replaces(strs.str_of_character)
def _character(character: int) -> Str:
    """The table of the first 256 would take a quarter of a tile."""
    made = new_str(1, shift_for(character))
    store_character(made.own, made.shift, 0, character)
    return made
