"""What the host and the self-hosted preprocessor say to each other: lists of byte strings."""

from __future__ import annotations

# The first item of a request.
SOURCE = b"source"  # path, content; for each module: name, path, 1 if a package, source, unit
MODULE = b"module"  # path, source
BARE_MODULE = b"bare module"  # the same, for a unit without docstrings or annotations

# The first item of a reply.
DONE = b"done"  # the preprocessed source, or the module's unit
REFUSED = b"refused"  # the error, as it is shown

_LENGTH_BYTES = 4

# The part of a tile's reply that the host has not yet fetched. A block's globals do not last.
unsent: list[memoryview] = []


def pack(items: list[bytes]) -> bytes:
    lengths = [len(item) for item in items]
    head = [number.to_bytes(_LENGTH_BYTES, "little") for number in [len(items), *lengths]]
    return b"".join(head + items)


def unpack(data: memoryview) -> list[bytes]:
    def number(index: int) -> int:
        return int.from_bytes(data[index * _LENGTH_BYTES : (index + 1) * _LENGTH_BYTES], "little")

    items, start = [], (number(0) + 1) * _LENGTH_BYTES
    for index in range(1, number(0) + 1):
        items.append(bytes(data[start : start + number(index)]))
        start += number(index)
    return items


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")
