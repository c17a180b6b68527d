"""The builtins BaseExceptionGroup and ExceptionGroup."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class BaseExceptionGroup(BaseException):
    __module__ = "builtins"
    __slots__ = ("_exceptions", "_message")
    _exceptions: tuple[BaseException, ...]
    _message: str

    def __new__(cls, /, *arguments: Any, **keywords: Any) -> Any:
        if len(arguments) != 2:
            wanted = "BaseExceptionGroup.__new__() takes exactly 2 arguments"
            raise TypeError(f"{wanted} ({len(arguments)} given)")
        message, sequence = arguments
        if not isinstance(message, str):
            found = "None" if message is None else type(message).__name__
            raise TypeError(f"BaseExceptionGroup.__new__() argument 1 must be str, not {found}")
        if isinstance(sequence, dict) or not hasattr(type(sequence), "__getitem__"):
            raise TypeError("second argument (exceptions) must be a sequence")
        exceptions = tuple(sequence)
        if not exceptions:
            raise ValueError("second argument (exceptions) must be a non-empty sequence")
        for index, exception in enumerate(exceptions):
            if not isinstance(exception, BaseException):
                where = f"Item {index} of second argument (exceptions)"
                raise ValueError(f"{where} is not an exception")

        kind: Any = cls
        if all(isinstance(exception, Exception) for exception in exceptions):
            kind = ExceptionGroup if cls is BaseExceptionGroup else cls
        elif issubclass(cls, Exception):
            name = "an ExceptionGroup" if cls is ExceptionGroup else f"'{cls.__name__}'"
            raise TypeError(f"Cannot nest BaseExceptions in {name}")
        group = BaseException.__new__(kind, *arguments)
        group._message, group._exceptions = message, exceptions
        return group

    def __class_getitem__(cls, parameters: Any) -> Any:
        alias_type: Any = type(list[int])
        return alias_type(cls, parameters)

    @property
    def message(self) -> str:
        return self._message

    @property
    def exceptions(self) -> tuple[BaseException, ...]:
        return self._exceptions

    def __str__(self) -> str:
        count = len(self._exceptions)
        return f"{self._message} ({count} sub-exception{'s' * (count > 1)})"

    def derive(self, exceptions: Any, /) -> Any:
        return BaseExceptionGroup(self._message, exceptions)

    def split(self, condition: Any, /) -> tuple[Any, Any]:
        return _divide(self, _test_for(condition), True)

    def subgroup(self, condition: Any, /) -> Any:
        return _divide(self, _test_for(condition), False)[0]


class ExceptionGroup(BaseExceptionGroup, Exception):
    __module__ = "builtins"


def _test_for(condition: Any) -> Callable[[BaseException], object]:
    if type(condition) is type(_test_for):
        return condition
    classes = condition if type(condition) is tuple else (condition,)
    if not all(isinstance(each, type) and issubclass(each, BaseException) for each in classes):
        raise TypeError("expected a function, exception type or tuple of exception types")
    return lambda exception: isinstance(exception, classes)


def _divide(
    exception: BaseException, test: Callable[[BaseException], object], wants_rest: bool
) -> tuple[Any, Any]:
    """The parts of an exception that pass and that fail the test. Either may be None."""
    if test(exception):
        return exception, None
    if not isinstance(exception, BaseExceptionGroup):
        return None, exception if wants_rest else None
    parts = [_divide(inner, test, wants_rest) for inner in exception._exceptions]
    return _regroup(exception, parts, 0), _regroup(exception, parts, 1)


def _regroup(original: BaseExceptionGroup, parts: list[tuple[Any, Any]], side: int) -> Any:
    exceptions = [part[side] for part in parts if part[side] is not None]
    if not exceptions:
        return None
    group = original.derive(exceptions)
    if not isinstance(group, BaseExceptionGroup):
        raise TypeError("derive must return an instance of BaseExceptionGroup")
    group.__traceback__ = original.__traceback__
    group.__context__ = original.__context__
    group.__cause__ = original.__cause__
    notes: Any = getattr(original, "__notes__", None)
    if hasattr(notes, "__getitem__"):
        group.__notes__ = list(notes)
    return group
