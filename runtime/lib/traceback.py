"""Shows exceptions and stacks. A tile has no source files, so entries have no line of text."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_OMITTED: Any = object()
_SHOWN_REPEATS = 3


class FrameSummary:
    __slots__ = ("filename", "line", "lineno", "name")

    def __init__(self, filename: str, lineno: int, name: str, line: str = "") -> None:
        self.filename, self.lineno, self.name, self.line = filename, lineno, name, line

    def __getitem__(self, index: Any) -> Any:
        return (self.filename, self.lineno, self.name, self.line)[index]

    def __len__(self) -> int:
        return 4

    def __repr__(self) -> str:
        return f"<FrameSummary file {self.filename}, line {self.lineno} in {self.name}>"


def walk_tb(entry: Any) -> Iterator[tuple[Any, int]]:
    while entry is not None:
        yield entry.tb_frame, entry.tb_lineno
        entry = entry.tb_next


def walk_stack(frame: Any) -> Iterator[tuple[Any, int]]:
    while frame is not None:
        yield frame, frame.f_lineno
        frame = frame.f_back


def _summarise(places: Iterator[tuple[Any, int]], limit: int | None) -> list[FrameSummary]:
    found = [FrameSummary(f.f_code.co_filename, line, f.f_code.co_name) for f, line in places]
    return found if limit is None else found[:limit] if limit >= 0 else found[limit:]


def extract_tb(tb: Any, limit: int | None = None) -> list[FrameSummary]:
    return _summarise(walk_tb(tb), limit)


def extract_stack(f: Any = None, limit: int | None = None) -> list[FrameSummary]:
    return _summarise(walk_stack(f or sys._getframe(1)), limit)[::-1]


def format_list(extracted_list: Any) -> list[str]:
    lines: list[str] = []
    last, repeats = "", 0
    for entry in [*extracted_list, None]:
        line = f'  File "{entry[0]}", line {entry[1]}, in {entry[2]}\n' if entry else ""
        if line != last:
            if (hidden := repeats - _SHOWN_REPEATS) > 0:
                lines.append(f"  [Previous line repeated {hidden} more time{'s' * (hidden > 1)}]\n")
            last, repeats = line, 0
        repeats += 1
        if entry and repeats <= _SHOWN_REPEATS:
            lines.append(line + (f"    {entry[3].strip()}\n" if entry[3] else ""))
    return lines


def format_tb(tb: Any, limit: int | None = None) -> list[str]:
    return format_list(extract_tb(tb, limit))


def format_stack(f: Any = None, limit: int | None = None) -> list[str]:
    return format_list(extract_stack(f or sys._getframe(1), limit))


def format_exception_only(exc: Any, /, value: Any = _OMITTED) -> list[str]:
    error = exc if value is _OMITTED else value
    cls = type(error)
    name = cls.__qualname__
    if cls.__module__ not in ("__main__", "builtins"):
        name = f"{cls.__module__}.{name}"
    try:
        message = str(error)
    except Exception:
        message = "<exception str() failed>"
    notes = [f"{line}\n" for note in getattr(error, "__notes__", ()) for line in note.split("\n")]
    return [f"{name}: {message}\n" if message else f"{name}\n", *notes]


def format_exception(
    exc: Any,
    /,
    value: Any = _OMITTED,
    tb: Any = _OMITTED,
    limit: int | None = None,
    chain: bool = True,
) -> list[str]:
    error = exc if value is _OMITTED else value
    lines: list[str] = []
    seen: set[int] = set()
    while True:
        seen.add(id(error))
        entries = format_tb(getattr(error, "__traceback__", None) if tb is _OMITTED else tb, limit)
        heading = ["Traceback (most recent call last):\n"] if entries else []
        lines[:0] = heading + entries + format_exception_only(error)
        if error is None or not chain:
            return lines
        link = "The above exception was the direct cause of the following exception"
        earlier = error.__cause__
        if earlier is None and not error.__suppress_context__:
            link = "During handling of the above exception, another exception occurred"
            earlier = error.__context__
        if earlier is None or id(earlier) in seen:
            return lines
        lines.insert(0, f"\n{link}:\n\n")
        error, tb = earlier, _OMITTED


def format_exc(limit: int | None = None, chain: bool = True) -> str:
    return "".join(format_exception(sys.exception(), limit=limit, chain=chain))


def _write(lines: list[str], file: Any) -> None:
    print(*lines, sep="", end="", file=sys.stderr if file is None else file)


def print_exception(
    exc: Any,
    /,
    value: Any = _OMITTED,
    tb: Any = _OMITTED,
    limit: int | None = None,
    file: Any = None,
    chain: bool = True,
) -> None:
    _write(format_exception(exc, value, tb, limit, chain), file)


def print_exc(limit: int | None = None, file: Any = None, chain: bool = True) -> None:
    _write([format_exc(limit, chain)], file)


def print_tb(tb: Any, limit: int | None = None, file: Any = None) -> None:
    _write(format_tb(tb, limit), file)


def print_stack(f: Any = None, limit: int | None = None, file: Any = None) -> None:
    _write(format_stack(f or sys._getframe(1), limit), file)


def clear_frames(tb: Any) -> None:
    """There is nothing to clear: a tile's tracebacks hold no variables."""


def _report_ignored(source: object, error: BaseException) -> None:
    _write([f"Exception ignored in: {object.__repr__(source)}\n", *format_exception(error)], None)
