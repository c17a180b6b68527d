"""Makes the host's values from what tiles packed. Typed arrays become NumPy arrays."""

from __future__ import annotations

import array
import struct
from collections.abc import Callable, Generator
from datetime import timezone
from functools import reduce
from importlib import import_module
from typing import Any, NoReturn

from ipupyc.host.packing import CONSTANTS
from ipupyc.protocol.packing import CODE_BITS, SHARED, Tag

Find = Callable[[str, str], Any]
# A value that has parts is a generator, which is sent each of them in turn.
_Level = Generator[None, Any, Any]

_DOUBLE = struct.Struct("<d")


def find_by_import(module: str, name: str) -> Any:
    return reduce(getattr, name.split(".") if name else (), import_module(module))


def unpack(data: bytes, find: Find | None = None) -> Any:
    """`find` gives the class or function that has a dotted name in a module, or "" the module."""
    return _Unpacker(data, find or find_by_import).read_all()


class _Unpacker:
    def __init__(self, data: bytes, find: Find) -> None:
        self._data = data
        self._find = find
        self._position = 0
        self._shared: dict[int, Any] = {}

    def read_all(self) -> Any:
        levels: list[_Level] = []
        while True:
            offset = self._position
            tag, number = self._data[offset] & ~SHARED, self._number()
            if tag < Tag.LIST:
                value = self._share(offset, self._flat(tag, number))
            else:
                levels.append(self._with_parts(tag, number, offset))
                value = None
            while levels:
                try:
                    levels[-1].send(value)
                    break
                except StopIteration as end:
                    levels.pop()
                    value = end.value
            else:
                return value

    def _number(self) -> int:
        number = shift = 0
        while True:
            self._position += 1
            byte = self._data[self._position]
            number |= (byte & 0x7F) << shift
            shift += 7
            if byte < 0x80:
                self._position += 1
                return number

    def _take(self, size: int) -> bytes:
        self._position += size
        return self._data[self._position - size : self._position]

    def _share(self, offset: int, value: Any) -> Any:
        if self._data[offset] & SHARED:
            self._shared[offset] = value
        return value

    def _flat(self, tag: int, number: int) -> Any:
        match tag:
            case Tag.INT:
                return number >> 1 ^ -(number & 1)
            case Tag.FLOAT:
                return _DOUBLE.unpack(self._take(8))[0]
            case Tag.STR:
                return _text(self._take(number >> 2 << (number & 3)), number & 3)
            case Tag.CONSTANT:
                return CONSTANTS[number]
            case Tag.AGAIN:
                return self._shared[number]
            case Tag.BIG:
                magnitude = int.from_bytes(self._take(8 * (number >> 1)), "little")
                return -magnitude if number & 1 else magnitude
            case Tag.COMPLEX:
                return complex(*struct.unpack("<2d", self._take(16)))
            case Tag.BYTES | Tag.UNIT:
                return bytes(self._take(number))
            case Tag.BYTEARRAY:
                return bytearray(self._take(number))
        length, code = number >> CODE_BITS, chr(number % 2**CODE_BITS)
        if code == "u":
            return array.array(code, _text(self._take(4 * length), 2))
        import numpy

        return numpy.frombuffer(self._take(length * struct.calcsize(code)), code).copy()

    def _with_parts(self, tag: int, count: int, offset: int) -> _Level:
        made: Any
        if tag == Tag.DICT or tag == Tag.INSTANCE:
            made = self._share(offset, {} if tag == Tag.DICT else object.__new__((yield)))
            entries = made if tag == Tag.DICT else vars(made)
            for _ in range(count // 2):
                key = yield
                entries[key] = yield
            return made
        made = set() if tag == Tag.SET else []
        add = made.add if tag == Tag.SET else made.append
        if tag < Tag.TUPLE:
            self._share(offset, made)
        for _ in range(count):
            add((yield))
        if tag == Tag.LAST:
            return (yield)
        if tag >= Tag.TUPLE:
            made = self._share(offset, self._make(tag, made))
        if tag == Tag.FILLED:
            _fill(made, *(yield))
        return made

    def _make(self, tag: int, parts: list[Any]) -> Any:
        if tag == Tag.TUPLE or tag == Tag.FROZENSET:
            return tuple(parts) if tag == Tag.TUPLE else frozenset(parts)
        if tag != Tag.NAME:
            return parts[0](*parts[1:])
        match parts:
            case ["arrays", "_shaped"]:
                return lambda flat, shape: flat.reshape(shape)
            case ["_ipupyc.unpacking", "function"]:
                return self._function
            case ["_ipupyc.unpacking", "exception"]:
                return _exception
            case ["_ipupyc.local_classes", "find"]:
                return _refuse_local_class
            case ["_ipupyc.unpacking", _]:
                return lambda *_: None
        return self._find(*parts)

    def _function(self, home: Any, name: str, code: None, *cells: None) -> Any:
        """A tile's code is no use here, so only a function that the host also has can come."""
        if isinstance(home, dict) or "<" in name:
            raise TypeError(f"the function {name} was made on a tile, so cannot reach the host")
        return self._find(home if isinstance(home, str) else home.__name__, name)


def _refuse_local_class(module: str, name: str) -> NoReturn:
    raise TypeError(
        f"the class {name} was made on a tile, so cannot reach the host; "
        "define it outside the offloaded function"
    )


def _text(data: bytes, shift: int) -> str:
    if shift == 1:  # As UTF-16, two surrogates would become one character.
        return "".join(map(chr, memoryview(data).cast("H")))
    return str(data, "utf-32-le", "surrogatepass") if shift else str(data, "latin-1")


def _exception(cls: Any, *arguments: object) -> Any:
    made = cls.__new__(cls, *arguments)
    next(base for base in cls.__mro__ if base.__module__ == "builtins").__init__(made, *arguments)
    return made


def _fill(made: Any, state: Any, items: Any, pairs: Any, setter: Any) -> None:
    for item in items:
        made.append(item)
    for key, value in pairs:
        made[key] = value
    if state is None or made is None or isinstance(made, timezone):  # Only a tile's has state.
        return
    if setter is not None:
        setter(made, state)
    elif hasattr(made, "__setstate__"):
        made.__setstate__(state)
    else:
        attributes, slots = state if isinstance(state, tuple) and len(state) == 2 else (state, None)
        if attributes:
            vars(made).update(attributes)
        for name, value in (slots or {}).items():
            object.__setattr__(made, name, value)
