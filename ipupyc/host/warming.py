"""Compiles a live session's loops while they are already running in the interpreter.

An entry or an offloaded call must answer at once, so nothing is compiled unless it is still running
after a moment. Native code takes over a loop in any lap, and gives the same results.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from ipupyc.diagnostics import Error
from ipupyc.host.protocol import attach_native
from ipupyc.native.jobs import Job
from ipupyc.toolchain.native import make_job, users_modules

_PATIENCE_SECONDS = 0.1
_MOST_REMEMBERED = 1000


class Warmer:
    def __init__(self, search_paths: Callable[[], Sequence[str]]) -> None:
        self._search_paths = search_paths
        self._seconds: dict[Job, float] = {}  # How long each has run in all; infinite once taken.
        self._one_at_a_time = threading.Lock()

    @contextmanager
    def watching(self, job: Job) -> Iterator[None]:
        """Surround a run of the job's code."""
        if len(self._seconds) > _MOST_REMEMBERED:
            self._seconds.clear()
        spent, began = self._seconds.setdefault(job, 0.0), time.monotonic()
        timer = threading.Timer(max(_PATIENCE_SECONDS - spent, 0), self._compile, [job])
        timer.daemon = True
        if spent != float("inf"):
            timer.start()
        try:
            yield
        finally:
            if spent < _PATIENCE_SECONDS:
                timer.cancel()
            self._seconds[job] = self._seconds.get(job, 0.0) + time.monotonic() - began

    def _compile(self, job: Job) -> None:
        self._seconds[job] = float("inf")
        # Without a C++ compiler to link with, say, the interpreter still gives the answer.
        with self._one_at_a_time, suppress(Error):
            units = [*job.history, *(start.unit for start in job.starts)]
            imported = make_job([], users_modules(units, self._search_paths()), False).modules
            attach_native(job._replace(modules=job.modules + imported))
