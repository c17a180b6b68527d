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
from ipupyc.host.ranks import join as _join_ranks
from ipupyc.version import __version__

if TYPE_CHECKING:
    from ipupyc import program, tile
    from ipupyc.device.fitting import MemoryPlan
    from ipupyc.device.gradients import grad, value_and_grad
    from ipupyc.device.manager import Device, get_default_device, set_default_device
    from ipupyc.device.model import CompiledModel
    from ipupyc.device.resident import DeviceArray
    from ipupyc.graph.executable import Executable, compile_graph
    from ipupyc.graph.graph import Graph
    from ipupyc.graph.streams import DataStream, RemoteBuffer
    from ipupyc.graph.tensor import Tensor, concatenate
    from ipupyc.graph.vertex import ComputeSet, Vertex
    from ipupyc.host.engine import Engine
    from ipupyc.offloading.functions import offload
    from ipupyc.offloading.pool import TilePool
    from ipupyc.offloading.resident import Resident
    from ipupyc.targets import Target

__all__ = [
    "CompileError",
    "CompiledModel",
    "ComputeSet",
    "DataStream",
    "DeadlockError",
    "Device",
    "DeviceArray",
    "Engine",
    "Error",
    "Executable",
    "Graph",
    "GraphError",
    "MemoryPlan",
    "RemoteBuffer",
    "Resident",
    "Target",
    "Tensor",
    "TileError",
    "TileMemoryError",
    "TilePool",
    "Vertex",
    "__version__",
    "compile_graph",
    "concatenate",
    "get_default_device",
    "grad",
    "offload",
    "program",
    "set_default_device",
    "tile",
    "value_and_grad",
]

_HOMES = {
    "CompiledModel": "ipupyc.device.model",
    "ComputeSet": "ipupyc.graph.vertex",
    "DataStream": "ipupyc.graph.streams",
    "Device": "ipupyc.device.manager",
    "DeviceArray": "ipupyc.device.resident",
    "Engine": "ipupyc.host.engine",
    "Executable": "ipupyc.graph.executable",
    "Graph": "ipupyc.graph.graph",
    "MemoryPlan": "ipupyc.device.fitting",
    "RemoteBuffer": "ipupyc.graph.streams",
    "Resident": "ipupyc.offloading.resident",
    "Target": "ipupyc.targets",
    "Tensor": "ipupyc.graph.tensor",
    "TilePool": "ipupyc.offloading.pool",
    "Vertex": "ipupyc.graph.vertex",
    "compile_graph": "ipupyc.graph.executable",
    "concatenate": "ipupyc.graph.tensor",
    "get_default_device": "ipupyc.device.manager",
    "grad": "ipupyc.device.gradients",
    "offload": "ipupyc.offloading.functions",
    "set_default_device": "ipupyc.device.manager",
    "value_and_grad": "ipupyc.device.gradients",
}

if not TYPE_CHECKING:  # A type checker that saw these would accept any misspelt name.

    def __getattr__(name: str) -> object:
        if name in ("program", "tile"):
            return import_module(f"ipupyc.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'ipupyc' has no attribute '{name}'")
        globals()[name] = value = getattr(import_module(_HOMES[name]), name)
        return value

    def __dir__() -> list[str]:
        return __all__


_join_ranks()
