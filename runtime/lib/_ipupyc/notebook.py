"""The names that a notebook's cells can use without importing them. All but one are IPUpy's."""

from __future__ import annotations

import time

import _host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_width, _height, _start = map(float, bytes(_host.parcel(0)).split())
_last_time: float | None = None


def offer_names(namespace: dict[str, Any]) -> None:
    for function in (setPixel, pictureSize, rng, getTime, deltaTime):
        namespace.setdefault(function.__name__, function)


def setPixel(r: float, g: float, b: float) -> None:
    """Colour this tile's pixel, and end the superstep, so that each call is one frame."""
    _host.answer(bytes([int(min(max(part, 0), 255)) for part in (r, g, b)]))
    time.sleep(0)


def pictureSize() -> tuple[int, int]:
    return int(_width), int(_height)


def rng() -> float:
    import random

    return random.random()


def getTime() -> float:
    return time.monotonic() - _start


def deltaTime() -> float:
    global _last_time
    last, _last_time = _last_time, time.monotonic()
    return 0.0 if last is None else _last_time - last
