"""Packing and unpacking with struct."""

import struct


def show(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


values = (
    b"c",
    -1,
    255,
    True,
    -2,
    3,
    -4,
    5,
    -6,
    7,
    -(2**63),
    2**64 - 1,
    0.1,
    0.1,
    0.1,
    b"abcd",
    b"abcd",
)
for order in "", "@", "=", "<", ">", "!":
    layout = order + "x c bB?hHiIlLqQ efd 3s4p 0q"
    packed = struct.pack(layout, *values)
    print(struct.calcsize(layout), packed.hex(), struct.unpack(layout, packed))
print(struct.unpack("nNP", struct.pack("nNP", -1, 2, 3)), struct.pack(b"2h0s", 1, 2, b"a"))
for number in 65504, 65519.9, 65520, 2**-24, 2**-25, 1.5 * 2**-24, 2049, 2051, -0.0, float("inf"):
    show(lambda: struct.unpack("<e", struct.pack("<e", number)))
print(struct.unpack("<dfe", b"\xff" * 14))

for layout in "z", "3", "<P", "3 h", "9" * 20 + "h", None:
    show(struct.calcsize, layout)
for layout, value in ("b", 128), ("B", -1), ("h", 2**15), (">H", 2**16), ("I", -1), ("Q", 2**64):
    show(struct.pack, layout, value)
for layout, value in ("i", 1.0), ("d", "1"), ("<f", 1e300), ("c", b""), ("s", "a"), ("2i", 1):
    show(struct.pack, layout, value)
show(struct.unpack, "i", b"abc")

pair, buffer = struct.Struct(">bH"), bytearray(b"......")
pair.pack_into(buffer, -3, 1, 2)
print(
    pair.format,
    pair.size,
    buffer,
    pair.unpack_from(buffer, offset=3),
    list(pair.iter_unpack(buffer)),
)
for offset in 4, -2, -7:
    show(pair.pack_into, buffer, offset, 1, 2)
    show(pair.unpack_from, buffer, offset)
show(pair.pack_into, b"abc", 0, 1, 2)
show(pair.iter_unpack, b"abcd")
print(struct.error, issubclass(struct.error, Exception))
