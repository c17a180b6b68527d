"""What the native tier is asked to compile, and says of each loop. This is quick to import."""

from __future__ import annotations

import math
from typing import Any, NamedTuple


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


class Part(NamedTuple):
    role: str  # item, value, attribute, property, bases, global, cell or defaults.
    name: Any
    number: int  # Of a sample.


class Sample(NamedTuple):
    """Describes one of the host's values. Its kind is one of those in `guessing.atoms`."""

    kind: str
    detail: Any = None  # For a function, its module and qualified name. For an instance, its class.
    parts: tuple[Part, ...] = ()


class Call(NamedTuple):
    """The host's call of the function that the first sample describes."""

    samples: tuple[Sample, ...]
    arguments: tuple[int, ...]
    keywords: tuple[str, ...]


class Job(NamedTuple):
    starts: tuple[Start, ...]
    modules: tuple[Imported, ...]  # The user's own that those import.
    fast_math: bool = False
    # To test the native tier, it can take what will not gain: "loops", or "everything".
    appetite: str = ""
    history: tuple[bytes, ...] = ()  # The units that have already run in the first start's globals.
    call: Call | None = None


class Verdict(NamedTuple):
    path: str
    line: int
    tier: str  # "vectorised", "native" or "interpreted".
    reason: str
