"""Owns what `runtime/array/profiling.py` writes to, and samples the tiles while they run."""

from __future__ import annotations

import ctypes
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from ipupyc.graph.runs import Ints
from ipupyc.host.accounts import read_frames
from ipupyc.host.array import TileArray
from ipupyc.host.failures import Frame, is_library
from ipupyc.host.protocol import runtime
from ipupyc.protocol import SAMPLED_FRAMES, StepKind

# A trace keeps only the first so many. Totals count everything.
MOST_SPANS = 50_000

_SAMPLE_SECONDS = 0.001
_MOST_HEAP_POINTS = 1000
_LOCATION_BYTES = 8192

_SPAN = np.dtype([(name, np.int64) for name in ("subject", "detail", "start", "end", "bytes")])


class _Timer(ctypes.Structure):
    _fields_ = (
        ("step", ctypes.c_int64 * 3),
        ("number", ctypes.c_int64),
        ("executions", ctypes.c_int64),
        ("nanoseconds", ctypes.c_int64),
        ("by_call", ctypes.c_void_p),
    )


class Phase(NamedTuple):
    """An exchange, a compute phase or a copy with the host. `tiles` has each call's tile."""

    step: int
    kind: str
    size_bytes: int
    tiles: Ints
    by_call: Ints
    timer: _Timer


class Log:
    """Spans of time, in nanoseconds on the monotonic clock."""

    def __init__(self) -> None:
        self._spans = np.zeros(MOST_SPANS, _SPAN)
        self.words = np.array([self._spans.ctypes.data, MOST_SPANS, 0], np.int64)

    @property
    def count(self) -> int:
        return int(self.words[2])

    @property
    def spans(self) -> np.typing.NDArray[np.void]:
        return self._spans[: self.count]


class Recording:
    """All that is known of one array's runs so far."""

    def __init__(self, array: TileArray) -> None:
        self._array = array
        self.thread_count = array.thread_count
        self.phases: list[Phase] = []
        self.steps, self.supersteps, self.turns = Log(), Log(), Log()
        self.runs: list[tuple[str, int, int]] = []
        # By tile: nanoseconds, and the bytes of its Python heap now and at most.
        self.busy, self.heap, self.peak_heap = by_tile = np.zeros((3, array.tile_count), np.int64)
        self.heap_history: list[tuple[int, int]] = []
        self.lines: Counter[Frame | None] = Counter()
        self._samples_per_point, self._sample_count = 1, 0
        self._locations: dict[tuple[int, int], Frame | None] = {}
        logs = self.steps.words, self.supersteps.words, self.turns.words
        self._words = np.array([each.ctypes.data for each in (*logs, *by_tile)], np.int64)
        array.attach_profile(self._words.ctypes.data, self)

    def timed(
        self, work: tuple[int, ...], step: int, kind: str, size_bytes: int, tiles: Ints
    ) -> tuple[int, ...]:
        """A native step that does the work and times it. `tiles` has the tile of each call."""
        by_call = np.zeros_like(tiles)
        timer = _Timer(work, len(self.phases), by_call=by_call.ctypes.data)
        self.phases.append(Phase(step, kind, size_bytes, tiles, by_call, timer))
        return StepKind.TIMED, 0, ctypes.addressof(timer)

    @contextmanager
    def running(self, name: str) -> Iterator[None]:
        has_ended = threading.Event()
        sampler = threading.Thread(target=self._sample_until, args=[has_ended], daemon=True)
        self._note_heap()
        start = time.monotonic_ns()
        sampler.start()
        try:
            yield
        finally:
            self.runs.append((name, start, time.monotonic_ns()))
            has_ended.set()
            sampler.join()
            self._note_heap()

    def _sample_until(self, has_ended: threading.Event) -> None:
        rows = np.zeros((self._array.tile_count, SAMPLED_FRAMES, 2), np.int64)
        while not has_ended.wait(_SAMPLE_SECONDS):
            count = self._array.sample(rows.ctypes.data, len(rows))
            self.lines.update(map(self._line_to_charge, rows[:count].tolist()))
            self._sample_count += 1
            if self._sample_count % self._samples_per_point == 0:
                self._note_heap()

    def _note_heap(self) -> None:
        """A long history is thinned, and from then on added to half as often."""
        self.heap_history.append((time.monotonic_ns(), int(self.heap.sum())))
        if len(self.heap_history) > _MOST_HEAP_POINTS:
            del self.heap_history[1::2]
            self._samples_per_point *= 2

    def _line_to_charge(self, stack: list[list[int]]) -> Frame | None:
        """The innermost of the user's own lines, or else of the library's."""
        innermost = None
        for code, position in stack:
            if not code:
                break
            if (code, position) not in self._locations:
                self._locations[code, position] = _locate(code, position)
            if (frame := self._locations[code, position]) and not is_library(frame.path):
                return frame
            innermost = innermost or frame
        return innermost


def _locate(code: int, position: int) -> Frame | None:
    text = ctypes.create_string_buffer(_LOCATION_BYTES)
    size = runtime().ipupyc_array_locate(code, position, text, len(text))
    return next(iter(read_frames(text.raw[:size])), None)
