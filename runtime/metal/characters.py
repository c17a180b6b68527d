"""Unicode's tables stay on the host, in the image's file. A core fetches what lies beyond ASCII."""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Embedded, Ptr, i32, size_of, table, u8, variable
from ipupyc.protocol.metal import Request

from ..vm.modules import unicode_data
from ..vm.objects.text import unicode
from ..vm.objects.text.unicode import BLOCK_BITS, Record
from .standing_in import replaces
from .window import ask

_ASCII = 0x80
_OWN = unicode.Tables(_ASCII)
_NUMBERS: Ptr[u8] = table(u8, list(_OWN.blocks)[-1])
_RECORDS: Ptr[Record] = table(Embedded[Record], _OWN.rows())


class Fetched(Record):
    character: int


_LATEST = variable(Fetched)


def _fetch(place: Ptr[u8], size_bytes: int) -> int:
    return ask(Request.FETCH, cast(int, place), size_bytes)


@replaces(unicode.record_of)
def _record_of(character: int) -> Record:
    if character < _ASCII:
        return _RECORDS[_NUMBERS[character]]
    if character != _LATEST.character:
        block = _fetch(cast(Ptr[u8], unicode.BLOCKS + (character >> BLOCK_BITS)), 2)
        index = (block << BLOCK_BITS) + character % (1 << BLOCK_BITS)
        source = unicode.RECORDS[_fetch(cast(Ptr[u8], unicode.NUMBERS + index), 2)]
        for offset in range(0, size_of(Record), 4):
            word = _fetch(cast(Ptr[u8], source) + offset, 4)
            cast(Ptr[i32], cast(Ptr[u8], _LATEST) + offset)[0] = word
        _LATEST.character = character
    return _LATEST


@replaces(unicode.expansion_at)
def _expansion_at(index: int) -> int:
    return _fetch(cast(Ptr[u8], unicode.EXPANSIONS + index), 4)


@replaces(unicode_data.word_at)
def _word_at(place: Ptr[u8]) -> int:
    return _fetch(place, 4)
