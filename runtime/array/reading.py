"""What tiles read from the host: standard input, and their shares of `--data`.

All tiles read one stream. A tile that wants some of it ends its superstep, and the controller then
serves the readers in tile order, so who gets which line depends only on the program.
"""

from __future__ import annotations

from typing import cast

from ipupyc.lower.subset import Embedded, Ptr, Struct, address, atomic_add, local, u8
from ipupyc.protocol import Event

from ..vm.image.natives import BuiltinModule, function
from ..vm.objects.bytes import Bytes, bytes_from
from ..vm.objects.exception import raise_memory_error
from ..vm.objects.str import Str, new_str, shift_for, store_character, text
from ..vm.objects.utf8 import decode_character
from ..vm.tile import poll, tile
from ..vm.values import Value
from . import port
from .buffers import Buffer
from .lanes import suspend
from .state import Array, Slot

WANTED = 1
SERVED = 2
_TOO_LARGE = 3
_CUT_OFF = 4


class Request(Struct):
    status: int
    most: int  # Bytes or characters. Negative for no limit.
    is_text: bool
    is_line: bool
    start: int  # The answer, as a stretch of `Input.text`.
    size_bytes: int


class Input(Struct):
    """What the host has read. Answers stay in `text` until their tiles have run again."""

    text: Embedded[Buffer]
    taken_bytes: int
    has_ended: bool
    is_cut_off: bool  # The host is ending the run, and reads no more.
    reader_count: int


def serve_input(array: Array, slots: Ptr[Slot], count: int) -> None:
    """Between supersteps: answer those of the suspended tiles that wait for input."""
    source = array.input
    if source.reader_count == 0:
        return
    with array.modules.lock.held():
        if 2 * source.taken_bytes > source.text.length:
            _drop_taken(source)
        source.is_cut_off = False
        for index in range(count):
            if slots[index].request.status == WANTED:
                _serve(array, slots[index].request)
                atomic_add(address(source.reader_count), -1)


def _drop_taken(source: Input) -> None:
    rest = local(Buffer)
    rest.append(source.text.data + source.taken_bytes, source.text.length - source.taken_bytes)
    source.text.swap(rest)
    source.taken_bytes = 0
    rest.release()


def _serve(array: Array, request: Request) -> None:
    source, size, left = array.input, 0, request.most
    owed = 0  # The bytes that the last character still lacks.
    while left or owed:
        if source.taken_bytes + size == source.text.length and not _fetch(array):
            break
        byte = source.text.data[source.taken_bytes + size]
        if owed and byte & 0xC0 == 0x80:
            owed -= 1
        elif left:
            left -= 1
            owed = int(byte >= 0xC0) + int(byte >= 0xE0) + int(byte >= 0xF0)
            owed *= int(request.is_text)
        else:
            break
        size += 1
        if size > array.tile_bytes:
            request.status = _TOO_LARGE
            return
        if request.is_line and byte == ord("\n"):
            break
    if source.is_cut_off:
        request.status = _CUT_OFF
    else:
        request.status, request.start, request.size_bytes = SERVED, source.taken_bytes, size
        source.taken_bytes += size


def _fetch(array: Array) -> bool:
    """Get more input, if there is any."""
    source, mailbox = array.input, array.mailbox
    if source.has_ended or source.is_cut_off:
        return False
    if array.is_private:
        if (character := port.read_input()) >= 0:
            source.text.append(cast(Ptr[u8], address(character)), 1)
        return character >= 0
    mailbox.ask(Event.INPUT, cast(Ptr[u8], b""), 0)
    source.text.append(mailbox.answer.data, mailbox.answer.length)
    source.is_cut_off = mailbox.answer_kind == 0
    source.has_ended = not source.is_cut_off and mailbox.answer.length == 0
    return mailbox.answer.length != 0


_module = BuiltinModule("_input")


@function(_module)
def read(most: int, is_text: bool, is_line: bool, /) -> Bytes:
    """Up to so many bytes or characters, and perhaps only to the end of a line."""
    slot = cast(Slot, tile.embedder)
    source, request = slot.array.input, slot.request
    request.most, request.is_text, request.is_line = most, is_text, is_line
    if slot.array.is_private:
        port.flush_output()
    while True:
        poll()
        request.status = WANTED
        atomic_add(address(source.reader_count), 1)
        suspend(slot)
        if request.status == _TOO_LARGE:
            raise_memory_error()
        if request.status == SERVED:
            return bytes_from(source.text.data + request.start, request.size_bytes)


def own_data() -> Value:
    """What `__tiledata` finds. It is copied into the tile when it is first used."""
    slot = cast(Slot, tile.embedder)
    shares = slot.array.data_shares
    if shares is None:
        return text("")
    share = shares[slot.id]
    if slot.array.is_data_text:
        return _decode(share.data, share.size_bytes)
    return bytes_from(share.data, share.size_bytes)


def _decode(data: Ptr[u8], size_bytes: int) -> Str:
    """Measure valid UTF-8 first, so that a share needs room only for the string itself."""
    offset, length, widest = 0, 0, 0
    while offset < size_bytes:
        character, size = decode_character(data + offset, size_bytes - offset)
        offset, length, widest = offset + size, length + 1, max(widest, character)
    made, offset = new_str(length, shift_for(widest)), 0
    for index in range(length):
        character, size = decode_character(data + offset, size_bytes - offset)
        store_character(made.data, made.shift, index, character)
        offset += size
    return made
