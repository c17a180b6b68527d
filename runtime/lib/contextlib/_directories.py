"""`chdir`, which alone of these tools needs `os`."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class chdir:
    def __init__(self, path: Any) -> None:
        self.path = path
        self._left: list[str] = []  # one for each time that it has been entered

    def __enter__(self) -> None:
        here = os.getcwd()
        os.chdir(self.path)
        self._left.append(here)

    def __exit__(self, *details: Any) -> None:
        os.chdir(self._left.pop())
