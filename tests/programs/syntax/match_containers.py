# ipupyc-test: no-stress
from array import array
from collections import OrderedDict, abc, defaultdict, deque, namedtuple


class Registered:
    def __len__(self):
        return 2

    def __getitem__(self, index):
        return "ab"[index]


class Unregistered:
    __len__, __getitem__ = Registered.__len__, Registered.__getitem__


abc.Sequence.register(Registered)
counts = defaultdict(int, other=1)
for subject in (
    *(deque([1, 2]), array("b", [1, 2]), memoryview(b"12"), namedtuple("Pair", "a b")(1, 2)),
    *(Registered(), Unregistered(), bytearray(b"12"), iter([1, 2]), {1, 2}),
    *(OrderedDict(key=1), type("Holder", (), {"key": 2}).__dict__, counts),
):
    match subject:
        case [first, second]:
            print("sequence", first, second)
        case {"key": value}:
            print("mapping", value)
        case _:
            print("neither")
print(dict(counts))
