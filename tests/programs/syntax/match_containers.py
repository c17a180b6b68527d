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


# A class takes its kind from the first class in its order that has one, or from being registered.
class Early(Unregistered):
    pass


class Letters(str, abc.Sequence):
    pass


class Both(dict, abc.Sequence):
    pass


class Other(abc.Sequence, dict):
    __len__, __getitem__ = Registered.__len__, Registered.__getitem__


def kind_of(subject):
    match subject:
        case [*_]:
            return "sequence"
        case {}:
            return "mapping"


print([kind_of(each) for each in (Early(), Letters("ab"), Both(), Other(), "ab", range(2))])
abc.Mapping.register(Unregistered)
print(kind_of(Early()), hasattr(abc.Sequence, "__abc_tpflags__"))
