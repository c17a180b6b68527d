"""Bytes, arrays and struct refuse values that do not fit instead of truncating them."""

import struct
from array import array


def attempt(action):
    try:
        return action()
    except struct.error:
        return "struct.error"
    except Exception as e:
        return type(e).__name__


for code, bits in (
    ("b", 8),
    ("B", 8),
    ("h", 16),
    ("H", 16),
    ("i", 32),
    ("I", 32),
    ("q", 64),
    ("Q", 64),
):
    edges = (-(2 ** (bits - 1)) - 1, -1, 2 ** (bits - 1), 2**bits - 1, 2**bits)
    print(code, [attempt(lambda: struct.pack(">" + code, v).hex()) for v in edges])
    print(code, [attempt(lambda: array(code, [v])[0]) for v in edges])
print([attempt(lambda: bytearray([v])) for v in (-1, 0, 255, 256, 1.0)])
print(
    [
        attempt(lambda: v.to_bytes(2, "little", signed=s))
        for v in (-300, 40000, 70000)
        for s in (False, True)
    ]
)
print(int.from_bytes(b"\xfe\x0c", "big", signed=True), int.from_bytes(b"\xff" * 9, "little"))
print(array("f", [0.1, 16777217]).tolist(), array("d", [3]), attempt(lambda: array("i", [1.5])))
print(
    struct.unpack("<hxf?3sd", struct.pack("<hxf?3sd", -2, 0.1, 5, b"abcd", 0.1)),
    struct.calcsize("<bqh"),
)
print(
    attempt(lambda: struct.unpack("<i", b"abc")),
    attempt(lambda: struct.pack("<hh", 1)),
    attempt(lambda: struct.pack("<f", 1e300)),
)
