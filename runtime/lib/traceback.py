"""Shows exceptions and stacks. A tile has no source files, so entries have no line of text."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_OMITTED: Any = object()
_SHOWN_REPEATS = 3
_WIDEST_GROUP, _DEEPEST_GROUP = 15, 10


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


def _text_of(value: object, what: str) -> str:
    try:
        return str(value)
    except Exception:
        return f"<{what} str() failed>"


def _place_of(error: Any) -> Iterator[str]:
    """Where a SyntaxError is, with carets under the culprit."""
    if error.lineno is not None:
        yield f'  File "{error.filename or "<string>"}", line {error.lineno}\n'
    if error.text is not None:
        whole = error.text.rstrip("\n")
        shown = whole.lstrip(" \n\f")
        yield f"    {shown}\n"
        if error.offset is not None and (column := error.offset - 1 - len(whole) + len(shown)) >= 0:
            end = error.end_offset or error.offset
            width = 1 if end in (error.offset, -1) else end - error.offset
            margin = "".join([each if each.isspace() else " " for each in shown[:column]])
            yield f"    {margin}{'^' * width}\n"


def format_exception_only(exc: Any, /, value: Any = _OMITTED) -> list[str]:
    error = exc if value is _OMITTED else value
    cls = type(error)
    name = cls.__qualname__
    if cls.__module__ not in ("__main__", "builtins"):
        name = f"{cls.__module__}.{name}"
    lines, message = [], _text_of(error, "exception")
    if isinstance(error, SyntaxError):
        lines, message = list(_place_of(error)), error.msg or "<no detail available>"
        if error.lineno is None and error.filename is not None:
            message = f"{message} ({error.filename})"
    lines.append(f"{name}: {message}\n" if message else f"{name}\n")
    for note in getattr(error, "__notes__", None) or ():
        lines += [f"{line}\n" for line in _text_of(note, "note").split("\n")]
    return lines


class _Layout:
    """Lays out an exception after those that led to it, and a group's members in boxes."""

    def __init__(self, limit: int | None, chain: bool) -> None:
        self.limit, self.chain = limit, chain
        self.seen: set[int] = set()

    def history(self, error: Any, entry: Any, depth: int) -> list[str]:
        lines: list[str] = []
        while True:
            self.seen.add(id(error))
            lines[:0] = self._single(error, entry, depth)
            if error is None or not self.chain:
                return lines
            link = "The above exception was the direct cause of the following exception"
            earlier = error.__cause__
            if earlier is None and not error.__suppress_context__:
                link = "During handling of the above exception, another exception occurred"
                earlier = error.__context__
            if earlier is None or id(earlier) in self.seen:
                return lines
            lines[:0] = _boxed([f"\n{link}:\n\n"], depth)
            error, entry = earlier, earlier.__traceback__

    def _single(self, error: Any, entry: Any, depth: int) -> list[str]:
        frames = format_tb(entry, self.limit)
        heading = ["Traceback (most recent call last):\n"] if frames else []
        if not _is_group(error):
            return _boxed(heading + frames + format_exception_only(error), depth)
        if depth > _DEEPEST_GROUP:
            return _boxed([f"... (max_group_depth is {_DEEPEST_GROUP})\n"], depth)
        bar, depth = "|" if depth else "+", depth or 1
        return [
            *_boxed([f"Exception Group {line}" for line in heading], depth, bar),
            *_boxed(frames + format_exception_only(error), depth),
            *self.members(error, depth),
        ]

    def members(self, group: Any, depth: int) -> list[str]:
        lines, margin, rule = [], "  " * depth, "-" * 16
        for number, member in enumerate(group.exceptions[:_WIDEST_GROUP], 1):
            lines.append(f"{margin}{'+-' if number == 1 else '  '}+{rule} {number} {rule}\n")
            lines += self.history(member, member.__traceback__, depth + 1)
        if (hidden := len(group.exceptions) - _WIDEST_GROUP) > 0:
            lines.append(f"{margin}  +{rule} ... {rule}\n")
            lines += _boxed([f"and {hidden} more exception{'s' * (hidden > 1)}\n"], depth + 1)
        if not lines[-1].lstrip().startswith("+"):  # A group inside has closed both boxes.
            lines.append(f"{margin}  +{'-' * 36}\n")
        return lines


def _is_group(error: object) -> bool:
    """The first test spares most programs the import of the groups' module."""
    return hasattr(error, "exceptions") and isinstance(error, BaseExceptionGroup)


def _boxed(texts: list[str], depth: int, bar: str = "|") -> list[str]:
    margin = f"{'  ' * depth}{bar} " if depth else ""
    return ["".join([margin + line for line in text.splitlines(True)]) for text in texts]


def _member_lines(group: Any) -> list[str]:
    """What follows the message of an uncaught group."""
    return "".join(_Layout(None, chain=True).members(group, 1)).splitlines()


def format_exception(
    exc: Any,
    /,
    value: Any = _OMITTED,
    tb: Any = _OMITTED,
    limit: int | None = None,
    chain: bool = True,
) -> list[str]:
    error = exc if value is _OMITTED else value
    entry = getattr(error, "__traceback__", None) if tb is _OMITTED else tb
    return _Layout(limit, chain).history(error, entry, 0)


class TracebackException:
    """An exception and its traceback, to be formatted later."""

    def __init__(
        self,
        exc_type: type,
        exc_value: Any,
        exc_traceback: Any,
        *,
        limit: int | None = None,
        lookup_lines: bool = True,
        capture_locals: bool = False,
        compact: bool = False,
    ) -> None:
        if capture_locals:
            raise NotImplementedError("a tile does not keep the names of a frame's variables")
        self.exc_type, self.stack = exc_type, extract_tb(exc_traceback, limit)
        self._error, self._entry, self._limit = exc_value, exc_traceback, limit

    @classmethod
    def from_exception(cls, exc: BaseException, **options: Any) -> TracebackException:
        return cls(type(exc), exc, exc.__traceback__, **options)

    def format(self, *, chain: bool = True) -> Iterator[str]:
        return iter(_Layout(self._limit, chain).history(self._error, self._entry, 0))

    def format_exception_only(self) -> Iterator[str]:
        return iter(format_exception_only(self._error))

    def __str__(self) -> str:
        return _text_of(self._error, "exception")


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
