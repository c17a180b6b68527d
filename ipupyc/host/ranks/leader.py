"""Rank 0's array, which stands for those of all the ranks.

It passes on whatever is asked of it, and hears the others' events. So one monitor serves every
tile, and rank 0 alone decides when a run is to stop.
"""

from __future__ import annotations

import ctypes
import math
import time
import weakref
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

from ipupyc.host.monitor import Monitor
from ipupyc.host.protocol import Step
from ipupyc.host.ranks import current_job
from ipupyc.host.ranks.member import FAILURES, MemberArray, Specification
from ipupyc.host.tile_data import TileData
from ipupyc.native.jobs import Job
from ipupyc.protocol import Event, ModuleKind
from ipupyc.targets import Target

_QUIET_PER_POLL = 16


class SharedStep(Step):
    """A control program, with the words of its counterpart on each follower."""

    counterparts: Mapping[int, tuple[int, ...]]


class SharedArray(MemberArray):
    _seconds_to_stop = 2.0

    def __init__(
        self,
        target: Target,
        threads: int | None = None,
        gc_stress: bool = False,
        arguments: Sequence[str] = ("",),
        data: TileData | None = None,
        virtual_cores: int = 0,
    ) -> None:
        job = current_job()
        assert job is not None
        specification = Specification(target, threads, gc_stress, arguments, virtual_cores)
        super().__init__(job.new_line(), specification)  # First, since it may build the runtime.
        self.followers = range(1, job.size)
        self._busy = set(self.followers)
        self._last_heard = time.monotonic()
        self._replies: dict[int, Any] = {}
        self._events: deque[tuple[int, int, Any]] = deque()
        self._failure_counts: dict[int, int] = {}
        self._modules: dict[bytes, tuple[int, bytes]] = {}
        self._release = weakref.finalize(self, self._line.tell_followers, ("close", ()))
        self._release.atexit = False
        try:
            job.main_line.tell_followers((self._line.tag, specification))
            self._await_replies()
            if data is not None:
                self.share_data(data, target)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._release()
        super().close()

    def order(self, method: str, arguments: Mapping[int, tuple[Any, ...]]) -> dict[int, Any]:
        """Call a method of some ranks' `Follower`s, and give the results, by rank."""
        self._send_order(method, arguments)
        return self._await_replies()

    def order_all(self, method: str, *arguments: object) -> dict[int, Any]:
        return self.order(method, dict.fromkeys(self.followers, arguments))

    def prepare(self, sizes_address: int, vertex_names: Sequence[str]) -> None:
        super().prepare(sizes_address, vertex_names)
        sizes = ctypes.string_at(sizes_address, self.tile_count * ctypes.sizeof(ctypes.c_int64))
        self.order_all("prepare_graph", sizes, vertex_names)

    def use_native(self, jobs: Sequence[Job]) -> None:
        super().use_native(jobs)  # First, so that ranks with the same cache find the code there.
        self.order_all("use_native", jobs)

    def give_data(self, content: bytes, shares: list[tuple[int, int]], is_text: bool) -> None:
        def part_of(rank: int) -> tuple[bytes, list[tuple[int, int]], bool]:
            own, spans = shares[self.tiles_of(rank)], [(0, 0)] * self.tile_count
            first, last = own[0][0], max(end for _, end in own)
            spans[self.tiles_of(rank)] = [(max(a - first, 0), max(b - first, 0)) for a, b in own]
            return content[first:last], spans, is_text

        super().give_data(content, shares, is_text)
        self.order("give_data", {rank: part_of(rank) for rank in self.followers})

    def run(self, step: Step, tables: object, monitor: Monitor, timeout: float | None) -> None:
        self._failure_counts.clear()
        if isinstance(step, SharedStep):
            self._send_order("run_step", step.counterparts)
        else:
            unit = ctypes.string_at(step.items, step.count)
            self._send_order("run_unit", dict.fromkeys(self.followers, (unit,)))
        super().run(step, tables, monitor, timeout)

    def _send_order(self, method: str, arguments: Mapping[int, tuple[Any, ...]]) -> None:
        self._hear(None, math.inf)  # Ctrl-C may have cut off the wait for the last order.
        self._replies = {}
        for rank, each in arguments.items():
            self._line.send(rank, (method, each))
            self._busy.add(rank)

    def _await_replies(self) -> dict[int, Any]:
        self._hear(None, math.inf)
        replies, self._replies = dict(sorted(self._replies.items())), {}
        for reply in replies.values():
            if isinstance(reply, Exception):
                raise reply
        return replies

    def _serve(self, monitor: Monitor | None, is_ending: bool = False) -> int:
        # Nothing wakes this thread for a follower's events, but they come in bursts.
        quiet_milliseconds = 1000 * (time.monotonic() - self._last_heard)
        wait = min(1 + int(quiet_milliseconds / _QUIET_PER_POLL), MemberArray._poll_milliseconds)
        self._poll_milliseconds = wait
        event = super()._serve(monitor, is_ending)
        self._hear(monitor, wait / 1000 if event == Event.FINISHED else 0)
        return Event.NONE if event == Event.FINISHED and self._busy else event

    def _hear(self, monitor: Monitor | None, seconds: float) -> None:
        """Act on what the followers have sent. An event that Ctrl-C cuts off is taken up again."""
        while self._busy:
            if not self._events:
                if (heard := self._line.receive(seconds)) is None:
                    return
                self._events.append(heard)
            rank, event, message = self._events[0]
            if event == Event.FINISHED:
                self._replies[rank] = message
                self._busy.discard(rank)
            elif event == FAILURES:
                self._failure_counts[rank] = message
            elif event != Event.REPORT:
                self._line.send(rank, ("reply", self._answer(event, message, monitor)))
            elif monitor:
                monitor.take_report(message)
            self._events.popleft()
            self._last_heard = time.monotonic()

    def _answer(self, event: int, question: bytes, monitor: Monitor | None) -> tuple[int, bytes]:
        if event == Event.QUESTION:
            answer = monitor.answer(question) if monitor else None
            return answer is not None, answer or b""
        if monitor is None:
            return ModuleKind.UNUSABLE, b"the run was stopped"
        if question not in self._modules:
            self._modules[question] = monitor.find_module(question.decode(errors="replace"))
        return self._modules[question]

    def _failure_count(self) -> int:
        return super()._failure_count() + sum(self._failure_counts.values())

    def _stop(self, tables: object, monitor: Monitor | None) -> str:
        self._native.ipupyc_array_stop(self._handle)
        self._line.tell_followers(("stop", ()))
        try:
            return super()._stop(tables, monitor)
        finally:
            if not self.is_open:
                self._native.ipupyc_array_cut_link(self._handle)
                self._release()
