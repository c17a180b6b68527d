"""Ints to and from text and bytes."""

import sys


def show(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


for text in (
    " -1_000\n",
    "+7",
    "1__0",
    "_1",
    "1_",
    "",
    "-",
    "1 2",
    "1.0",
    "١٢",
    "\u20035",
    "1\0",
    b"12",
):
    show(int, text)
for text in "0x_f", "0B11", "0o17", "010", "0_0", "0x", "-0xff", "0b2":
    show(int, text, 0)
for arguments in (
    ("0b11", 16),
    ("0x11", 16),
    ("zz" * 9, 36),
    ("7" * 30, 8),
    ("1", 1),
    (1, 10),
    (None,),
):
    show(int, *arguments)
show(int, base=2)
show(int, "11", base=2)
show(int, "x" * 300)
show(int, float("nan"))
show(int, float("inf"))

show(lambda: len(str(10**4299)))
show(lambda: str(10**4300))
show(lambda: int("9" * 4300) % 1000003)
show(int, "9" * 4301)
show(lambda: len(hex(int("f" * 5000, 16))))
sys.set_int_max_str_digits(0)
print(sys.get_int_max_str_digits(), len(str(10**4400)))
show(sys.set_int_max_str_digits, 5)

for spec in "08,", "09,", "#012_x", "+#o", "*^9", "<05", "= 7", "n", ".2f", "c", "e", "#X":
    show(format, 1234, spec)
for spec in ".2", ",x", "s", "z", "+c", ",_", ".", "dd", "9" * 30:
    show(format, 1234, spec)

for number, length, signed in (
    (-128, 1, True),
    (128, 1, True),
    (-1, 1, False),
    (0, 0, True),
    (1, -1, True),
):
    show(number.to_bytes, length, "little", signed=signed)
print((-(2**64)).to_bytes(9, signed=True), (65).to_bytes(), int.from_bytes([1, 0]))
print(int.from_bytes(b"\x80" + bytes(7), "big", signed=True), bool.from_bytes(b"\2"))
show((1).to_bytes, 1, "middle")
show(int.from_bytes, 3)
