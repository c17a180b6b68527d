"""What the native tier is asked to compile, and says of each loop. This is quick to import."""

from __future__ import annotations

import math
from typing import NamedTuple


class Start(NamedTuple):
    """A unit that runs from its top: a program or a block."""

    unit: bytes
    # For a block, each C++ instantiation's bindings: an `ipupyc_form` digit and an element's code.
    signatures: tuple[str, ...] = ("",)
    runs: float = math.inf  # How many times in all.


class Imported(NamedTuple):
    name: str
    unit: bytes
    is_package: bool


class Job(NamedTuple):
    starts: tuple[Start, ...]
    modules: tuple[Imported, ...]  # The user's own that those import.
    fast_math: bool = False
    # To test the native tier, it can take what will not gain: "loops", or "everything".
    appetite: str = ""


class Verdict(NamedTuple):
    path: str
    line: int
    tier: str  # "vectorised", "native" or "interpreted".
    reason: str
