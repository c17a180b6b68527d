"""The parts of the host's CPython that all threads share, made safe to use from any of them.

Some releases of 3.11, 3.11.7 among them, count the depth of a syntax tree under construction in one
variable for the process. A collection can run a finaliser, and so let in another thread that
parses, which ends in a SystemError. With the collector paused, a tree is built in one go.

The filters of warnings and the recursion limit belong to the process too. Two threads that each
changed one and put it back could leave it changed for good.
"""

from __future__ import annotations

import ast
import gc
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

_lock = RLock()
os.register_at_fork(
    before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
)


@contextmanager
def parsing() -> Iterator[None]:
    """Surround a call of a library that uses CPython's parser."""
    with _lock:
        was_collecting = gc.isenabled()
        try:
            gc.disable()
            yield
        finally:
            if was_collecting:
                gc.enable()


@contextmanager
def parsing_quietly() -> Iterator[None]:
    """The same, for text whose warnings are given elsewhere."""
    with parsing(), warnings.catch_warnings(action="ignore"):
        yield


parse = parsing()(ast.parse)


def add_to_recursion_limit(frames: int) -> None:
    with _lock:
        sys.setrecursionlimit(sys.getrecursionlimit() + frames)
