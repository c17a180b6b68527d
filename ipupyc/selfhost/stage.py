"""Runs the self-hosted preprocessor.

The files are the host's, so it still follows includes and imports, and hands over the text. Every
byte of the output is made on a tile.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ipupyc import program
from ipupyc.diagnostics import CompileError, TileMemoryError
from ipupyc.extract import messages
from ipupyc.extract.messages import decode, encode
from ipupyc.graph.graph import Graph, add_built_codelets
from ipupyc.host.engine import Engine
from ipupyc.targets import KIB, MAX_TILE_MEMORY, Target, format_size
from ipupyc.toolchain import BuildOptions, Codelets, Module, load_codelets
from ipupyc.toolchain.files import Snapshot, no_such_file, printable_path
from ipupyc.toolchain.modules import is_bare
from ipupyc.toolchain.preprocess import gather

SOURCE = Path(__file__).with_name("preprocessor.cpp")
USUAL_MEMORY = Target().tile_memory

_PIECE_BYTES = 4 * KIB
_LEAST_MEMORY = 64 * KIB  # With less, a tile could fail before it can say that memory ran out.


def preprocess(path: str, options: BuildOptions, snapshot: Snapshot, tile_memory: int) -> bytes:
    """What the host's `preprocess` gives, made on tiles of this size."""
    stage = Stage(load_codelets(SOURCE), tile_memory)
    output = stage.preprocess(path, options, snapshot)
    if stage.needed_memory > tile_memory:
        # Stale words on the stack can keep garbage alive, so a size that just did may not again.
        advised = option(min(_next_size(stage.needed_memory), MAX_TILE_MEMORY))
        raise TileMemoryError(
            f"{printable_path(path)}: error: a tile of {format_size(tile_memory)} is too small to "
            f"preprocess {stage.hungriest}; it needs --tile-memory {advised}"
        )
    return output


def option(size_bytes: int) -> str:
    """A size as --tile-memory takes it."""
    return f"{size_bytes // KIB**2}M" if size_bytes % KIB**2 == 0 else f"{size_bytes // KIB}K"


class Stage:
    """One build of the preprocessor. A request that runs out of memory gets a larger tile."""

    def __init__(self, codelets: Codelets, tile_memory: int) -> None:
        self._codelets = codelets
        self._tile_memory = tile_memory
        self.memory_by_path: dict[str, int] = {}  # the size of the tile that each file took

    @property
    def hungriest(self) -> str:
        return max(self.memory_by_path, key=self.memory_by_path.__getitem__)

    @property
    def needed_memory(self) -> int:
        return self.memory_by_path[self.hungriest]

    def preprocess(self, path: str, options: BuildOptions, snapshot: Snapshot) -> bytes:
        content = snapshot.read(path)
        if content is None:
            raise no_such_file(path)
        shown = printable_path(os.path.normpath(path))
        request = [messages.SOURCE, encode(shown), content]
        # The tile comes first, so that it is the one to find what is wrong with the source.
        [output] = self._answers([shown], [request])
        modules = gather(path, options, snapshot)[1]
        for module, unit in zip(modules, self.compile(modules), strict=True):
            kind = str(int(module.is_package))
            request += map(encode, (module.name, printable_path(module.path), kind, module.source))
            request.append(unit)
        return self._answers([shown], [request])[0] if modules else output

    def compile(self, modules: Sequence[Module]) -> list[bytes]:
        """The unit of each module."""
        paths = [printable_path(module.path) for module in modules]
        requests = []
        for path, module in zip(paths, modules, strict=True):
            kind = messages.BARE_MODULE if is_bare(module.name) else messages.MODULE
            requests.append([kind, encode(path), encode(module.source)])
        return self._answers(paths, requests)

    def _answers(self, paths: Sequence[str], requests: Sequence[list[bytes]]) -> list[bytes]:
        answers: dict[int, bytes] = {}
        memory = self._tile_memory
        while waiting := [index for index in range(len(requests)) if index not in answers]:
            if memory > MAX_TILE_MEMORY:
                raise TileMemoryError(f"{paths[waiting[0]]}: error: no tile is large enough for it")
            replies = self._run([messages.pack(requests[index]) for index in waiting], memory)
            for index, reply in zip(waiting, replies, strict=True):
                if reply:
                    status, answers[index] = messages.unpack(memoryview(reply))
                    if status == messages.REFUSED:
                        raise CompileError(decode(answers[index]))
                    known = self.memory_by_path.get(paths[index], 0)
                    self.memory_by_path[paths[index]] = max(known, memory)
            memory = _next_size(memory)
        return [answers[index] for index in range(len(requests))]

    def _run(self, requests: list[bytes], memory: int) -> list[bytes]:
        """Each request's reply from a tile of its own. One that ran out of memory gives nothing."""
        fitting = [each for each in requests if 2 * len(each) + _LEAST_MEMORY <= memory]
        replies = dict(zip(fitting, self._run_fitting(fitting, memory), strict=True))
        return [replies.get(request, b"") for request in requests]

    def _run_fitting(self, requests: list[bytes], memory: int) -> list[bytes]:
        if not requests:
            return []
        graph = Graph(Target(num_tiles=len(requests), tile_memory=memory))
        add_built_codelets(graph, self._codelets, os.fspath(SOURCE))
        pieces = graph.add_variable("uint8", (len(requests), _PIECE_BYTES), "pieces")
        lengths = graph.add_variable("int32", len(requests), "lengths")
        answer, fetch = graph.add_compute_set("answer"), graph.add_compute_set("fetch")
        for tile, request in enumerate(requests):
            tensor = graph.add_variable("uint8", len(request))
            graph.set_initial_value(tensor, np.frombuffer(request, "uint8"))
            outputs = {"piece": pieces[tile], "length": lengths[tile]}
            graph.set_tile_mapping(
                graph.add_vertex(answer, "Preprocess", {"request": tensor}), tile
            )
            graph.set_tile_mapping(graph.add_vertex(fetch, "Fetch", outputs), tile)
            for placed in (tensor, *outputs.values()):
                graph.set_tile_mapping(placed, tile)
        graph.create_host_read("pieces", pieces)
        graph.create_host_read("lengths", lengths)

        replies = [bytearray() for _ in requests]
        with Engine(graph, [program.Execute(answer), program.Execute(fetch)]) as engine:
            engine.run(0)
            while True:
                engine.run(1)
                counts, rows = engine.read_tensor("lengths"), engine.read_tensor("pieces")
                if not counts.any():
                    return [bytes(reply) for reply in replies]
                for reply, row, count in zip(replies, rows, counts, strict=True):
                    reply += row[:count].tobytes()


def _next_size(size_bytes: int) -> int:
    """The sizes go 512K, 640K, 768K, 896K, 1M, 1280K and so on: four steps to each doubling."""
    step = max(1 << size_bytes.bit_length() - 3, KIB)
    return (size_bytes // step + 1) * step
