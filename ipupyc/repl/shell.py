"""The host's side of the shell: it passes lines to tile 0, and does what only a host can."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from ipupyc.diagnostics import Error
from ipupyc.host.disks.mounting import Disk
from ipupyc.host.output import Style, name_tiles
from ipupyc.host.session import Outcome, Session, library_call
from ipupyc.host.settings import RunSettings
from ipupyc.repl.loop import Entry, run_entries
from ipupyc.targets import format_size
from ipupyc.toolchain import Module
from ipupyc.toolchain.embedding import imported_names
from ipupyc.toolchain.units import compile_unit, decode_python

_SECONDS_TO_COMPLETE = 1.0


class Shell:
    """`style` is how the output of all tiles is shown. That of the shell's own is plain."""

    def __init__(self, session: Session, disk: Disk, settings: RunSettings, style: Style) -> None:
        self._session, self._disk, self._settings, self._style = session, disk, settings, style
        self.directory = "/"
        session.services["hardware"] = lambda _: os.fsencode("\n".join(self._hardware()))
        session.services["width"] = lambda _: b"%d" % _width()

    def run(self, lines: Iterable[str], python_entries: Callable[[], Iterable[Entry]]) -> int:
        """Go on to the end of the lines, or to `exit`, and return the exit status."""
        for line in lines:
            try:
                requests = self._execute(line)
                if "exit" in requests:
                    return int(requests["exit"])
                if "save" in requests:
                    self._disk.save()
                if "script" in requests:
                    self._run_everywhere(requests["script"], requests["arguments"])
                if requests.get("python") == b"all":
                    with self._on_all_tiles():
                        run_entries(self._session, python_entries())
                elif "python" in requests:
                    run_entries(self._session, python_entries(), tiles=[0])
                if "python" in requests:
                    self._execute("")  # It may have changed the directory.
            except Error as error:
                print(error, file=sys.stderr)
            except KeyboardInterrupt:
                print("KeyboardInterrupt", file=sys.stderr)
        return 0

    def completions(self, line: str) -> list[list[str]]:
        """For each way to go on with a line, what to show and what to add."""
        outcome = self._session.run_unit(
            library_call("shell.loop", "complete"),
            tiles=[0],
            parcels=[os.fsencode(line)],
            timeout=_SECONDS_TO_COMPLETE,
        )
        return [answer.decode().split("\0") for answer in outcome.results.get(0, [])]

    def _execute(self, line: str) -> dict[str, bytes]:
        outcome = self._call("loop", "execute", [0], [line.encode(errors="surrogateescape")])
        answers = (answer.partition(b"\0") for answer in outcome.results.get(0, []))
        requests = {name.decode(): details for name, _, details in answers}
        self.directory = requests.get("directory", b"/").decode()
        return requests

    def _run_everywhere(self, script: bytes, arguments: bytes) -> None:
        """The script is its path, a NUL and its bytes."""
        path, _, content = script.partition(b"\0")
        try:
            self._gather_imports(_module("__main__", path, content), path)
            with self._on_all_tiles():
                self._call("scripts", "run_parcels", self._session.tiles, [script, arguments])
        finally:
            self._session.modules.clear()

    def _gather_imports(self, main: Module, script_path: bytes) -> None:
        """Only tile 0 has the disk, so fetch the modules there that `import` statements name."""
        modules, waiting = self._session.modules, [main]
        seen: set[str] = set()
        while waiting:
            importer = waiting.pop()
            for name in sorted(set(imported_names(importer.unit, importer.package)) - seen):
                seen.add(name)
                question = script_path + b"\0" + name.encode()
                if found := self._call("loop", "find_module", [0], [question]).results.get(0):
                    modules[name] = _module(name, *found)
                    waiting.append(modules[name])
        for name in list(modules):
            while name := name.rpartition(".")[0]:  # A package may be a bare directory.
                modules.setdefault(name, _module(name, b"/__init__.py", b""))

    def _call(
        self, module: str, function: str, tiles: Sequence[int], parcels: Sequence[bytes]
    ) -> Outcome:
        unit, timeout = library_call(f"shell.{module}", function), self._settings.timeout
        outcome = self._session.run_unit(
            unit, tiles=tiles, parcels=parcels, timeout=timeout, subject="the command"
        )
        if outcome.was_interrupted and sys.stderr.isatty():
            print(file=sys.stderr)  # The terminal has echoed ^C.
        if outcome.error is not None:
            print(outcome.error, file=sys.stderr)
        return outcome

    @contextmanager
    def _on_all_tiles(self) -> Iterator[None]:
        self._session.printer.style = self._style
        try:
            yield
        finally:
            self._session.printer.style = "plain"

    def _hardware(self) -> Iterator[str]:
        target, (first, count, bytes_each) = self._settings.target, self._disk.placement
        yield f"chips   {target.num_ipus:,} {target.name}, on the host's cores"
        memory = format_size(target.tile_memory)
        yield f"tiles   {target.num_tiles:,}, each with {memory} and {target.num_workers} workers"
        holders = name_tiles(range(first, first + count))
        place = f"striped over {holders}, {format_size(bytes_each)} each"
        yield f"disk    {self._disk}, {place if count > 1 else f'in {holders}'}"


def _module(name: str, path: bytes, content: bytes) -> Module:
    source = decode_python(content, shown := path.decode(errors="replace"))
    return Module(name, compile_unit(source, shown), path.endswith(b"/__init__.py"), shown, source)


def _width() -> int:
    """Zero asks for one name to a line."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else 0
