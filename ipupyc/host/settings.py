"""The choices that apply to a run of a program and of a vertex alike."""

from __future__ import annotations

from typing import NamedTuple

from ipupyc.host.output import Style
from ipupyc.targets import Target


class RunSettings(NamedTuple):
    target: Target
    threads: int | None
    output: Style
    gc_stress: bool
    timeout: float | None
