"""The attributes that some built-in exceptions add, such as `errno`. They are in no `__dict__`.

Each type numbers its own from zero. The rarer types' methods are in the library.
"""

from __future__ import annotations

from functools import cache, partial
from typing import cast

from ipupyc.lower.subset import cold

from ..image.natives import getter, method, setter, written_in_python
from ..image.objects import image_object
from ..image.types import builtin_type, class_attribute, type_of
from ..memory.heap import new_values
from ..values import Object, Value
from .builtin import Rest
from .exception import ExceptionObject, new_exception
from .singletons import NONE, or_none
from .str import Str
from .tuple import tuple_from
from .type import Type

_MOST_DETAILS = 8
_NAME, _SUBJECT, _MESSAGE = 0, 1, 2  # The subject is an `obj` or a `path`.


def _detail(error: ExceptionObject, index: int) -> Value | None:
    return None if error.details is None else error.details[index]


def _set_detail(error: ExceptionObject, index: int, value: Value | None) -> None:
    if error.details is None:
        if value is None:
            return
        error.details = new_values(_MOST_DETAILS)
    error.details[index] = cast(Value, value)


@builtin_type("exception_member")
class Detail(Object):
    index: int


@method(Detail, "__get__")
def detail_get(self: Detail, error: ExceptionObject | None, owner: Value = NONE, /) -> Value:
    return self if error is None else or_none(_detail(error, self.index))


@method(Detail, "__set__", "__delete__")
def detail_set(self: Detail, error: ExceptionObject, value: Value | None = None, /) -> None:
    _set_detail(error, self.index, value)


@method(Detail)
def is_set(self: Detail, error: ExceptionObject, /) -> bool:
    return _detail(error, self.index) is not None


@cache
def _descriptor(index: int) -> Detail:
    return image_object(Detail, "detail", index=index)


def _declare(cls: type, attributes: str, *methods: str) -> None:
    for index, attribute in enumerate(attributes.split()):
        class_attribute(cls, attribute, partial(_descriptor, index))
    written_in_python(cls, "_ipupyc.exceptions", *methods, prefix=cls.__name__)


_declare(AttributeError, "name obj")
_declare(NameError, "name")
_declare(ImportError, "name path msg", "__reduce__")
_declare(
    OSError, "errno strerror filename filename2", "__new__", "__init__", "__str__", "__reduce__"
)
_declare(
    SyntaxError,
    "msg filename lineno offset text end_lineno end_offset print_file_and_line",
    "__init__",
    "__str__",
)
for _cls in UnicodeDecodeError, UnicodeEncodeError, UnicodeTranslateError:
    _declare(_cls, "encoding object start end reason", "__init__", "__str__")


@method(NameError, "__init__")
def name_error_init(
    self: ExceptionObject, arguments: Rest, /, *, name: Value | None = None
) -> None:
    self.arguments = tuple_from(arguments.items, arguments.length)
    _set_detail(self, _NAME, name)


@method(AttributeError, "__init__")
def attribute_error_init(
    self: ExceptionObject,
    arguments: Rest,
    /,
    *,
    name: Value | None = None,
    obj: Value | None = None,
) -> None:
    name_error_init(self, arguments, name=name)
    _set_detail(self, _SUBJECT, obj)


@method(ImportError, "__init__")
def import_error_init(
    self: ExceptionObject,
    arguments: Rest,
    /,
    *,
    name: Value | None = None,
    path: Value | None = None,
) -> None:
    attribute_error_init(self, arguments, name=name, obj=path)
    _set_detail(self, _MESSAGE, arguments.items[0] if arguments.length == 1 else None)


@cold
def naming_error(type: Type, message: Str, name: Value) -> ExceptionObject:
    """A NameError, or any ImportError."""
    error = new_exception(type, message)
    _set_detail(error, _NAME, name)
    if type is not type_of(NameError):
        _set_detail(error, _MESSAGE, message)
    return error


@cold
def note_missing_attribute(error: ExceptionObject, owner: Value, name: Str) -> None:
    if _detail(error, _NAME) is None and _detail(error, _SUBJECT) is None:
        _set_detail(error, _NAME, name)
        _set_detail(error, _SUBJECT, owner)


@method(StopIteration, "__init__")
def stop_init(self: ExceptionObject, arguments: Rest, /) -> None:
    self.arguments = tuple_from(arguments.items, arguments.length)
    _set_detail(self, 0, arguments.items[0] if arguments.length else None)


@method(SystemExit, "__init__")
def exit_init(self: ExceptionObject, arguments: Rest, /) -> None:
    stop_init(self, arguments)
    if arguments.length > 1:
        _set_detail(self, 0, self.arguments)


@getter(StopIteration, "value")
def stop_value(self: ExceptionObject, /) -> Value:
    """One that the VM makes has only its argument, so that making it stays cheap."""
    if _detail(self, 0) is None and self.type.is_builtin and self.arguments.length:
        return self.arguments.items[0]
    return or_none(_detail(self, 0))


@getter(SystemExit, "code")
def exit_code(self: ExceptionObject, /) -> Value:
    return stop_value(self)


@setter(StopIteration, "value")
@setter(SystemExit, "code")
def set_outcome(self: ExceptionObject, value: Value = NONE, /) -> None:
    _set_detail(self, 0, value)
