"""The device, with the names that machine-learning frameworks give to theirs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Self
from weakref import WeakSet

from numpy.typing import ArrayLike

from ipupyc.device.model import CompiledModel
from ipupyc.device.options import MOST_IPUS, Options
from ipupyc.device.precision import Precision
from ipupyc.device.resident import DeviceArray
from ipupyc.diagnostics import GraphError
from ipupyc.host.capacity import check_capacity, most_tiles, thread_count
from ipupyc.targets import Target


class Device:
    """Some IPUs, which compile and execute models. With no count, each takes what it needs.

    `precision` is "float32", "float16" or "mixed". `memory_proportion` bounds the share of a tile
    that a matrix product may take for temporaries. With `enable_half_partials`, products of halves
    also sum in halves. With `compile_only`, models get a memory plan but no tiles.
    """

    def __init__(
        self,
        num_ipus: int | None = None,
        precision: Precision = "float32",
        memory_proportion: float = 0.6,
        enable_half_partials: bool = False,
        compile_only: bool = False,
        *,
        target: str = "gc200",
        tiles_per_ipu: int | None = None,
        tile_memory: int | None = None,
        threads: int | None = None,
    ) -> None:
        chip = Target(target, 1, num_tiles=tiles_per_ipu, tile_memory=tile_memory)
        self._options = Options(
            chip,
            num_ipus,
            precision,
            memory_proportion,
            enable_half_partials,
            compile_only,
            threads,
        )
        self._models: WeakSet[CompiledModel] = WeakSet()
        self._ipu_count = int(num_ipus or 1)
        self._is_finalized = False

    num_ipus = property(lambda self: self._options.num_ipus)
    precision = property(lambda self: self._options.precision)
    memory_proportion = property(lambda self: self._options.memory_proportion)
    enable_half_partials = property(lambda self: self._options.enable_half_partials)
    compile_only = property(lambda self: self._options.compile_only)

    def initialize(self) -> None:
        """Check that this machine can hold the IPUs. Only a finalized device needs this call."""
        if not self._options.compile_only:
            check_capacity(self._options.target(self._ipu_count))
        self._is_finalized = False

    def finalize(self) -> None:
        """Close every model. Resident arrays keep their values."""
        for model in list(self._models):
            model.close()
        self._ipu_count = int(self._options.num_ipus or 1)
        self._is_finalized = True

    def __enter__(self) -> Self:
        self.initialize()
        return self

    def __exit__(self, *exception: object) -> None:
        self.finalize()

    def get_ipu_count(self) -> int:
        """The count that was given, or else the most that a model has needed, and at least 1."""
        return self._ipu_count

    def get_ipu_info(self) -> dict[str, Any]:
        """The IPUs and the settings. Sizes are in bytes."""
        options, target = self._options, self._options.target(self._ipu_count)
        return {
            "target": target.name,
            "num_ipus": target.num_ipus,
            "max_ipus": min(most_tiles(target.tile_memory) // options.chip.num_tiles, MOST_IPUS),
            "tiles_per_ipu": options.chip.num_tiles,
            "num_tiles": target.num_tiles,
            "workers_per_tile": target.num_workers,
            "tile_memory": target.tile_memory,
            "memory": target.num_tiles * target.tile_memory,
            "threads": thread_count(options.threads, target.num_tiles),
            "precision": options.precision,
            "memory_proportion": options.memory_proportion,
            "enable_half_partials": options.enable_half_partials,
            "compile_only": options.compile_only,
        }

    def compile_model(self, model: Callable[..., Any], example_inputs: Any) -> CompiledModel:
        """Trace a function of NumPy arrays, for inputs with the examples' shapes and dtypes."""
        return self._compile(model, example_inputs, optimises=False)

    def optimize_model(self, model: Callable[..., Any], example_inputs: Any) -> CompiledModel:
        """As `compile_model`, but also fold constants and fuse element-wise steps."""
        return self._compile(model, example_inputs, optimises=True)

    def execute_model(self, model: CompiledModel, inputs: Any) -> Any:
        """Run a compiled model on a tuple of inputs, and return what its function would."""
        return self._own(model)._execute(inputs)

    def stream_model(self, model: CompiledModel, batches: Any) -> Any:
        """Execute a model on many batches in turn, with no return to the host between them.

        Each input has an extra first axis that counts the batches, and so has each result.
        """
        return self._own(model)._execute(batches, is_stacked=True)

    def resident(self, values: ArrayLike) -> DeviceArray:
        """An array that stays on the tiles, and that a model may update."""
        return DeviceArray(values, self._options.precision)

    def __repr__(self) -> str:
        return f"<Device of {self._ipu_count} {self._options.chip.name}, {self.precision}>"

    def _compile(self, model: Callable[..., Any], examples: Any, optimises: bool) -> CompiledModel:
        if self._is_finalized:
            raise GraphError("the device is finalized; call initialize() to use it again")
        self.initialize()
        compiled = CompiledModel(model, examples, self._options, optimises)
        self._models.add(compiled)
        self._ipu_count = max(self._ipu_count, compiled.plan.num_ipus)
        return compiled

    def _own(self, model: CompiledModel) -> CompiledModel:
        if not isinstance(model, CompiledModel):
            raise GraphError(f"expected what compile_model returns, not {model!r}")
        if model not in self._models:
            raise GraphError(f"{model!r} was compiled by another device")
        return model


_default: Device | None = None


def get_default_device() -> Device:
    """The process's device, which is a plain `Device()` until another is set."""
    global _default
    if _default is None:
        _default = Device()
    return _default


def set_default_device(device: Device | None) -> None:
    """None goes back to a plain `Device()`."""
    global _default
    if not isinstance(device, Device | None):
        raise GraphError(f"the default must be a Device or None, not {device!r}")
    _default = device
