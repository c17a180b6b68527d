"""How floats are stored, and how other numbers become them."""

from __future__ import annotations

from ipupyc.lower.subset import inline, likely, noinline

from ..image.types import builtin_type
from ..protocols.specials import call_special, find_special
from ..values import Object, Value
from .int import has_index, integer_of


@builtin_type("float", subclassable=True)
class Float(Object):
    """A double-precision floating-point number."""

    # Only an instance of a subclass is one of these.
    number: float


@inline
def is_float(value: Value) -> bool:
    return value.is_double or isinstance(value, Float)


@inline
def real_of(value: Value) -> float:
    """Any real number as a double, through `__float__` or `__index__` if need be."""
    if likely(value.is_double):
        return value.double
    return float(value.small) if value.is_small else _real_of_object(value)


@noinline
def _real_of_object(value: Value) -> float:
    if isinstance(value, Float):
        return value.number
    special = find_special(value, "__float__")
    if special is None:
        if not has_index(value):
            raise TypeError(f"must be real number, not {value.type.name}")
        return real_of(integer_of(value))
    result = call_special(special, value)
    if not is_float(result):
        raise TypeError(f"{value.type.name}.__float__ returned non-float (type {result.type.name})")
    return real_of(result)
