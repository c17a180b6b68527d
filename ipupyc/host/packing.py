"""Writes the host's values in the form that tiles read. This never imports NumPy."""

from __future__ import annotations

import array
import copyreg
import struct
import sys
import types
from collections.abc import Callable, Iterator
from itertools import chain
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from ipupyc.protocol.packing import CODE_BITS, SHARED, Tag

Refer = Callable[[Any], "tuple[str, str] | None"]

CONSTANTS = (None, False, True, ...)
_SMALL_LIMIT = 2**48
_MOST_ENTRIES = 1000  # An object met so often among its own arguments will be met for ever.
_COLLECTIONS: dict[type, Tag] = {
    list: Tag.LIST,
    set: Tag.SET,
    tuple: Tag.TUPLE,
    frozenset: Tag.FROZENSET,
}
_UNCHANGING = (Tag.STR, Tag.BYTES, Tag.BIG, Tag.COMPLEX, Tag.TUPLE, Tag.FROZENSET, Tag.NAME)
_CODES = dict(zip("b1 i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8".split(), "?bBhHiIqQefd", strict=True))


class _Name(tuple[str, str]):
    """Something that only a tile has."""


def pack(value: object, refer: Refer | None = None) -> bytes:
    """`refer` may give the module and dotted name under which a tile will find an object."""
    return Packer(refer).pack(value)


class Packer:
    """Packs one value."""

    def __init__(self, refer: Refer | None) -> None:
        self.data = bytearray()
        self._refer = refer
        self._written: dict[int, tuple[int, object]] = {}  # By id: the offset, and the object.
        self._entries: dict[int, int] = {}

    def pack(self, value: object) -> bytes:
        levels = [iter([value])]
        while levels:
            for part in levels[-1]:
                if (parts := self.write(part)) is not None:
                    levels.append(parts)
                    break
            else:
                levels.pop()
        return bytes(self.data)

    def copies(self) -> Iterator[object]:
        """The objects that were copied, and that a program could change."""
        for offset, value in self._written.values():
            if self.data[offset] & ~SHARED not in _UNCHANGING:
                yield value

    def write(self, value: Any) -> Iterator[Any] | None:
        """Write a value, or begin it and give the parts that are to follow."""
        cls = type(value)
        if cls is float:
            self._flat(Tag.FLOAT, 0, struct.pack("<d", value))
        elif cls is int and -_SMALL_LIMIT <= value < _SMALL_LIMIT:
            self._flat(Tag.INT, value << 1 ^ value >> 63)
        elif value is None or cls is bool or value is ...:
            self._flat(Tag.CONSTANT, CONSTANTS.index(value))
        elif id(value) in self._written:
            self._again(value)
        elif cls is tuple or cls is frozenset:
            return self._made_from(_COLLECTIONS[cls], value, value)
        elif cls is list or cls is set:
            self._whole(value, _COLLECTIONS[cls], len(value))
            return iter(list(value))
        elif cls is dict:
            self._whole(value, Tag.DICT, 2 * len(value))
            return chain.from_iterable(list(value.items()))
        elif (flat := _flat_form(value)) is not None:
            self._whole(value, *flat)
        else:
            return self._take_apart(value)
        return None

    def _flat(self, tag: Tag, number: int, payload: bytes = b"") -> None:
        self.data.append(tag)
        while number >= 0x80:
            self.data.append(number & 0x7F | 0x80)
            number >>= 7
        self.data.append(number)
        self.data += payload

    def _whole(self, value: object, tag: Tag, number: int, payload: bytes = b"") -> None:
        self._written[id(value)] = len(self.data), value
        self._flat(tag, number, payload)

    def _again(self, value: object) -> None:
        offset = self._written[id(value)][0]
        self.data[offset] |= SHARED
        self._flat(Tag.AGAIN, offset)

    def _made_from(self, tag: Tag, value: object, parts: Any, *filling: object) -> Iterator[Any]:
        offset = len(self.data)
        self._flat(tag, len(parts))
        yield from parts
        if id(value) in self._written:  # A cycle has made it sooner.
            self.data[offset] = Tag.LAST
            self._again(value)
        else:
            self._written[id(value)] = offset, value
            yield from filling

    def _take_apart(self, value: Any) -> Iterator[Any]:
        if type(value) is _Name:
            return self._made_from(Tag.NAME, value, value)
        if _is_numpy(value, "ndarray") or _is_numpy(value, "generic"):
            if value.ndim == 0 and value.dtype.kind in "biufcSU":
                number = value.item()
                return iter([_refuse_dtype(value) if type(number) is type(value) else number])
            flat = sys.modules["numpy"].asarray(_refuse_dtype(value)).reshape(-1)
            parts = _Name(("arrays", "_shaped")), flat, value.shape
            return self._made_from(Tag.CALL, value, parts)
        is_helper = getattr(value, "__module__", None) == "copyreg"
        if self._refer and not is_helper and (place := self._refer(value)):
            return self._made_from(Tag.NAME, value, place)
        if isinstance(value, ModuleType):
            return self._made_from(Tag.NAME, value, (value.__name__, ""))
        reduction = _reduce(value)
        if isinstance(reduction, str):
            return self._made_from(Tag.NAME, value, _place_of(value, reduction))
        self._entries[id(value)] = entries = self._entries.get(id(value), 0) + 1
        if entries > _MOST_ENTRIES:
            raise ValueError(f"a '{type(value).__name__}' that is made from itself cannot travel")
        make, arguments, state, items, pairs, setter = reduction + (None,) * (6 - len(reduction))
        if state is None and items is None and pairs is None:
            return self._made_from(Tag.CALL, value, (make, *arguments))
        filling = state, list(items or ()), list(pairs or ()), setter
        return self._made_from(Tag.FILLED, value, (make, *arguments), filling)


