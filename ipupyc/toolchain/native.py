"""Gets native code for programs and blocks, from the cache if it can.

A run whose code is cached imports none of the native tier, and starts no process.
"""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from ipupyc.diagnostics import CompileError
from ipupyc.native.jobs import Imported, Job, Start
from ipupyc.toolchain import fingerprint
from ipupyc.toolchain.cache import Entry, digest
from ipupyc.toolchain.description import Module
from ipupyc.toolchain.embedding import embed_imports
from ipupyc.toolchain.files import Snapshot
from ipupyc.toolchain.modules import LIBRARY_PATH
from ipupyc.toolchain.runtime import runtime_library


def make_job(starts: Iterable[Start], modules: Iterable[Module], fast_math: bool) -> Job:
    own = [each for each in modules if not each.path.startswith(LIBRARY_PATH)]
    imported = tuple(Imported(each.name, each.unit, each.is_package) for each in own)
    appetite = os.environ.get("IPUPYC_NATIVE", "")
    if appetite not in ("", "loops", "everything"):
        raise CompileError(f"IPUPYC_NATIVE must be 'loops' or 'everything', not {appetite!r}")
    return Job(tuple(starts), imported, fast_math, appetite)


def program_job(unit: bytes, folders: Sequence[str], tile_count: int, fast_math: bool) -> Job:
    # A run on more tiles does more work, but only a few sizes are told apart, to share their code.
    start = Start(unit, runs=32 ** math.ceil(math.log2(tile_count) / 5))
    return make_job([start], users_modules([unit], folders), fast_math)


def users_modules(units: list[bytes], folders: Sequence[str]) -> list[Module]:
    """One that cannot be compiled is for the tile to report, if it ever imports it."""
    with suppress(CompileError):
        return [*embed_imports(units, [*folders], Snapshot(os.getcwd())).values()]
    return []


def native_library(job: Job) -> Path | None:
    """A shared object that attaches itself when loaded. None if nothing would gain."""
    entry = library_entry(job)
    content = entry.read()
    if content is None:
        from ipupyc.toolchain.native_build import build_library

        content = build_library(job)
        try:
            entry.write(content)
        except CompileError:
            return None  # With a full or read-only cache, the interpreter still gives the answer.
    return entry.path if content else None


def library_entry(job: Job) -> Entry:
    return Entry(
        "native", f"{digest(fingerprint.of_native_tier(), _runtime_build(), repr(job))}.so"
    )


@cache
def _runtime_build() -> bytes:
    """Native code links with one build of the runtime, whose entry ends with its checksum."""
    with open(runtime_library(), "rb") as file:
        file.seek(-16, os.SEEK_END)
        return file.read()
