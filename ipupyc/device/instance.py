"""A model for one batch size: its engine, and the way from inputs to results."""

from __future__ import annotations

import threading
from typing import Any

import numpy as np

from ipupyc import Engine
from ipupyc.device import trees
from ipupyc.device.fitting import fit
from ipupyc.device.lowering import lowerer
from ipupyc.device.lowering.builder import LATEST_RISK
from ipupyc.device.nodes import Shape, Values
from ipupyc.device.options import Options
from ipupyc.device.precision import stored_type
from ipupyc.device.recording import Recording
from ipupyc.device.resident import DeviceArray
from ipupyc.diagnostics import TileError

_ONE_BATCH, _ALL_BATCHES = 0, 1


class Instance:
    def __init__(self, recording: Recording, options: Options, optimises: bool) -> None:
        computation = recording.computation(options.precision, optimises)
        self.plan, executable, self._risks = fit(computation, options)
        self._engine = None if options.compile_only else Engine(executable, threads=options.threads)
        self._lock = threading.RLock()
        self._used_inputs = [node.detail for node in computation.order if node.kind == "input"]
        self._residents = {
            lowerer.resident_handle(node.detail): recording.residents[node.detail]
            for node in computation.order
            if node.kind == "resident"
        }
        self._updated, self._form = recording.updated, recording.form
        self._outputs = [(each.shape, each.dtype) for each in computation.outputs]
        # Floats come back as the tiles hold them, and integers as NumPy would give them.
        self._result_types = [
            stored_type(each.dtype, options.precision) if each.dtype.kind == "f" else each.dtype
            for each in recording.outputs
        ]

    def execute(self, stack: Shape, inputs: list[Values | None]) -> Any:
        """`stack` is empty for one batch, and else holds the number of batches."""
        results = [np.empty(stack + shape, dtype) for shape, dtype in self._outputs]
        streams = {lowerer.input_handle(index): inputs[index] for index in self._used_inputs}
        streams |= {lowerer.output_handle(index): each for index, each in enumerate(results)}
        if stack:
            streams[lowerer.MORE_BATCHES] = np.arange(stack[0], -1, -1) > 0
        with self._lock:
            assert self._engine is not None
            self._take_residents(self._engine)
            for handle, array in streams.items():
                if array is not None and array.size:
                    self._engine.connect_stream(handle, array)
            if stack != (0,):
                self._run(self._engine, _ALL_BATCHES if stack else _ONE_BATCH)
        pairs = zip(results, self._result_types, strict=True)
        typed = (each.astype(dtype, copy=False)[()] for each, dtype in pairs)
        return trees.refilled(self._form, typed)

    def read(self, resident: DeviceArray) -> Values:
        (handle,) = (handle for handle, each in self._residents.items() if each is resident)
        with self._lock:
            assert self._engine is not None
            return self._engine.read_tensor(handle)

    def close(self) -> None:
        with self._lock:
            for resident in self._updated:
                if resident._updater is self:
                    resident._fetched()
            if self._engine is not None:
                self._engine.close()

    def _take_residents(self, engine: Engine) -> None:
        for handle, resident in self._residents.items():
            if self not in resident._up_to_date:
                engine.write_tensor(handle, resident._fetched())
                resident._up_to_date.add(self)
        for resident in self._updated:
            resident._updater = self
            resident._up_to_date &= {self}

    def _run(self, engine: Engine, program: int) -> None:
        try:
            engine.run(program)
        except TileError as error:
            kind, _, reason = error.traceback.rstrip().rpartition("\n")[2].partition(": ")
            if kind not in ("IndexError", "OverflowError", "ValueError") or not self._risks:
                raise
            if kind != "IndexError":
                reason = "a value is not an integer of 32 bits, which is all that tiles hold"
            place = self._risks[engine.read_tensor(LATEST_RISK).item()]
            message = place.span().render("error", reason)
            raise TileError(message, error.tile, error.traceback) from None
