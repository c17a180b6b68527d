"""Python inside C++ compute vertices, compiled ahead of time for thousands of tiles.

Names that need NumPy or the toolchain are imported on first use, so that commands start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ipupyc.diagnostics import (
    CompileError,
    DeadlockError,
    Error,
    GraphError,
    TileError,
    TileMemoryError,
)
from ipupyc.version import __version__

if TYPE_CHECKING:
    from ipupyc import program
    from ipupyc.graph.graph import Graph
    from ipupyc.graph.streams import DataStream, RemoteBuffer
    from ipupyc.graph.tensor import Tensor, concatenate
    from ipupyc.graph.vertex import ComputeSet, Vertex
    from ipupyc.host.engine import Engine
    from ipupyc.targets import Target

__all__ = [
    "CompileError",
    "ComputeSet",
    "DataStream",
    "DeadlockError",
    "Engine",
    "Error",
    "Graph",
    "GraphError",
    "RemoteBuffer",
    "Target",
    "Tensor",
    "TileError",
    "TileMemoryError",
    "Vertex",
    "__version__",
    "concatenate",
    "program",
]

_HOMES = {
    "ComputeSet": "ipupyc.graph.vertex",
    "DataStream": "ipupyc.graph.streams",
    "Engine": "ipupyc.host.engine",
    "Graph": "ipupyc.graph.graph",
    "RemoteBuffer": "ipupyc.graph.streams",
    "Target": "ipupyc.targets",
    "Tensor": "ipupyc.graph.tensor",
    "Vertex": "ipupyc.graph.vertex",
    "concatenate": "ipupyc.graph.tensor",
}

if not TYPE_CHECKING:  # A type checker that saw these would accept any misspelt name.

    def __getattr__(name: str) -> object:
        if name == "program":
            return import_module("ipupyc.program")
        if name not in _HOMES:
            raise AttributeError(f"module 'ipupyc' has no attribute '{name}'")
        globals()[name] = value = getattr(import_module(_HOMES[name]), name)
        return value

    def __dir__() -> list[str]:
        return __all__
