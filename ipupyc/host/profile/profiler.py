"""A profile from start to end: its folder, its recording, and the two files that it leaves."""

from __future__ import annotations

import json
import os
from pathlib import Path

from ipupyc.diagnostics import Error
from ipupyc.graph.plan import Plan
from ipupyc.host.array import TileArray
from ipupyc.host.monitor import Monitor
from ipupyc.host.profile.recording import Recording
from ipupyc.host.profile.report import render_report
from ipupyc.host.profile.trace import trace_of
from ipupyc.targets import Target

REPORT, TRACE = "report.html", "trace.json"


class Profiler:
    """The folder is made at once, so that a long run is not spent on one that cannot be written."""

    def __init__(
        self,
        folder: str | os.PathLike[str],
        title: str,
        target: Target,
        array: TileArray,
        monitor: Monitor,
        plan: Plan | None = None,
    ) -> None:
        if not isinstance(folder, str | os.PathLike):
            raise Error(f"a profile takes the path of a folder, not {folder!r}")
        self._folder = Path(folder).absolute()
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise self._refusal(error.strerror) from None
        if not os.access(self._folder, os.W_OK | os.X_OK):
            raise self._refusal("Permission denied")
        self._title, self._target, self._monitor, self._plan = title, target, monitor, plan
        self.recording = Recording(array)

    def write(self) -> None:
        read_line = self._monitor.line_reader()
        report = render_report(self._title, self._target, self.recording, self._plan, read_line)
        trace = json.dumps(trace_of(self.recording, self._plan), separators=(",", ":"))
        try:
            for name, text in ((REPORT, report), (TRACE, trace)):
                (self._folder / name).write_text(text, "utf-8", "backslashreplace")
        except OSError as error:
            raise self._refusal(error.strerror) from None

    def _refusal(self, reason: str | None) -> Error:
        return Error(f"cannot write a profile in {self._folder}: {reason}")
