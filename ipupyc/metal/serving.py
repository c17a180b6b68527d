"""Serves one tile's records, in the order in which it wrote them.

A core runs ahead until it needs an answer. The host decides afterwards where its supersteps ended,
so what is printed never depends on timing. Serving is a generator, which yields when it must pause.
"""

from __future__ import annotations

import math
import struct
import time
from collections.abc import Callable, Iterator
from enum import Enum

from ipupyc.host.failures import Failure, Raised
from ipupyc.host.monitor import Monitor
from ipupyc.host.packing import pack
from ipupyc.metal.cores import Core, Record
from ipupyc.metal.image import Image, name_of
from ipupyc.metal.post import Post
from ipupyc.metal.reading import Input
from ipupyc.protocol import ModuleKind, Op, Wait
from ipupyc.protocol.metal import (
    CODE,
    IS_LINE,
    IS_SHARED,
    IS_TEXT,
    OP_POSITION,
    Detail,
    Limit,
    Request,
)

_STDERR = 2
_PRINTED_BYTES = 64 * 2**10  # After so much text, a tile ends its superstep at the end of a line.
_LONGEST_CHAIN = 64
_NANOSECONDS = 10**9
_LIMITS = {
    Limit.ARENA: "the image leaves too little of this tile's memory for Python",
    Limit.SCRATCH: "a value is too large for this tile's part of the shared window",
}
_TRAPS = {
    0: "misaligned jump",
    2: "illegal instruction",
    3: "breakpoint",
    4: "misaligned load",
    6: "misaligned store",
    12: "jump to no memory",
    13: "load from no memory",
    15: "store to no memory",
}


class Pause(Enum):
    FOR_THE_CORE = 0
    FOR_THE_NEXT_SUPERSTEP = 1


Serving = Iterator[Pause]
Handler = Callable[["Server", Record], Serving | None]

HANDLERS: dict[int, Handler] = {}


def handles(request: int) -> Callable[[Handler], Handler]:
    return lambda handler: HANDLERS.setdefault(request, handler)


class Services:
    """What the servers of one run share."""

    def __init__(
        self,
        image: Image,
        monitor: Monitor,
        source: Input,
        arguments: list[str],
        shares_bytecode: bool,
    ) -> None:
        self.image = image
        self.monitor = monitor
        self.input = source
        self.arguments = arguments
        self.data_shares: list[str | bytes] = []
        self.units = {name_of(each.unit): each.unit for each in image.modules.values()}
        self._in_the_tile = set() if shares_bytecode else set(self.units)
        self.started = time.monotonic_ns()

    def give_unit(self, core: Core, kind: int, unit: bytes) -> None:
        """The library's are loaded into shared memory, if the image has any."""
        self.units[name := name_of(unit)] = unit
        is_shared = self.image.facts.shares_constants and name not in self._in_the_tile
        core.answer(kind + IS_SHARED * is_shared, [name + unit])