def _flat_form(value: Any) -> tuple[Tag, int, bytes] | None:
    cls = type(value)
    if cls is str:
        widest = 0 if value.isascii() else ord(max(value))
        shift = 0 if widest < 0x100 else 1 if widest < 0x10000 else 2
        encoding = ("latin-1", "utf-16-le", "utf-32-le")[shift]
        return Tag.STR, len(value) << 2 | shift, value.encode(encoding, "surrogatepass")
    if cls is bytes or cls is bytearray:
        return (Tag.BYTES if cls is bytes else Tag.BYTEARRAY), len(value), value
    if cls is int:
        count = -(-value.bit_length() // 64)
        return Tag.BIG, 2 * count + (value < 0), abs(value).to_bytes(8 * count, "little")
    if cls is complex:
        return Tag.COMPLEX, 0, struct.pack("<2d", value.real, value.imag)
    if cls is array.array:
        return Tag.ARRAY, len(value) << CODE_BITS | ord(value.typecode), value.tobytes()
    if _is_numpy(value, "ndarray") and value.ndim == 1:
        dtype = _refuse_dtype(value).dtype
        data = sys.modules["numpy"].asarray(value, dtype.newbyteorder("=")).tobytes()
        return Tag.ARRAY, len(value) << CODE_BITS | ord(_CODES[dtype.str[1:]]), data
    return None


def _is_numpy(value: object, class_name: str) -> bool:
    """NumPy may not have been imported, or another thread may be halfway through that."""
    return isinstance(value, getattr(sys.modules.get("numpy"), class_name, ()))


def _refuse_dtype(value: Any) -> Any:
    if value.dtype.str[1:] not in _CODES:
        raise TypeError(f"NumPy's {value.dtype} cannot travel to a tile; send a list instead")
    if hasattr(value, "mask"):
        raise TypeError("a masked array cannot travel to a tile; send its data and its mask")
    return value


def _reduce(value: Any) -> Any:
    is_function = isinstance(value, BuiltinFunctionType) and isinstance(value.__self__, ModuleType)
    if is_function or isinstance(value, type | FunctionType):
        return value.__qualname__
    if (registered := copyreg.dispatch_table.get(type(value))) is not None:
        return registered(value)
    cls: Any = type(value)
    if cls.__reduce__ is BaseException.__reduce__ and isinstance(cls.__init__, FunctionType):
        return _Name(("_ipupyc.unpacking", "exception")), (cls, *value.args), vars(value)
    try:
        return value.__reduce_ex__(4)
    except TypeError as error:
        if str(error).startswith("cannot pickle"):
            raise TypeError(f"'{cls.__name__}' objects cannot travel to a tile") from None
        raise


def _place_of(value: object, name: str) -> tuple[str, str]:
    module = getattr(value, "__module__", None) or "builtins"
    for home in module.removeprefix("_"), module:  # A tile has `heapq`, but no `_heapq`.
        found: Any = sys.modules.get(home)
        for step in name.split("."):
            found = getattr(found, step, None)
        if found is value:
            return home, name
    for alias, other in vars(types).items():
        if other is value:
            return "types", alias
    raise TypeError(f"{value!r} cannot travel, as a tile could not find it as {module}.{name}")
