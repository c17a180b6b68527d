"""None, NotImplemented, Ellipsis, True and False."""

from __future__ import annotations

from ipupyc.lower.subset import inline, retyped

from ..image.natives import constructor, method, written_in_python
from ..image.objects import image_object
from ..image.types import builtin_type
from ..values import Object, Value
from .int import Bool
from .type import Type


@builtin_type("NoneType")
class NoneObject(Object):
    pass


@builtin_type("NotImplementedType")
class NotImplementedObject(Object):
    pass


@builtin_type("ellipsis")
class EllipsisObject(Object):
    pass


NONE: Value = retyped(Value, image_object(NoneObject, "None"))
NOT_IMPLEMENTED: Value = retyped(Value, image_object(NotImplementedObject, "NotImplemented"))
ELLIPSIS: Value = retyped(Value, image_object(EllipsisObject, "Ellipsis"))
FALSE: Value = retyped(Value, image_object(Bool, "False", length=0, digits=[0]))
TRUE: Value = retyped(Value, image_object(Bool, "True", length=1, digits=[1]))


@inline
def make_bool(condition: bool) -> Value:
    return TRUE if condition else FALSE


@inline
def or_none(value: Value | None) -> Value:
    """Python's None in place of no value."""
    return NONE if value is None else value


def _declare(cls: type[Object], only: Value, shown: str) -> None:
    @constructor(cls)
    def singleton_new(type: Type, /) -> Value:
        return only

    @method(cls, "__repr__")
    def singleton_repr(self: Value, /) -> str:
        return shown


_declare(NoneObject, NONE, "None")
_declare(NotImplementedObject, NOT_IMPLEMENTED, "NotImplemented")
_declare(EllipsisObject, ELLIPSIS, "Ellipsis")
for _cls in NotImplementedObject, EllipsisObject:
    written_in_python(_cls, "_ipupyc.introspection", "__reduce__", prefix="singleton")


@method(NoneObject, "__bool__")
def none_bool(self: NoneObject, /) -> bool:
    return False
