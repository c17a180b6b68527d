"""A Jupyter kernel whose cells run on every tile."""

from __future__ import annotations

import base64
import math
import sys
import time
import uuid
from collections.abc import Mapping, Sequence
from typing import Any

from ipykernel.iostream import OutStream
from ipykernel.kernelapp import IPKernelApp
from ipykernel.kernelbase import Kernel

from ipupyc.diagnostics import CompileError, Error
from ipupyc.host.output import Printer, name_tiles
from ipupyc.host.session import Session, library_call
from ipupyc.host.settings import RunSettings
from ipupyc.native.jobs import Job
from ipupyc.notebook.cells import compile_cell
from ipupyc.notebook.picture import Picture
from ipupyc.repl import syntax
from ipupyc.version import __version__

_MOST_GROUPS = 100
_SECONDS_PER_FRAME = 1 / 30


def serve(connection_file: str, settings: RunSettings, include_paths: Sequence[str]) -> None:
    """Answer one Jupyter client until it shuts the kernel down."""
    app = IPKernelApp.instance(kernel_class=TileKernel)
    app.initialize(["-f", connection_file])
    with app.kernel.open_tiles(settings, include_paths):
        app.start()


class TileKernel(Kernel):
    implementation = "ipupyc"
    implementation_version = __version__
    banner = f"ipupyc {__version__}: each cell runs on every tile."
    language_info = {
        "name": "python",
        "version": "3.11.0",
        "mimetype": "text/x-python",
        "file_extension": ".py",
        "pygments_lexer": "python",
        "codemirror_mode": "python",
    }

    def open_tiles(self, settings: RunSettings, include_paths: Sequence[str]) -> Session:
        printer = Printer(settings.output, _MOST_GROUPS)
        self._tiles = Session(settings, ["", *include_paths], printer, self._read_input)
        self._timeout = settings.timeout
        self._picture = Picture(len(self._tiles.tiles))
        self._facts = f"{self._picture.width} {self._picture.height} {time.monotonic()}".encode()
        return self._tiles

    async def do_execute(
        self,
        code: str,
        silent: bool,
        store_history: bool = True,
        user_expressions: object = None,
        allow_stdin: bool = False,
        **details: object,
    ) -> dict[str, Any]:
        self._allow_stdin = allow_stdin
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, OutStream):
                stream.set_parent(self.get_parent())
        self._display_id: str | None = None
        self._shown_at, self._is_picture_stale = -math.inf, False
        failure: BaseException | None = None
        try:
            self._run_cell(code.replace("\r\n", "\n"))
        except (Error, KeyboardInterrupt) as error:
            failure = error
        if self._is_picture_stale:
            self._show_picture()
        reply = {"status": "ok", "execution_count": self.execution_count}
        if failure is None:
            return {**reply, "payload": [], "user_expressions": {}}
        name = type(failure).__name__
        lines = (str(failure) or name).split("\n")
        summary = lines[0] if isinstance(failure, CompileError) else lines[-1]
        report = {"ename": name, "evalue": summary, "traceback": lines}
        self._publish("error", report)
        return {**reply, **report, "status": "error"}

    async def do_complete(self, code: str, cursor_pos: int) -> dict[str, Any]:
        owner, stem = name = syntax.name_before(code[:cursor_pos]) or ("", "")
        self._allow_stdin = False
        return {
            "status": "ok",
            "matches": self._tiles.names(owner, stem) if any(name) else [],
            "cursor_start": cursor_pos - len(stem),
            "cursor_end": cursor_pos,
            "metadata": {},
        }

    async def do_is_complete(self, code: str) -> dict[str, Any]:
        if syntax.is_ready(code):
            return {"status": "complete"}
        return {"status": "incomplete", "indent": syntax.margin_after(code.rpartition("\n")[2])}

    def _run_cell(self, code: str) -> None:
        path, tiles = f"<cell {self.execution_count}>", self._tiles
        parts = compile_cell(code, path)
        tiles.sources[path] = code
        # A tile that had to be reset has lost these names, so they are offered before each cell.
        self._run(library_call("notebook", "offer_names"))
        for unit, repeats in parts:
            job = tiles.next_job(unit)
            for _ in range(repeats):
                self._run(unit, job)

    def _run(self, unit: bytes, job: Job | None = None) -> None:
        outcome = self._tiles.run_unit(
            unit,
            parcels=[self._facts],
            timeout=self._timeout,
            subject="the cell",
            watch=self._take_pixels,
            job=job,
        )
        if outcome.was_interrupted:
            raise KeyboardInterrupt(str(outcome.error or ""))
        if outcome.error is not None:
            raise outcome.error
        if outcome.statuses:
            raise Error(f"sys.exit ended the cell, on {name_tiles(sorted(outcome.statuses))}")

    def _take_pixels(self, results: Mapping[int, list[bytes]]) -> None:
        for tile, colours in results.items():
            self._picture.set(tile, colours[-1])
        self._is_picture_stale = True
        if time.monotonic() >= self._shown_at + _SECONDS_PER_FRAME:
            self._show_picture()

    def _show_picture(self) -> None:
        """A cell has one picture, which later frames replace."""
        kind = "update_display_data" if self._display_id else "display_data"
        self._display_id = self._display_id or uuid.uuid4().hex
        picture = self._picture
        data = {
            "image/png": base64.b64encode(picture.png()).decode(),
            "text/plain": f"<a picture of {picture.width} by {picture.height} tiles>",
        }
        transient = {"display_id": self._display_id}
        self._publish(kind, {"data": data, "metadata": {}, "transient": transient})
        self._shown_at, self._is_picture_stale = time.monotonic(), False

    def _publish(self, kind: str, content: dict[str, Any]) -> None:
        self.send_response(self.iopub_socket, kind, content)

    def _read_input(self) -> bytes:
        if not self._allow_stdin:
            return b""
        try:
            line: str = self.raw_input()
        except EOFError:
            return b""
        return line.encode(errors="replace") + b"\n"
