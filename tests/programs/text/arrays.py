import copy
import io
from array import array, typecodes

from _show import show


class Samples(array):
    def __new__(cls, values, rate):
        return super().__new__(cls, "f", values)

    def __init__(self, values, rate):
        self.rate = rate


numbers = array("h", [3, 1, 2, 1])
file = io.BytesIO()
show(
    lambda: [(code, array(code).itemsize, array(code).typecode) for code in typecodes],
    lambda: (sum(numbers), sorted(numbers), list(reversed(numbers)), numbers.index(1, 2)),
    lambda: (numbers + numbers, 2 * numbers, numbers == array("d", numbers), numbers > numbers[:2]),
    lambda: (copy.copy(numbers), copy.deepcopy(numbers), array("b", b"ab"), array("u", "a€")),
    lambda: (Samples([0.1], 8), Samples([], 8).rate, type(Samples([1], 8)[:])),
    lambda: array("d", [float("nan")]) == array("d", [float("nan")]),
    lambda: array("?"),
    lambda: array("ab"),
    lambda: array("i", "ab"),
    lambda: array("i", b"abc"),
    lambda: array("i", array("u", "a")),
    lambda: numbers + [1],
    lambda: numbers + array("i"),
    lambda: numbers.extend(array("i")),
    lambda: numbers.fromlist([5, "a"]),
    lambda: numbers.tounicode(),
    lambda: numbers["a"],
    lambda: hash(numbers),
    lambda: (numbers.byteswap(), numbers.tofile(file), file.seek(0), numbers.fromfile(file, 2)),
    lambda: numbers.fromfile(file, 9),
    lambda: (numbers.frombytes(b"\1\0"), numbers, numbers.buffer_info()[1]),
    lambda: array("u", b"\xff\xff\xff\x00")[0],
)
