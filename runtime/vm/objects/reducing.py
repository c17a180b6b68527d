"""Declares the methods through which `copy` and `pickle` take built-in objects apart."""

from __future__ import annotations

from ..image.natives import getter, written_in_python
from .bytes import Bytes
from .elements import ByteArray
from .float import Float
from .instance import Instance
from .int import Int
from .numbers.complex import Complex
from .range import Range
from .set import FrozenSet, Set
from .slice import Slice
from .str import Str
from .tuple import Tuple
from .type import Type


@getter(Type, "__flags__")
def type_flags(self: Type, /) -> int:
    """Those of CPython's flags that library code looks at: heap type, base type, abstract."""
    return (not self.is_builtin) << 9 | self.is_subclassable << 10 | self.is_abstract << 20


written_in_python(
    Instance, "_ipupyc.reducing", "__reduce_ex__", "__reduce__", "__getstate__", prefix="object"
)
for _cls in Int, Float, Complex, Str, Bytes, Tuple:
    written_in_python(_cls, "_ipupyc.reducing", "__getnewargs__", prefix=_cls.__name__.lower())
written_in_python(ByteArray, "_ipupyc.reducing", "__reduce__", prefix="bytearray")
written_in_python(Set, "_ipupyc.reducing", "__reduce__", prefix="set")
written_in_python(FrozenSet, "_ipupyc.reducing", "__reduce__", prefix="set")
written_in_python(Range, "_ipupyc.reducing", "__reduce__", prefix="range")
written_in_python(Slice, "_ipupyc.reducing", "__reduce__", prefix="range")
