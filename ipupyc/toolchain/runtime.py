"""The runtime library: the VM and the tile array as one shared object, built on first use."""

from __future__ import annotations

import os
from pathlib import Path

from ipupyc.diagnostics import CompileError
from ipupyc.toolchain import fingerprint
from ipupyc.toolchain.cache import Entry, digest


def runtime_library() -> Path:
    """The path of the runtime's shared object, which is built now if the cache lacks it."""
    level = os.environ.get("IPUPYC_RUNTIME_OPT") or "2"
    if level not in ("0", "1", "2", "3"):
        raise CompileError(f"IPUPYC_RUNTIME_OPT must be 0, 1, 2 or 3, not {level!r}")
    entry = Entry("runtime", f"{digest(fingerprint.of_runtime(), level)}.so")
    if entry.read() is None:
        from ipupyc.toolchain.runtime_build import build_runtime, progress_display

        with progress_display() as show, entry.lock():
            if entry.read() is None:
                entry.write(build_runtime(int(level), show))
    return entry.path
