"""What Python sees of exceptions in general."""

from __future__ import annotations

import builtins as host_builtins

from ..image.natives import constructor, getter, method, setter, written_in_python
from ..memory.heap import new_as
from ..modules.builtins import builtins
from ..protocols.showing import repr_of, str_of
from ..values import Value
from .builtin import Keywords, Rest
from .classes import type_name
from .exception import ExceptionObject, Traceback
from .instance import declare_dict
from .singletons import or_none
from .str import Str, text
from .tuple import Tuple, tuple_from, tuple_of
from .type import Type

_NAMES = """
    ArithmeticError AssertionError AttributeError BaseException BlockingIOError BrokenPipeError
    BufferError BytesWarning ChildProcessError ConnectionAbortedError ConnectionError
    ConnectionRefusedError ConnectionResetError DeprecationWarning EOFError EncodingWarning
    EnvironmentError Exception FileExistsError FileNotFoundError FloatingPointError FutureWarning
    GeneratorExit IOError ImportError ImportWarning IndentationError IndexError InterruptedError
    IsADirectoryError KeyError KeyboardInterrupt LookupError MemoryError ModuleNotFoundError
    NameError NotADirectoryError NotImplementedError OSError OverflowError
    PendingDeprecationWarning PermissionError ProcessLookupError RecursionError ReferenceError
    ResourceWarning RuntimeError RuntimeWarning StopAsyncIteration StopIteration SyntaxError
    SyntaxWarning SystemError SystemExit TabError TimeoutError TypeError UnboundLocalError
    UnicodeDecodeError UnicodeEncodeError UnicodeError UnicodeTranslateError UnicodeWarning
    UserWarning ValueError Warning ZeroDivisionError
"""
builtins.add(**{name: getattr(host_builtins, name) for name in _NAMES.split()})
written_in_python(builtins, "_ipupyc.exception_groups", "BaseExceptionGroup", "ExceptionGroup")


written_in_python(
    BaseException,
    "_ipupyc.exceptions",
    "add_note",
    "__reduce__",
    "__setstate__",
    prefix="BaseException",
)
declare_dict(BaseException)


@constructor(BaseException)
def exception_new(type: Type, arguments: Rest, /, *, keywords: Keywords) -> ExceptionObject:
    given = tuple_from(arguments.items, arguments.length)
    made = new_as(ExceptionObject, type)
    made.arguments = given
    return made


@method(BaseException, "__init__")
def exception_init(self: ExceptionObject, arguments: Rest, /, *, keywords: Keywords) -> None:
    if keywords.length:
        raise TypeError(f"{self.type.name}() takes no keyword arguments")
    self.arguments = tuple_from(arguments.items, arguments.length)


@method(BaseException, "__str__")
def exception_str(self: ExceptionObject, /) -> Str:
    given = self.arguments
    return str_of(given.items[0] if given.length == 1 else given) if given.length else text("")


@method(KeyError, "__str__")
def key_error_str(self: ExceptionObject, /) -> Str:
    return repr_of(self.arguments.items[0]) if self.arguments.length == 1 else exception_str(self)


@method(BaseException, "__repr__")
def exception_repr(self: ExceptionObject, /) -> str:
    name, given = type_name(self.type), self.arguments
    return f"{name}({given.items[0]!r})" if given.length == 1 else f"{name}{given!r}"


@getter(BaseException, "args")
def exception_arguments(self: ExceptionObject, /) -> Tuple:
    return self.arguments


@setter(BaseException, "args")
def set_exception_arguments(self: ExceptionObject, value: Value, /) -> None:
    self.arguments = tuple_of(value)


@getter(BaseException, "__traceback__")
def exception_traceback(self: ExceptionObject, /) -> Value:
    return or_none(self.traceback)


@method(BaseException)
@setter(BaseException, "__traceback__")
def with_traceback(self: ExceptionObject, traceback: Traceback | None, /) -> Value:
    self.traceback = traceback
    return self


@getter(BaseException, "__context__")
def exception_context(self: ExceptionObject, /) -> Value:
    return or_none(self.context)


@setter(BaseException, "__context__")
def set_exception_context(self: ExceptionObject, context: ExceptionObject | None, /) -> None:
    self.context = context


@getter(BaseException, "__cause__")
def exception_cause(self: ExceptionObject, /) -> Value:
    return or_none(self.cause)


@setter(BaseException, "__cause__")
def set_exception_cause(self: ExceptionObject, cause: ExceptionObject | None, /) -> None:
    self.cause, self.hides_context = cause, True


@getter(BaseException, "__suppress_context__")
def exception_hides_context(self: ExceptionObject, /) -> bool:
    return self.hides_context


@setter(BaseException, "__suppress_context__")
def set_exception_hides_context(self: ExceptionObject, hides: bool, /) -> None:
    self.hides_context = hides
