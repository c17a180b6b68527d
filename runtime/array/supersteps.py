"""Supersteps: every active tile runs until it ends or suspends, and then the array takes stock.

What the host hears depends only on the program: tiles run in any order on any thread, but their
output and their messages are gathered afterwards, in tile order. A tile that waits is not active,
and the cost is in proportion to those that are.
"""

from typing import cast

from ipupyc.lower.subset import Ptr, address, atomic_add, callback, local, u8
from ipupyc.protocol import RecordKind, Wait

from .branches import await_turn
from .buffers import Buffer
from .exchange import make_moves
from .host_peer import attend_host
from .interpreters import discard_interpreter
from .lanes import forget_current_slot, run_on_lane
from .post import Verdict, choose_next, take_note
from .profiling import Stopwatch, bytes_to_deliver, now
from .ranks.notes import share_input, share_superstep
from .reading import serve_input
from .rounds import forget_round
from .state import Array, Crew, Slot
from .warming import warm_slot, warm_tile
from .work import do_work

# A superstep is light if a tile takes less than this, divided by the helpers that could share it.
_LIGHT_NANOSECONDS = 600
_LIGHT_STREAK = 4  # After so many, the next is expected to be light too.
_CHUNKS = 32  # How often that is checked.


def activate(crew: Crew, slot: Slot) -> None:
    """Add a tile, above all added before, to those that `run_active_tiles` will start."""
    slot.has_failed = False
    slot.crew, slot.rank = crew, crew.active_count
    crew.active[slot.rank] = crew.members[slot.rank] = slot
    crew.active_count += 1


def run_active_tiles(crew: Crew) -> None:
    """Run supersteps until all the tiles have ended, or one has failed, or the host says stop."""
    array = crew.array
    _begin(crew)
    # In a live array the others must run on after a failure, to leave their waits.
    while crew.active_count and (array.is_live or not array.has_failed) and not array.is_stopping:
        profile, tile_count = array.profile, crew.active_count
        start = 0 if profile is None else now()
        _run_superstep(crew)
        if array.link is not None:
            share_superstep(array.link, crew)
        if profile is None:
            _take_stock(crew)
        else:
            size_bytes, synced = bytes_to_deliver(crew), now()
            _take_stock(crew)
            profile.supersteps.add(tile_count, synced, start, size_bytes)
        array.disk.make_move()
        if array.link is None:
            serve_input(array, crew.active, crew.active_count)
        else:
            share_input(array.link, crew)
    if crew.was_cut_short:
        for rank in range(crew.member_count):
            _discard(crew.members[rank])
    forget_round(crew)
    crew.active_count = 0


def _begin(crew: Crew) -> None:
    array = crew.array
    crew.has_host = array.host.is_invited != 0
    if crew.has_host:
        array.host.is_invited = 0
        activate(crew, array.slots[array.tile_count])
    crew.member_count = crew.active_count
    crew.ended_count = crew.arrived_count = crew.is_abandoned = crew.light_streak = 0
    crew.verdict, crew.is_mismatched = Verdict.NONE, False


def _run_superstep(crew: Crew) -> None:
    """Many tiles that resume only briefly are run soonest by one thread, in order of address."""
    array, count = crew.array, crew.active_count
    is_crowd = array.pool.helper_count != 0 and count >= _CHUNKS and crew.active[0].is_suspended
    if not is_crowd or crew.fork is not None or array.link is not None:
        array.pool.run(_run_lane, cast(Ptr[u8], crew), _fill_lanes(crew, 0))
        return
    start, done, allowance = now(), 0, _LIGHT_NANOSECONDS // array.pool.helper_count
    while crew.light_streak >= _LIGHT_STREAK and done < count:
        end = min(done + count // _CHUNKS, count)
        for index in range(done, end):
            crew.active[index].next_in_lane = crew.active[index + 1] if index + 1 < end else None
        _run_queue(array, crew.active[done])
        done = end
        if now() - start > (done + _CHUNKS) * allowance:
            break
    array.pool.run(_run_lane, cast(Ptr[u8], crew), _fill_lanes(crew, done))
    crew.light_streak = crew.light_streak + 1 if now() - start <= count * allowance else 0


def _fill_lanes(crew: Crew, first: int) -> int:
    """Queue the active tiles from one on, each on its lane. Return how many lanes have work."""
    busy_count = 0
    for index in range(first, crew.active_count):
        slot = crew.active[index]
        if slot.is_elsewhere:
            continue
        if (last := crew.last_by_lane[slot.lane_index]) is None:
            crew.queues[busy_count] = slot
            busy_count += 1
        else:
            last.next_in_lane = slot
        crew.last_by_lane[slot.lane_index] = slot
        slot.next_in_lane = None
    return busy_count


@callback
def _run_lane(context: Ptr[u8], index: int) -> None:
    crew = cast(Crew, context)
    first = crew.queues[index]
    crew.last_by_lane[first.lane_index] = None
    if crew.fork is None:
        _run_queue(crew.array, first)
    else:
        with first.lane.lock.held():
            _run_queue(crew.array, first)


def _run_queue(array: Array, slot: Slot | None) -> None:
    profile, watch = array.profile, local(Stopwatch)
    first, silent_count = slot, 0
    while slot is not None and not array.is_stopping:
        if (following := slot.next_in_lane) is not None:
            warm_tile(following)
            if following.next_in_lane is not None:
                warm_slot(following.next_in_lane)
        if slot.calls_left and not slot.is_suspended:
            make_moves(slot.call[0].inbound.items, slot.call[0].inbound.count, 0, 0)
        if slot.is_host:
            run_on_lane(slot, attend_host)
        elif profile is None:
            run_on_lane(slot, do_work)
        else:
            profile.run_turn(slot, watch)
        if slot.has_failed and not array.is_private:
            # The superstep never ends if another tile loops in C++, so this cannot wait for that.
            with array.mailbox.reporting():
                _report_account(array.mailbox.outbox, slot)
        silent_count += _is_silent(slot)
        slot = slot.next_in_lane
    if silent_count and first is not None:
        atomic_add(address(first.crew.silent_count), silent_count)
    forget_current_slot()


def _is_silent(slot: Slot) -> bool:
    return slot.interpreter is None and not (slot.is_host or slot.has_failed or slot.stdout.length)


def _take_stock(crew: Crew) -> None:
    """Pass on what the tiles have to tell the host and each other, and see which run next."""
    array, has_news, count = crew.array, False, crew.active_count
    if crew.silent_count == count:  # Their slots can stay in the caches of the cores that ran them.
        crew.ended_count, count = crew.ended_count + count, 0
    crew.silent_count = 0
    for index in range(count):
        slot = crew.active[index]
        has_report = slot.stdout.length or slot.stderr.length or slot.account.length
        if has_report and not array.is_private:
            if not has_news:
                await_turn(crew)
            _report(slot)
            has_news = True
        take_note(crew, slot)
    if has_news:
        with array.mailbox.reporting():
            array.mailbox.outbox.begin_record(RecordKind.END_OF_SUPERSTEP, 0)
    choose_next(crew)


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
        slot.post.wait = Wait.NOTHING
        slot.saved_exceptions.caught = None
        slot.saved_exceptions.uncaught_count = 0
        discard_interpreter(slot)
