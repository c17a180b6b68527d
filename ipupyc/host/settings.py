"""The choices that apply to a run of a program and of a vertex alike."""

from __future__ import annotations

from typing import NamedTuple

from ipupyc.host.output import Style
from ipupyc.host.shared_memory import NO_SHARED_MEMORY, SharedMemory
from ipupyc.host.tile_data import TileData
from ipupyc.targets import Target


class RunSettings(NamedTuple):
    target: Target
    threads: int | None = None
    output: Style = "plain"
    gc_stress: bool = False
    timeout: float | None = None
    data: TileData | None = None
    disk: str | None = None  # The path of an image for tile 0.
    virtual_cores: int = 0
    shared_memory: SharedMemory = NO_SHARED_MEMORY
    native: bool = True
    fast_math: bool = False
    profile: str | None = None  # The folder for a report and a trace.
    whole_interpreter: bool = False  # On bare metal, it is not specialised for the program.
    shares_bytecode: bool = False  # On bare metal, units are loaded outside the tile,
    is_self_contained: bool = False  # or else no code or constant lies there at all.
