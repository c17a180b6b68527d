"""Runs one Python program on every tile. Nothing here needs NumPy, so a run starts quickly."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial

from ipupyc import toolchain
from ipupyc.diagnostics import DeadlockError
from ipupyc.host import ranks
from ipupyc.host.array import TileArray, program_step
from ipupyc.host.disks import holding_disk
from ipupyc.host.monitor import Monitor
from ipupyc.host.output import Printer
from ipupyc.host.settings import RunSettings
from ipupyc.host.shared_memory import describe_use
from ipupyc.toolchain.files import printable_path
from ipupyc.toolchain.native import program_job
from ipupyc.toolchain.units import compile_unit


def run_program(
    path: str, arguments: Sequence[str], include_paths: Sequence[str], settings: RunSettings
) -> int:
    """Return the program's exit status, or raise TileError."""
    source = toolchain.read_python_source(path)
    unit = compile_unit(source, path)
    folders = [os.path.dirname(os.path.realpath(path)), *include_paths]
    finder = toolchain.ModuleFinder(folders)
    monitor = Monitor(finder, Printer(settings.output), {printable_path(path): source})

    shared = settings.shared_memory
    make_array = partial(TileArray, shared=shared) if shared.size_bytes else ranks.array_class()
    array = make_array(
        settings.target,
        settings.threads,
        settings.gc_stress,
        [path, *arguments],
        settings.data,
        settings.virtual_cores,
    )
    try:
        job = program_job(unit, folders, settings.target.num_tiles, settings.fast_math)
        array.use_native([job] if settings.native else [])
        with holding_disk(settings.disk, array, settings.target), ExitStack() as held:
            if settings.profile is not None:
                from ipupyc.host.profile.profiler import Profiler

                title = os.path.basename(path)
                profiler = Profiler(settings.profile, title, settings.target, array, monitor)
                held.callback(profiler.write)
                held.enter_context(profiler.recording.running(title))
            array.run(program_step(unit), unit, monitor, settings.timeout)
        if shared.size_bytes:
            print(describe_use(array.shared_use()), file=sys.stderr)
    except DeadlockError:
        if not monitor.exit_status:  # Else they were waiting for a tile that gave up.
            raise
    finally:
        array.close()
    return monitor.exit_status
