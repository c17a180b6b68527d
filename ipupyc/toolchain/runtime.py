"""The runtime library: the VM and the tile array as one shared object, built on first use."""

from __future__ import annotations

import os
from pathlib import Path

from ipupyc.diagnostics import CompileError
from ipupyc.toolchain import fingerprint
from ipupyc.toolchain.cache import Entry, digest


def runtime_library() -> Path:
    """The path of the runtime's shared object, which is built now if the cache lacks it."""
    entry = Entry("runtime", f"{runtime_key()}.so")
    if not entry.is_sound():
        from ipupyc.toolchain.runtime_build import link_runtime

        entry.write(link_runtime(runtime_object))
    return entry.path


def runtime_object() -> bytes:
    """The object file that both the shared object and standalone programs are linked from."""
    entry = Entry("runtime", f"{runtime_key()}.o")
    code = entry.read()
    if code is None:
        from ipupyc.toolchain.runtime_build import generate_runtime, progress_display

        entry.require_writable()
        with progress_display() as show, entry.lock():
            code = entry.read()
            if code is None:
                code = generate_runtime(_level(), show)
                entry.write(code)
    return code


def runtime_key() -> str:
    return digest(fingerprint.of_runtime(), str(_level()))


def _level() -> int:
    level = os.environ.get("IPUPYC_RUNTIME_OPT") or "2"
    if level not in ("0", "1", "2", "3"):
        raise CompileError(f"IPUPYC_RUNTIME_OPT must be 0, 1, 2 or 3, not {level!r}")
    return int(level)
