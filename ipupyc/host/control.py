"""Writes a plan's programs as the steps and tables that the tile array runs natively.

Each record here is a row of words, in the order of its struct in `runtime/array/protocol.py`.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ipupyc import program
from ipupyc.diagnostics import TileError
from ipupyc.graph.exchange import SIZE_BYTES, SOURCE_OFFSET, SOURCE_TILE, TARGET_TILE, Moves
from ipupyc.graph.outline import StepSource, off_chip_side
from ipupyc.graph.plan import LoweredStep, Plan
from ipupyc.graph.runs import Ints, ints, starts_of
from ipupyc.graph.streams import DataStream, RemoteBuffer
from ipupyc.host.addresses import COPY_COUNT, Addresses
from ipupyc.host.profile.recording import Recording
from ipupyc.host.protocol import Step, load_library
from ipupyc.host.streams import Request, StreamEnd, host_zeros
from ipupyc.program import Program
from ipupyc.protocol import StepKind

Words = tuple[int, ...]

NOTHING = (StepKind.SEQUENCE, 0, 0)


class HostSide(NamedTuple):
    """What control programs reach on the host. They add their own requests to the list."""

    streams: Mapping[str, StreamEnd]
    remote_buffers: Mapping[str, NDArray[Any]]
    requests: list[Request]
    show: Callable[[str], None]
    recording: Recording | None


class ControlPrograms:
    """Owns every step and table, for as long as the array may read them."""

    def __init__(self, plan: Plan, addresses: Addresses, host: HostSide) -> None:
        self._plan, self._addresses = plan, addresses
        self._host, self._recording = host, host.recording
        self._owned: list[object] = []
        self._entries = self._vertex_entries()
        outline = plan.outline
        self._work = [self._encode_work(*each) for each in enumerate(outline.steps)]
        self._steps: dict[Program, Words] = {}
        for node, parts in outline.parts.items():
            self._steps[node] = self._encode(node, [self._steps[part] for part in parts])
        self.programs = [Step(*self._steps[each]) for each in outline.programs]

    # Control flow

    def _encode(self, node: Program, parts: Sequence[Words]) -> Words:
        if isinstance(node, program.Repeat):
            return StepKind.REPEAT, node.count, self._record(parts[0])
        if isinstance(node, program.Switch):
            modulus = 256**node.predicate.dtype.itemsize
            cases = sorted(zip((each % modulus for each in node.cases), parts[1:], strict=True))
            values = self._record(value for value, _ in cases)
            table = self._record(*(case for _, case in cases), parts[0])
            return StepKind.SWITCH, len(cases), self._record(self._test(node), (values, table))
        if isinstance(node, program.RepeatWhile):
            goes_on_at_zero = isinstance(node, program.RepeatWhileFalse)
            return StepKind.WHILE, 0, self._record(self._test(node), [goes_on_at_zero], *parts)
        if isinstance(node, program.Abort):
            return StepKind.ABORT, self._request(_aborter(node.message)), 0
        if node in self._plan.outline.step_of:
            return self._work[self._plan.outline.step_of[node]]
        is_parallel = isinstance(node, program.Parallel)
        return self._group(StepKind.PARALLEL if is_parallel else StepKind.SEQUENCE, parts)

    def _test(self, node: program.Switch | program.RepeatWhile) -> Words:
        move = self._plan.steps[self._plan.outline.step_of[node]].before[0]
        address = self._addresses.of(move[SOURCE_TILE], move[SOURCE_OFFSET])
        return int(address), node.predicate.dtype.itemsize

    def _group(self, kind: StepKind, steps: Iterable[Words]) -> Words:
        kept = [step for step in steps if step != NOTHING]
        if len(kept) < 2:
            return kept[0] if kept else NOTHING
        return kind, len(kept), self._record(*kept)

    # Steps that touch memory

    def _encode_work(self, number: int, source: StepSource) -> Words:
        step = self._plan.steps[number]

        def timed(kind: str, work: Words, *tables: Moves) -> Words:
            if self._recording is None or work == NOTHING:
                return work
            size_bytes = sum(int(table[:, SIZE_BYTES].sum()) for table in tables)
            tiles = step.calls[:, 0] if kind == "compute" else ints([])
            return self._recording.timed(work, number, kind, size_bytes, tiles)

        if isinstance(source, program.Switch | program.RepeatWhile):
            return NOTHING
        if (with_host := self._encode_with_host(source, step)) is not None:
            return timed("host", with_host, step.before, step.after)
        # No vertex writes what another reads, so a tile can fetch its inputs just before it runs,
        # with no sync between. A profile keeps the two phases apart, to time each.
        before, inbound = step.before, step.before[:0]
        if len(step.calls) and self._recording is None:
            before, inbound = inbound, before
        phases = [
            timed("exchange", self._exchange(before), before),
            timed("compute", self._compute(step.calls, inbound)),
            timed("exchange", self._exchange(step.after), step.after),
        ]
        return self._group(StepKind.SEQUENCE, phases)

    def _encode_with_host(self, source: StepSource, step: LoweredStep) -> Words | None:
        side = off_chip_side(source)
        if isinstance(source, program.PrintTensor):
            return self._print(source, step)
        if isinstance(side, DataStream):
            moves = self._moves(step.after if side.is_input else step.before)
            head = self._host.streams[side.handle].address, side.is_input
            return StepKind.STREAM, 0, self._record(head, moves)
        if isinstance(side, RemoteBuffer) and isinstance(source, program.Copy):
            return self._remote(source, side, step)
        return None

    def _exchange(self, moves: Moves) -> Words:
        return (StepKind.EXCHANGE, *reversed(self._moves(moves))) if len(moves) else NOTHING

    def _compute(self, calls: Ints, inbound: Moves) -> Words:
        if not len(calls):
            return NOTHING
        tile, kind, offset = calls.T
        inbound = inbound[np.argsort(inbound[:, TARGET_TILE], kind="stable")]
        moves = self._addresses.native_moves(inbound)
        receivers = inbound[starts_of(moves[:, COPY_COUNT]), TARGET_TILE]
        first, stop = (np.searchsorted(receivers, tile, side) for side in ("left", "right"))
        state, own_moves = (
            self._addresses.of(tile, offset),
            self._own(moves) + first * moves.strides[0],
        )
        table = np.column_stack([tile, kind, state, self._entries[kind], own_moves, stop - first])
        return StepKind.COMPUTE, len(table), self._own(table)

    def _vertex_entries(self) -> Ints:
        """The address of the entry of each of the plan's vertex types."""
        homes: dict[str, tuple[ctypes.CDLL, str]] = {}
        for codelets in self._plan.codelets:
            library = load_library(str(codelets.library))
            homes |= {name: (library, each.entry) for name, each in codelets.vertices.items()}
        entries = (
            library[entry] for library, entry in map(homes.__getitem__, self._plan.vertex_names)
        )
        return ints([ctypes.cast(entry, ctypes.c_void_p).value or 0 for entry in entries])

    def _print(self, source: program.PrintTensor, step: LoweredStep) -> Words:
        title, tensor, show = source.title, source.tensor, self._host.show

        def print_tensor(_: int, data: bytes) -> None:
            values = np.frombuffer(data, tensor.dtype).reshape(tensor.shape)
            prefix = f"{title}: "
            show(prefix + np.array2string(values, separator=", ", prefix=prefix) + "\n")

        staging = self._own(host_zeros(tensor.shape, tensor.dtype, step.name))
        notice = self._record((self._request(print_tensor), staging), self._moves(step.before))
        return StepKind.NOTICE, tensor.nbytes, notice

    def _remote(self, copy: program.Copy, buffer: RemoteBuffer, step: LoweredStep) -> Words:
        rows, index = self._host.remote_buffers[buffer.handle], copy.index
        count, index_bytes, limit = 1, 0, buffer.repeats
        if index is not None:
            count, index_bytes = index.size, index.dtype.itemsize
            limit = min(limit, int(np.iinfo(index.dtype).max) + 1)
        staging = host_zeros((count * (index_bytes + rows[0].nbytes),), np.uint8, step.name)

        def complain(position: int, _: bytes) -> None:
            assert index is not None
            value = np.frombuffer(staging, index.dtype, count)[position]
            message = f"{step.name} asked for row {value}, but the rows are 0 to {len(rows) - 1:,}"
            raise TileError(f"error: {message}", int(step.before[0, SOURCE_TILE]), "")

        head = rows.ctypes.data, rows[0].nbytes, buffer is copy.source, index_bytes, limit
        tail = self._request(complain), self._own(staging)
        moves = self._moves(step.before), self._moves(step.after)
        return StepKind.REMOTE, count, self._record(head, tail, *moves)

    # Storage

    def _moves(self, moves: Moves) -> Words:
        table = self._addresses.native_moves(moves)
        return self._own(table), len(table)

    def _record(self, *parts: Iterable[int]) -> int:
        return self._own(np.fromiter(chain(*parts), np.uint64))

    def _own(self, array: NDArray[Any]) -> int:
        self._owned.append(array := np.ascontiguousarray(array))
        return array.ctypes.data

    def _request(self, request: Request) -> int:
        self._host.requests.append(request)
        return len(self._host.requests) - 1


def _aborter(message: str) -> Request:
    def abort(_: int, __: bytes) -> None:
        raise TileError(f"error: the program was aborted{': ' * bool(message)}{message}", 0, "")

    return abort
