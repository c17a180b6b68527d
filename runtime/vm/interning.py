"""Keeps one copy of each string that loaded units have, and none of those that the image has."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Ptr, Static, Struct, Tail, later, size_of, u32

from .image.objects import STRINGS, string_hash
from .memory.heap import checked_size, new
from .objects.str import Str
from .values import Object

_FIRST_CAPACITY = 64


class Strings(Object):
    items: Tail[Str]


class Interned(Object):
    """A string is at its hash's place or soon after. Some places are always empty."""

    places: Ptr[Str | None]
    capacity: int
    count: int

    def keep(self, string: Str) -> Str:
        if 4 * self.count >= 3 * self.capacity:
            self._grow()
        place = _place_of(string, self.places, self.capacity)
        if place[0] is None:
            place[0] = string
            self.count += 1
        return cast(Str, place[0])

    def _grow(self) -> None:
        capacity = max(2 * self.capacity, _FIRST_CAPACITY)
        places = cast("Ptr[Str | None]", new_strings(capacity))
        for index in range(self.capacity):
            if (string := self.places[index]) is not None:
                _place_of(string, places, capacity)[0] = string
        self.places, self.capacity = places, capacity


def new_strings(count: int) -> Ptr[Str]:
    return new(Strings, checked_size(count, size_of(int))).items


def _place_of(string: Str, places: Ptr[Str | None], capacity: int) -> Ptr[Str | None]:
    index = int(string.hash() % u32(capacity))
    while (other := places[index]) is not None:
        if other.hash() == string.hash() and other.equals(string):
            break
        index = index + 1 if index + 1 < capacity else 0
    return places + index


class _ImageStrings(Struct):
    capacity: int
    places: Tail[Str | None]


def _lay_out_image_strings(_: object) -> dict[str, object]:
    places: list[Str | None] = [None] * (len(STRINGS) * 4 // 3)
    for text, string in STRINGS.items():
        index = string_hash(text) % len(places)
        while places[index] is not None:
            index = (index + 1) % len(places)
        places[index] = string
    return {"capacity": len(places), "places": places}


_IN_IMAGE = cast(
    _ImageStrings, Static(_ImageStrings, "image strings", later(_lay_out_image_strings, last=True))
)


def intern(string: Str, interned: Interned | None) -> Str:
    if (known := _place_of(string, _IN_IMAGE.places, _IN_IMAGE.capacity)[0]) is not None:
        return known
    return string if interned is None else interned.keep(string)
