from array import array

from _show import show


class Convertible:
    def __bytes__(self):
        return b"made"


class Packet(bytes):
    pass


class Buffer(bytearray):
    def __init__(self, size, label):
        super().__init__(size)
        self.label = label


show(
    lambda: (bytes(), bytes(2), bytes([1, 2]), bytes(Convertible()), b"%s" % Convertible()),
    lambda: (bytes(array("h", [1])), bytes("é", "latin-1"), bytearray(n for n in (1, 2))),
    lambda: bytes(-1),
    lambda: bytes(errors="strict"),
    lambda: bytearray(1.5),
    lambda: (Packet(b"a"), type(Packet(b"a")[:]), type(Packet.fromhex("61")), Buffer(1, "x")),
    lambda: (bytes.fromhex(" 0aFf 00"), bytearray.fromhex("61"), b"\1\2\3".hex("-", -2)),
    lambda: bytes.fromhex("6 1"),
    lambda: bytes.fromhex("6"),
    lambda: bytes.fromhex("6g é"),
    lambda: bytes.fromhex("\x10\x11"),
    lambda: bytes.fromhex("61\x1c62"),
    lambda: bytes.fromhex(b"61"),
    lambda: bytes.fromhex(bytes(range(256)).hex("\n", 3).upper()) == bytes(range(256)),
    lambda: [b"abcde"[:n].hex(":", k) for n in range(6) for k in (-5, -2, 0, 1, 2)],
    lambda: (bytes(range(256)).upper(), bytes(range(255, 2, -1)).lower()),
    lambda: b"abc".translate(bytes.maketrans(b"ab", b"xy"), b"c"),
    lambda: bytearray(b"abc").translate(None, delete=b"b"),
    lambda: b"abc".translate(b"x"),
    lambda: (
        b"a" == bytearray(b"a"),
        b"a" < bytearray(b"b"),
        b"a" == "a",
        b"a" == memoryview(b"a"),
    ),
    lambda: b",".join([b"a", bytearray(b"b"), memoryview(b"c")]),
    lambda: hash(bytearray()),
)

data = bytearray(b"abc")
data *= 2
data[1:2] = data
data[::-1] = data
data.extend(data)
print(data, data.copy() == data, data[:] is data)

queue = bytearray()
for turn in range(40):
    queue += bytes([turn] * 3)
    del queue[:2]
print(queue)


class Emptying:
    """An index that empties what it indexes."""

    def __index__(self):
        data.clear()
        return 1


for action in (
    lambda: data[Emptying()],
    lambda: data[Emptying() :],
    lambda: data.__setitem__(2, Emptying()),
    lambda: data.insert(2, Emptying()),
    lambda: data.append(Emptying()),
    lambda: data.pop(Emptying()),
):
    data[:] = b"abc"
    show(action, lambda: data)

data[:] = b"abcd"
for byte in data:
    print(byte, data.pop())
