"""A session of libIPUpy's C interface. `runtime/array/libipupy.py` calls these functions."""

from __future__ import annotations

import _session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Session:
    def __init__(self) -> None:
        self.globals: dict[str, Any] = {"__name__": "__main__", "input": _input}
        self.arrays: dict[str, Any] = {}
        self.relocatable: list[Any] = []  # C points into these, so they must outlive their names.
        self.repl: Any = None


_open: list[_Session] = []


def _current() -> _Session:
    if not _open:
        raise RuntimeError("IPUpy_init has not been called on this tile")
    return _open[0]


def init() -> None:
    deinit()
    _open.append(_Session())


def deinit() -> None:
    if _open:
        session = _open.pop()
        for array in [*session.arrays.values(), *session.relocatable]:
            _session.release(array)


def do_str(source: bytes, is_single_line: int) -> None:
    namespace = _current().globals
    try:
        run(source, "<string>", "single" if is_single_line else "exec", namespace)
    except SystemExit:
        pass


def run(source: str | bytes, path: str, mode: str, namespace: dict[str, Any]) -> None:
    """Print any exception but SystemExit, as libIPUpy does, to standard output."""
    try:
        exec(compile(source, path, mode, dont_inherit=True), namespace)
    except SystemExit:
        raise
    except BaseException as error:
        import traceback

        entry = error.__traceback__
        while entry is not None and entry.tb_frame.f_code.co_filename != path:
            entry = entry.tb_next
        print(*traceback.format_exception(None, error, entry), sep="", end="")


def add_int(name: bytes, value: int) -> None:
    _current().globals[name.decode()] = value


def add_string(name: bytes, data: Any) -> None:
    _current().globals[name.decode()] = str(data, "utf-8", "surrogateescape")


def add_array(name: bytes, array: Any) -> None:
    """An earlier array of this name is released, since its memory may since have been reused."""
    session, key = _current(), name.decode()
    if key in session.arrays:
        _session.release(session.arrays[key])
    session.arrays[key] = session.globals[key] = array


def add_relocatable_array(name: bytes, array: Any) -> None:
    _current().relocatable.append(array)
    _current().globals[name.decode()] = array


def start_repl() -> None:
    from _ipupyc.event_repl import Repl

    session = _current()
    session.repl = Repl(
        session.globals, lambda entry: run(entry, "<stdin>", "single", session.globals)
    )


def feed_repl(byte: int) -> object:
    repl = _current().repl
    if repl is None:
        raise RuntimeError("pyexec_event_repl_init has not been called since IPUpy_init")
    return repl.feed(byte)


def _input(prompt: object = "", /) -> str:
    print(prompt, end="")
    line: bytes = _session.read_line()
    if not line:
        raise EOFError("EOF when reading a line")
    return line.removesuffix(b"\n").removesuffix(b"\r").decode("utf-8", "surrogateescape")
