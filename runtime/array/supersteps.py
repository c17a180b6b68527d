"""Supersteps: every active tile runs until it ends or suspends, and then the array takes stock.

What the host hears depends only on the program: tiles run in any order on any thread, but their
output is gathered afterwards, in tile order. The cost is in proportion to the active tiles.
"""

from typing import cast

from ipupyc.lower.subset import Ptr, callback, u8
from ipupyc.protocol import RecordKind

from .buffers import Buffer
from .interpreters import discard_interpreter
from .lanes import forget_current_slot, run_on_lane
from .reading import serve_input
from .state import Array, Slot
from .work import do_work


def activate(slot: Slot) -> None:
    """Add a tile, above all added before, to those that `run_active_tiles` will start."""
    array = slot.array
    slot.has_failed = False
    array.active[array.active_count] = slot
    array.active_count += 1


def run_active_tiles(array: Array) -> None:
    """Run supersteps until all the tiles have ended, or one has failed, or the host says stop."""
    while array.active_count and not array.has_failed and not array.is_stopping:
        array.pool.run(_run_lane, array.opaque, _fill_lanes(array))
        _take_stock(array)
        array.disk.make_move()
        serve_input(array, array.active, array.active_count)
    for index in range(array.active_count):
        _discard(array.active[index])
    array.active_count = 0


def _fill_lanes(array: Array) -> int:
    """Queue each active tile on its lane, and return how many lanes have work."""
    busy_count = 0
    for index in range(array.active_count):
        slot = array.active[index]
        lane = slot.lane
        if lane.first is None:
            lane.first = slot
            array.busy_lanes[busy_count] = lane
            busy_count += 1
        else:
            lane.last.next_in_lane = slot
        lane.last = slot
        slot.next_in_lane = None
    return busy_count


@callback
def _run_lane(context: Ptr[u8], index: int) -> None:
    array = cast(Array, context)
    lane = array.busy_lanes[index]
    slot = lane.first
    lane.first = None
    while slot is not None and not array.is_stopping:
        run_on_lane(slot, do_work)
        if slot.has_failed and not array.is_private:
            # The superstep never ends if another tile loops in C++, so this cannot wait for that.
            with array.mailbox.reporting():
                _report_account(array.mailbox.outbox, slot)
        slot = slot.next_in_lane
    forget_current_slot()


def _take_stock(array: Array) -> None:
    """Pass on what the tiles have to tell, and keep active only those that have suspended."""
    has_news = False
    suspended_count = 0
    for index in range(array.active_count):
        slot = array.active[index]
        has_report = slot.stdout.length or slot.stderr.length or slot.account.length
        if has_report and not array.is_private:
            _report(slot)
            has_news = True
        if slot.is_suspended:
            array.active[suspended_count] = slot
            suspended_count += 1
    array.active_count = suspended_count
    if has_news:
        with array.mailbox.reporting():
            array.mailbox.outbox.begin_record(RecordKind.END_OF_SUPERSTEP, 0)


def _report(slot: Slot) -> None:
    outbox = slot.array.mailbox.outbox
    with slot.array.mailbox.reporting():
        _report_text(outbox, RecordKind.STDOUT, slot.id, slot.stdout)
        _report_text(outbox, RecordKind.STDERR, slot.id, slot.stderr)
        _report_account(outbox, slot)


def _report_account(outbox: Buffer, slot: Slot) -> None:
    outbox.append(slot.account.data, slot.account.length)
    slot.account.release()


def _report_text(outbox: Buffer, kind: int, tile: int, text: Buffer) -> None:
    if text.length:
        outbox.begin_record(kind, tile)
        outbox.extend_record(text.data, text.length)
        text.length = 0


def _discard(slot: Slot) -> None:
    """Forget a tile that will never resume."""
    if slot.is_suspended:
        slot.is_suspended = False
        slot.saved_exceptions.caught = None
        slot.saved_exceptions.uncaught_count = 0
        discard_interpreter(slot)
