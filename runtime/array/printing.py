"""Where a tile's text goes: to a block's `stdout=` buffer, or through the tile's slot to the host.

A slot holds a bounded amount. A tile that fills it ends its superstep, at the end of a line if it
can, so endless printing takes no more memory than a little does.
"""

from ipupyc.lower.subset import Ptr, u8
from ipupyc.protocol import RecordKind

from ..vm.objects.utf8 import start_of_character
from . import port
from .lanes import suspend
from .state import Slot

_NEWLINE = ord("\n")

# Each tile's share of the total, within these bounds, is the text after which it looks for the end
# of a line to stop at. A line that runs on to twice that is cut.
_TOTAL_BYTES = 128 * 2**20
_LEAST_BYTES = 4 * 2**10
_MOST_BYTES = 64 * 2**10


def print_to_host(slot: Slot, kind: int, text: Ptr[u8], size_bytes: int) -> None:
    """Send whole UTF-8 characters to the host's STDOUT or STDERR. The tile may suspend."""
    if slot.array.is_private:
        _print_privately(kind, text, size_bytes)
        return
    if slot.array.prints_directly:
        _print_directly(slot, kind, text, size_bytes)
        return
    buffer = slot.stdout if kind == RecordKind.STDOUT else slot.stderr
    limit = min(max(_TOTAL_BYTES // slot.array.tile_count, _LEAST_BYTES), _MOST_BYTES)
    if size_bytes == 0 and buffer.length:  # A flush.
        suspend(slot)
    while size_bytes:
        count, is_full = _portion(text, size_bytes, limit - buffer.length, limit)
        buffer.append(text, count)
        text += count
        size_bytes -= count
        if is_full:
            suspend(slot)


def _portion(text: Ptr[u8], size_bytes: int, room_bytes: int, grace_bytes: int) -> tuple[int, bool]:
    """How much of the text to take now, and whether the superstep ends after it."""
    most = room_bytes + grace_bytes
    for index in range(max(room_bytes - 1, 0), min(size_bytes, most)):
        if text[index] == _NEWLINE:
            return index + 1, True
    if size_bytes <= most:
        return size_bytes, False
    return start_of_character(text, most), True


def _print_directly(slot: Slot, kind: int, text: Ptr[u8], size_bytes: int) -> None:
    """A lone tile has no order among tiles to keep, so the host may have its text at any time."""
    mailbox = slot.array.mailbox
    while size_bytes:
        count = size_bytes if size_bytes <= _MOST_BYTES else start_of_character(text, _MOST_BYTES)
        with mailbox.reporting():
            if not mailbox.outbox.ends_in_record(kind):
                mailbox.outbox.begin_record(kind, slot.id)
            mailbox.outbox.extend_record(text, count)
        text += count
        size_bytes -= count


def _print_privately(kind: int, text: Ptr[u8], size_bytes: int) -> None:
    """Share C's own buffer with the program, so that what the two languages print is in order."""
    if kind == RecordKind.STDERR:
        port.write_error(text, size_bytes)
    elif size_bytes:
        port.write_output(text, size_bytes)
    else:
        port.flush_output()