class Server:
    def __init__(self, core: Core, post: Post, services: Services) -> None:
        self.core = core
        self.post = post
        self.services = services
        self.stdout, self.stderr = bytearray(), bytearray()
        self.alarm = math.inf  # When to serve it again, even if it has not rung.
        self.steps = self._serve()
        self._chain: dict[int, Raised] = {}  # By address, latest first.

    def _serve(self) -> Serving:
        while not self.post.has_ended:
            if (record := self.core.next_record()) is not None:
                yield from HANDLERS[record.request](self, record) or ()
            elif self.core.has_trapped:
                self._report_trap()
            else:
                yield Pause.FOR_THE_CORE
        yield Pause.FOR_THE_NEXT_SUPERSTEP

    def _wait(self, kind: Wait, peer: int, op: Op = Op.NONE) -> Serving:
        self.post.wait, self.post.peer, self.post.op = kind, peer, op
        yield Pause.FOR_THE_NEXT_SUPERSTEP

    # Text

    def print(self, text: bytes, is_error: bool = False) -> Serving:
        held = self.stderr if is_error else self.stdout
        while text:
            room = _PRINTED_BYTES - len(held)
            end = text.find(b"\n", max(room - 1, 0)) + 1
            held += text[: end or len(text)]
            text = text[end or len(text) :]
            if end or len(held) > 2 * _PRINTED_BYTES:
                yield Pause.FOR_THE_NEXT_SUPERSTEP

    @handles(Request.WRITE)
    def _write(self, record: Record) -> Serving:
        is_error = record.first == _STDERR
        if not record.data and (self.stderr if is_error else self.stdout):
            yield Pause.FOR_THE_NEXT_SUPERSTEP
        yield from self.print(record.data, is_error)

    @handles(Request.INPUT)
    def _read(self, record: Record) -> Serving:
        is_text, is_line = bool(record.second & IS_TEXT), bool(record.second & IS_LINE)
        reading = self.services.input.ask(self.core.tile, record.first, is_text, is_line)
        yield Pause.FOR_THE_NEXT_SUPERSTEP
        if reading.text is None:
            self.core.answer(False)
        else:
            self.core.answer(True, [pack(reading.text)])

    # Messages

    @handles(Request.SEND)
    def _send(self, record: Record) -> Serving:
        while not self.post.has_room:
            yield from self._wait(Wait.ROOM, record.first)
        self.post.send(record.first, record.data)

    @handles(Request.ITEM)
    def _contribute(self, record: Record) -> None:
        self.post.items.append(record.data)
        self.post.is_item_an_error = bool(record.first)

    @handles(Request.WAIT)
    def _await(self, record: Record) -> Serving:
        op, kind = divmod(record.first, 1 << OP_POSITION)
        if kind != Wait.RECEIVE:
            yield from self._wait(Wait(kind), record.second, Op(op))
            self.core.answer(*self.post.answer)
            return
        if not self.post.inbox.has(record.second):
            yield from self._wait(Wait.RECEIVE, record.second)
        self.core.answer(0, [self.post.receive(record.second)])

    @handles(Request.PROBE)
    def _probe(self, record: Record) -> Serving:
        if not self.post.inbox.has(record.first):
            yield from self._wait(Wait.POLL, record.first)
        self.core.answer(self.post.inbox.has(record.first))

    @handles(Request.RECEIPT)
    def _check_receipt(self, record: Record) -> Serving:
        if self.post.unreceived[record.first]:
            yield from self._wait(Wait.RECEIPT if record.second else Wait.POLL, record.first)
        self.core.answer(not self.post.unreceived[record.first])

    # Code and data

    @handles(Request.IMPORT)
    def _import(self, record: Record) -> None:
        name = self.core.inspector.string(record.first)
        kind, data = self.services.monitor.find_module(name)
        if name == "_disk":
            kind, data = ModuleKind.UNUSABLE, b"a bare-metal core has no files"
        if kind in (ModuleKind.MODULE, ModuleKind.PACKAGE):
            self.services.give_unit(self.core, kind, data)
        else:
            self.core.answer(kind, [data])

    @handles(Request.UNIT)
    def _find_unit(self, record: Record) -> None:
        if unit := self.services.units.get(record.data):
            self.services.give_unit(self.core, ModuleKind.MODULE, unit)
        else:
            self.core.answer(ModuleKind.MISSING, [b""])

    @handles(Request.FETCH)
    def _fetch(self, record: Record) -> None:
        kept = self.core.inspector.read(record.first, record.second)
        self.core.answer(int.from_bytes(kept, "little"))

    @handles(Request.ARGUMENTS)
    def _give_arguments(self, record: Record) -> None:
        self.core.answer(0, [pack(self.services.arguments)])

    @handles(Request.DATA)
    def _give_data(self, record: Record) -> None:
        shares = self.services.data_shares
        self.core.answer(0, [pack(shares[self.core.tile] if shares else "")])

    # Time

    @handles(Request.CLOCK)
    def _tell_time(self, record: Record) -> None:
        """A core is never idle, so its processor time is the time since it started."""
        is_calendar = record.first == time.CLOCK_REALTIME
        now = time.time_ns() if is_calendar else time.monotonic_ns() - self.services.started
        self.core.answer(now // _NANOSECONDS, [struct.pack("<I", now % _NANOSECONDS)])

    @handles(Request.GIVE_WAY)
    def _give_way(self, record: Record) -> Serving:
        yield Pause.FOR_THE_NEXT_SUPERSTEP

    @handles(Request.PAUSE)
    def _pause(self, record: Record) -> Serving:
        self.alarm = time.monotonic() + record.first / _NANOSECONDS
        while time.monotonic() < self.alarm:
            yield Pause.FOR_THE_CORE
        self.alarm = math.inf
        self.core.answer()

    # Endings

    @handles(Request.END)
    def _end(self, record: Record) -> None:
        self.post.has_ended = True
        if self._chain:
            self.fail(*reversed(self._chain.values()))
        elif record.first:
            self.services.monitor.statuses[self.core.tile] = record.first

    @handles(Request.FAIL)
    def _follow_chain(self, record: Record) -> None:
        inspector, error, link = self.core.inspector, record.first, ""
        if self._chain:
            error, link = inspector.earlier_exception(next(reversed(self._chain)))
        if not error or error in self._chain or len(self._chain) == _LONGEST_CHAIN:
            error = 0
        else:
            name, frames = inspector.type_name(error), inspector.traceback(error)
            self._chain[error] = Raised(name, frames=frames, link=link)
        self.core.answer(error)

    @handles(Request.DESCRIBE)
    def _describe(self, record: Record) -> None:
        text, (error, raised) = self.core.inspector.string(record.second), self._chain.popitem()
        if record.first == Detail.MESSAGE:
            raised = raised._replace(message=text)
        elif record.first == Detail.NOTE:
            raised = raised._replace(notes=(*raised.notes, text))
        elif text not in ("builtins", "__main__"):
            raised = raised._replace(type_name=f"{text}.{raised.type_name}")
        self._chain[error] = raised
        self.core.answer()

    @handles(Request.GIVE_UP)
    def _give_up(self, record: Record) -> None:
        self.fail_here("MemoryError", _LIMITS[Limit(record.first)])

    def _report_trap(self) -> None:
        cause, pc, address = (self.core.get(f"trap_{each}") for each in ("cause", "pc", "address"))
        if CODE // 8 <= address < min(self.core.get("stack_limit"), CODE):
            self.fail_here("RecursionError", "the tile's stack is full")
        else:
            what = _TRAPS.get(cause - 1, f"cause {cause - 1}")
            place = self.services.image.elf.function_at(pc) or "no function"
            self.fail_here("the core trapped", f"{what} ({address:#x}) at {pc:#x}, in {place}")

    def fail_here(self, type_name: str, message: str) -> None:
        self.fail(Raised(type_name, message, self.core.inspector.running_frames()))

    def fail(self, *chain: Raised) -> None:
        self.post.has_ended = True
        self.services.monitor.failed.append(Failure(self.core.tile, None, chain))
