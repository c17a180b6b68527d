"""Makes objects of the image from the host's values. All are immutable and already hashed."""

from __future__ import annotations

import struct
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar

from ipupyc.lower.subset import Embedded, Retyped, Static, hook, later, retyped, static, table, u32

from ..objects.dict import BUCKET_MULTIPLIER, Dict, Entry
from ..objects.singletons import FALSE, NONE, TRUE
from ..objects.str import HASH_BITS, HASH_POSITION, Str
from ..objects.tuple import Tuple
from ..objects.words import HASH_KEYS, PADDING_BYTES
from ..values import FLOAT_OFFSET, SMALL_LIMIT, SMALL_TAG, Object, Value
from .types import shape_of, type_of

AnObject = TypeVar("AnObject", bound="Object")

_WORD = (1 << 64) - 1
STRINGS: dict[str, Str] = {}  # Each text is in the image once, so that names compare by identity.


def image_object(cls: type[AnObject], label: str = "", /, **fields: object) -> AnObject:
    return static(cls, label, shape=later(lambda _: shape_of(cls)), **fields)


def _encode(text: str) -> tuple[int, bytes]:
    """A text's width, as a shift, and its characters at that width."""
    widest = max(map(ord, text), default=0)
    shift = 0 if widest < 0x100 else 1 if widest < 0x10000 else 2
    return shift, struct.pack(f"<{len(text)}{'BHI'[shift]}", *map(ord, text))


def string_hash(text: str) -> int:
    """What `Str.hash` gives on a tile."""
    data = _encode(text)[1]
    state = len(data) << 56 & _WORD
    for start in range(0, max(len(data), 1), PADDING_BYTES):
        first, second = struct.unpack_from("<QQ", data + bytes(PADDING_BYTES), start)
        product = (first ^ HASH_KEYS[0]) * (second ^ HASH_KEYS[1] ^ state)
        state = product >> 64 ^ product & _WORD
    return (state * HASH_KEYS[0] & _WORD) >> 64 - HASH_BITS or 1


def image_str(text: str) -> Str:
    if text not in STRINGS:
        shift, data = _encode(text)
        state, padded = string_hash(text) << HASH_POSITION | shift, data + bytes(PADDING_BYTES)
        STRINGS[text] = image_object(Str, "str", length=len(text), state=state, own=padded)
    return STRINGS[text]


def image_dict(items: Mapping[str, object], label: str) -> Dict:
    """A dict of whatever the mapping holds once every module is loaded."""

    @cache
    def fields() -> dict[str, object]:
        entries, buckets = [], [0] * max(2 * len(items), 1)
        for number, (key, value) in enumerate(items.items(), 1):
            hashed = string_hash(key)
            bucket = (hashed * BUCKET_MULTIPLIER & 0xFFFF_FFFF) * 2 * len(items) >> 32
            link, buckets[bucket] = buckets[bucket], number
            entries.append({"key": key, "value": image_value(value), "hash": hashed, "next": link})
        return {"entries": table(Embedded[Entry], entries), "buckets": table(u32, buckets)}

    return image_object(
        Dict,
        label,
        entries=later(lambda _: fields()["entries"]),
        buckets=later(lambda _: fields()["buckets"]),
        bucket_count=later(lambda _: 2 * len(items)),
        **dict.fromkeys(["length", "used", "capacity"], later(lambda _: len(items))),
    )


def _image_tuple(items: tuple[object, ...]) -> Tuple:
    return image_object(Tuple, length=len(items), items=list(map(image_value, items)))


_tuple_of_names = cache(_image_tuple)


def image_value(value: object) -> Any:
    """A host value as a tile's. A class stands for its type; a function is called for the value."""
    if value is None or isinstance(value, bool):
        return NONE if value is None else TRUE if value else FALSE
    if isinstance(value, int):
        if not -SMALL_LIMIT <= value < SMALL_LIMIT:
            raise ValueError(f"{value} is too large for the image")
        return retyped(Value, value % 2**64 | SMALL_TAG)
    if isinstance(value, float):
        return retyped(Value, struct.unpack("<Q", struct.pack("<d", value))[0] + FLOAT_OFFSET)
    if isinstance(value, str):
        return image_str(value)
    if isinstance(value, tuple):
        is_of_names = all(isinstance(item, str | type) for item in value)
        return _tuple_of_names(value) if is_of_names else _image_tuple(value)
    if isinstance(value, type):
        return type_of(value)
    if isinstance(value, Static | Retyped):
        return value
    make: Callable[[], object] = value  # type: ignore[assignment]
    return image_value(make())


@hook("constant")
def constant(value: object) -> object:
    """What a string literal, or the name of an exception, means in a function's body."""
    if isinstance(value, str) or (isinstance(value, type) and issubclass(value, BaseException)):
        return image_value(value)
    return None
