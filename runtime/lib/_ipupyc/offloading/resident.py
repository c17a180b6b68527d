"""What a `Resident` is on a tile."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Resident:
    __slots__ = ("value",)

    def __getattr__(self, name: str) -> Any:
        if name == "value":
            raise AttributeError("this Resident has been given no value on this tile")
        raise AttributeError(f"'Resident' object has no attribute '{name}'")

    def __reduce__(self) -> Any:
        raise TypeError("a Resident cannot leave its tile; send its value")

    def read(self) -> Any:
        return self.value

    def write(self, value: object) -> None:
        self.value = value

    def emptied(self) -> Resident:
        self.value = None
        del self.value
        return self
