"""Runs an image on the emulated board, superstep by superstep."""

from __future__ import annotations

import math
import os
import sys
import time
from collections.abc import Sequence

from ipupyc.diagnostics import CompileError, DeadlockError, TileError
from ipupyc.host.deadlocks import Members, Stuck, deadlock_error
from ipupyc.host.failures import Failure, Raised
from ipupyc.host.monitor import Monitor
from ipupyc.host.output import Printer, Text
from ipupyc.host.settings import RunSettings
from ipupyc.metal import converting, wording  # noqa: F401  Each serves a request.
from ipupyc.metal.board import Board
from ipupyc.metal.cores import Core
from ipupyc.metal.elf import MAGIC
from ipupyc.metal.image import Image
from ipupyc.metal.linking import build_image
from ipupyc.metal.post import Office
from ipupyc.metal.reading import Input
from ipupyc.metal.serving import Pause, Server, Services
from ipupyc.metal.tools import find_emulator
from ipupyc.protocol import Wait
from ipupyc.protocol.metal import CODE, SCRATCH
from ipupyc.targets import format_size
from ipupyc.toolchain import ModuleFinder
from ipupyc.toolchain.files import printable_path, read_file

_POLL_SECONDS = 0.02
_SECONDS_AFTER_FAILURE = 2.0  # For the other tiles to finish the superstep, and perhaps fail too.


def run_on_metal(
    path: str, arguments: Sequence[str], include_paths: Sequence[str], settings: RunSettings
) -> int:
    """Run a Python program or an image. Return its exit status, or raise TileError."""
    find_emulator()
    content, folders = read_file(path) or b"", list(include_paths)
    if content.startswith(MAGIC):
        image = Image(content, path)
        if settings.is_self_contained and image.facts.shares_constants:
            raise CompileError(f"{path}: error: this was not built with --self-contained")
        if settings.shares_bytecode and not image.facts.shares_constants:
            message = f"{path}: error: this image has no shared memory for bytecode"
            raise CompileError(message, hint="build it with --whole-interpreter")
    else:
        is_whole = settings.whole_interpreter or settings.shares_bytecode
        image = build_image(
            path, include_paths, is_whole, settings.is_self_contained, settings.gc_stress
        )
        folders.insert(0, os.path.dirname(os.path.realpath(path)))
    run = Run(image, [path, *arguments], folders, settings)
    status = run.finish()
    if settings.shares_bytecode:
        size = format_size(run.shared_bytecode_bytes())
        print(f"ipupyc: up to {size} of a tile's bytecode lay in shared memory", file=sys.stderr)
    return status


