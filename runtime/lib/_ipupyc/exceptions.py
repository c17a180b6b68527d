"""The methods of the built-in exceptions that are seldom called, each named after its type."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def BaseExceptionadd_note(self: Any, note: str) -> None:
    if not isinstance(note, str):
        raise TypeError(f"note must be a str, not '{type(note).__name__}'")
    if not hasattr(self, "__notes__"):
        self.__notes__ = []
    if not isinstance(self.__notes__, list):
        raise TypeError("Cannot add note: __notes__ is not a list")
    self.__notes__.append(note)


def BaseException__reduce__(self: Any) -> tuple[object, ...]:
    return (type(self), self.args, self.__dict__) if self.__dict__ else (type(self), self.args)


def BaseException__setstate__(self: Any, state: dict[str, object] | None) -> None:
    if state is not None and not isinstance(state, dict):
        raise TypeError("state is not a dictionary")
    for name, value in list((state or {}).items()):
        setattr(self, name, value)


def _fill(self: Any, cls: type, names: str, values: Any) -> None:
    """Set a built-in type's own details, whatever a subclass has made of their names."""
    for name, value in zip(names.split(), values, strict=False):
        getattr(cls, name).__set__(self, value)


def ImportError__reduce__(self: Any) -> tuple[object, ...]:
    details = {"name": self.name, "path": self.path}
    state = self.__dict__ | {name: value for name, value in details.items() if value is not None}
    return (type(self), self.args, state) if state else (type(self), self.args)


def OSError__new__(cls: Any, *arguments: Any, **keywords: object) -> Any:
    if cls is OSError and len(arguments) >= 2 and isinstance(arguments[0], int):
        cls = _class_for_errno(arguments[0])
    is_left_to_init = cls.__init__ is not OSError.__init__ and cls.__new__ is OSError.__new__
    return BaseException.__new__(cls, *(() if is_left_to_init else arguments))


def _class_for_errno(number: int) -> type:
    """The numbers are Linux's, on every host."""
    for cls, *numbers in (
        (PermissionError, 1, 13),
        (FileNotFoundError, 2),
        (ProcessLookupError, 3),
        (InterruptedError, 4),
        (ChildProcessError, 10),
        (BlockingIOError, 11, 114, 115),
        (FileExistsError, 17),
        (NotADirectoryError, 20),
        (IsADirectoryError, 21),
        (BrokenPipeError, 32, 108),
        (ConnectionAbortedError, 103),
        (ConnectionResetError, 104),
        (TimeoutError, 110),
        (ConnectionRefusedError, 111),
    ):
        if number in numbers:
            return cls
    return OSError


def OSError__init__(self: Any, *arguments: object) -> None:
    if 2 <= len(arguments) <= 5:
        _fill(self, OSError, "errno strerror", arguments)
        if len(arguments) > 2 and arguments[2] is not None:
            _fill(self, OSError, "filename filename2", arguments[2::2])
            arguments = arguments[:2]
    BaseException.__init__(self, *arguments)


def OSError__reduce__(self: Any) -> tuple[object, ...]:
    cls, arguments, *state = BaseException__reduce__(self)
    if len(self.args) == 2 and self.filename is not None:
        second = () if self.filename2 is None else (None, self.filename2)
        arguments = (*self.args, self.filename, *second)
    return cls, arguments, *state


def OSError__str__(self: Any) -> str:
    has_reason = OSError.errno.is_set(self) and OSError.strerror.is_set(self)  # type: ignore[union-attr]
    if self.filename is None and not has_reason:
        return BaseException.__str__(self)
    paths = " -> ".join(
        [repr(path) for path in (self.filename, self.filename2) if path is not None]
    )
    return f"[Errno {self.errno}] {self.strerror}" + (f": {paths}" if paths else "")


def SyntaxError__init__(self: Any, *arguments: Any) -> None:
    BaseException.__init__(self, *arguments)
    _fill(self, SyntaxError, "msg", arguments)
    if len(arguments) == 2:
        place = tuple(arguments[1])
        if len(place) not in (4, 6):
            raise TypeError(f"the place of a SyntaxError has 4 or 6 items, not {len(place)}")
        names = "filename lineno offset text end_lineno end_offset"
        _fill(self, SyntaxError, names, (*place, None, None))


def SyntaxError__str__(self: Any) -> str:
    place = [self.filename.rpartition("/")[2]] if isinstance(self.filename, str) else []
    if type(self.lineno) is int:
        place.append(f"line {self.lineno}")
    return f"{self.msg} ({', '.join(place)})" if place else str(self.msg)


def UnicodeEncodeError__init__(self: Any, encoding: str, *others: Any) -> None:
    if len(others) != 4:
        raise TypeError(f"function takes exactly 5 arguments ({len(others) + 1} given)")
    self.args, self.encoding = (encoding, *others), encoding
    self.object, self.start, self.end, self.reason = others


def UnicodeDecodeError__init__(self: Any, *arguments: Any) -> None:
    UnicodeEncodeError__init__(self, *arguments)
    self.object = bytes(self.object)


def UnicodeTranslateError__init__(self: Any, *arguments: Any) -> None:
    if len(arguments) != 4:
        raise TypeError(f"function takes exactly 4 arguments ({len(arguments)} given)")
    self.args = arguments
    self.object, self.start, self.end, self.reason = arguments


def _describe_culprit(error: Any, unit: str) -> str:
    if error.end != error.start + 1 or error.start >= len(error.object):
        return f"{unit}s in position {error.start}-{error.end - 1}: {error.reason}"
    culprit = error.object[error.start]
    if isinstance(culprit, int):
        shown = f"0x{culprit:02x}"
    else:
        code = ord(culprit)
        escape = (
            f"x{code:02x}" if code < 0x100 else f"u{code:04x}" if code < 0x10000 else f"U{code:08x}"
        )
        shown = f"'\\{escape}'"
    return f"{unit} {shown} in position {error.start}: {error.reason}"


def UnicodeEncodeError__str__(self: Any) -> str:
    if self.object is None:
        return ""
    return f"'{self.encoding}' codec can't encode {_describe_culprit(self, 'character')}"


def UnicodeDecodeError__str__(self: Any) -> str:
    if self.object is None:
        return ""
    return f"'{self.encoding}' codec can't decode {_describe_culprit(self, 'byte')}"


def UnicodeTranslateError__str__(self: Any) -> str:
    if self.object is None:
        return ""
    return f"can't translate {_describe_culprit(self, 'character')}"
