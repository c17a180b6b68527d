"""What lies off the tiles, and a `Copy` can still reach: host streams and remote buffers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from ipupyc.graph.graph import Graph


@dataclass(frozen=True, eq=False, repr=False)
class DataStream:
    """A queue to or from the host. Each copy moves `count` elements."""

    _graph: Graph
    handle: str
    dtype: np.dtype[Any]
    count: int
    is_input: bool

    def __repr__(self) -> str:
        return f"<DataStream '{self.handle}' {self.dtype}[{self.count}]>"


@dataclass(frozen=True, eq=False, repr=False)
class RemoteBuffer:
    """`repeats` rows of `count` elements, in the streaming memory beside one IPU."""

    _graph: Graph
    handle: str
    dtype: np.dtype[Any]
    count: int
    repeats: int

    def __repr__(self) -> str:
        return f"<RemoteBuffer '{self.handle}' {self.dtype}[{self.repeats}, {self.count}]>"