class Run:
    def __init__(
        self, image: Image, arguments: list[str], folders: list[str], settings: RunSettings
    ) -> None:
        target = settings.target
        layout = image.lay_out(target.tile_memory)
        self._timeout = settings.timeout
        self._printer = Printer(settings.output)
        self._is_printing_directly = target.num_tiles == 1 and settings.output == "plain"
        sources = {printable_path(each.path): each.source for each in image.modules.values()}
        self._monitor = monitor = Monitor(
            ModuleFinder(folders, image.modules), self._printer, sources
        )
        self._input = Input(monitor.read_input, target.tile_memory)
        services = Services(image, monitor, self._input, arguments, settings.shares_bytecode)
        if (data := settings.data) is not None:
            shares = (data.content[start:end] for start, end in data.shares(target))
            services.data_shares = [share.decode() if data.is_text else share for share in shares]

        self._board = Board(image, target, layout)
        self._office = Office(target.num_tiles)
        self._to_wake: list[int] = []
        self.servers = []
        for post, memory in zip(self._office.posts, self._board.memories, strict=True):
            core = Core(post.tile, memory, image, self._to_wake)
            core.set(
                id=post.tile,
                count=target.num_tiles,
                chip=post.tile * target.num_ipus // target.num_tiles,
                arena=layout.arena,
                arena_bytes=layout.arena_bytes,
                stack_limit=CODE - layout.stack_bytes + image.facts.stack_margin_bytes,
                program=image.program_address,
                is_stressed=settings.gc_stress,
                shares_bytecode=settings.shares_bytecode,
                scratch_top=SCRATCH,
                scratch_end=SCRATCH + self._board.scratch_bytes,
            )
            self.servers.append(Server(core, post, services))

    def finish(self) -> int:
        self._deadline = time.monotonic() + (self._timeout or math.inf)
        self._monitor.begin_run(self._deadline)
        try:
            try:
                self._board.switch_on()
                self._run_supersteps()
            finally:
                self._board.switch_off()
        except TimeoutError:
            self._show(self.servers)
            if self._monitor.failed:
                raise self._monitor.failure(is_complete=False) from None
            cause = ", as nothing was reading the output" * self._printer.has_lost_text
            raise self._stoppage(f"error: timed out after {self._timeout:g} s{cause}") from None
        except KeyboardInterrupt as interrupt:
            self._monitor.limit_waiting(time.monotonic())
            self._show(self.servers)
            interrupt.add_note(str(self._stoppage("the run was stopped")))
            raise
        if self._monitor.failed:
            raise self._monitor.failure(is_complete=True)
        if (
            self._running() and not self._monitor.exit_status
        ):  # Else they wait for one that gave up.
            raise self._deadlock()
        return self._monitor.exit_status

    def shared_bytecode_bytes(self) -> int:
        cores = [server.core for server in self.servers if server.core.get("loader")]
        # A Tile begins with its Heap.
        sizes = [core.inspector.follow(core.get("loader"), "Heap.taken_bytes") for core in cores]
        return max(sizes, default=0)

    def _run_supersteps(self) -> None:
        active = list(range(len(self.servers)))
        while active:
            servers = [self.servers[tile] for tile in active]
            self._run_superstep(servers)
            self._show(servers)
            if self._printer.has_lost_text:
                raise TimeoutError
            if self._monitor.failed:
                return
            active = self._office.settle(active)
            self._input.serve(self._deadline)

    def _run_superstep(self, servers: list[Server]) -> None:
        busy = {server.core.tile: server for server in servers}
        due = list(busy)
        while True:
            for tile in due:
                if tile in busy and next(busy[tile].steps) is Pause.FOR_THE_NEXT_SUPERSTEP:
                    del busy[tile]
            if self._to_wake:
                self._board.wake(self._to_wake)
                self._to_wake.clear()
            if self._is_printing_directly:
                self._show(servers)
            now = time.monotonic()
            if self._monitor.failed:
                self._deadline = min(self._deadline, now + _SECONDS_AFTER_FAILURE)
            if now > self._deadline:
                raise TimeoutError
            if not busy:
                return
            alarm = min(server.alarm for server in busy.values())
            rung = self._board.rings(min(_POLL_SECONDS, alarm - now))
            for tile in rung:
                self.servers[tile].core.has_rung = True
            due = list(rung if rung and alarm > now else busy)

    def _show(self, servers: list[Server]) -> None:
        texts = []
        for server in servers:
            for held in filter(None, (server.stdout, server.stderr)):
                texts.append(Text(server.core.tile, bytes(held), held is server.stderr))
                held.clear()
        if self._printer.style != "plain":
            texts.sort(key=lambda text: text.is_error)
        self._printer.show(texts)

    def _running(self) -> list[Server]:
        return [server for server in self.servers if not server.post.has_ended]

    def _stoppage(self, reason: str) -> TileError:
        busy = [server for server in self._running() if server.post.wait == Wait.NOTHING]
        stopped = [
            Failure(
                each.core.tile, None, (Raised("", frames=each.core.inspector.running_frames()),)
            )
            for each in (busy or self._running())[:1]
        ]
        return self._monitor.stoppage(reason, stopped)

    def _deadlock(self) -> DeadlockError:
        stuck = []
        for server in self._running():
            post, frames = server.post, server.core.inspector.running_frames()[::-1]
            if post.wait != Wait.NOTHING:
                stuck.append(Stuck(post.tile, None, post.wait, post.peer, post.op, frames))
        running = frozenset(server.post.tile for server in self._running())
        members = Members(running, frozenset(range(len(self.servers))) - running)
        return deadlock_error(stuck, members, self._monitor.line_reader())
