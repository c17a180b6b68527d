"""Takes the argument of a function that wants anything like bytes."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def bytes_of(data: Any) -> bytes:
    try:
        return data if type(data) is bytes else memoryview(data).tobytes()
    except TypeError:
        raise TypeError(f"a bytes-like object is required, not '{type(data).__name__}'") from None
