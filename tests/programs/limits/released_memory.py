"""However a large object is dropped, its memory can be had again at once."""

# ipupyc-test: no-stress
import gc

BIG = 400_000


def in_a_function():
    data = bytearray(BIG)
    return len(data) + sum(data[:10]) + len(repr(data[:3]))


def by_assignment():
    data = bytearray(BIG)
    data.reverse()
    data = None
    return len(bytearray(BIG))


def by_deletion():
    data = [0] * (BIG // 8)
    data.sort()
    del data
    return len("x" * BIG)


def by_exception():
    def fail():
        data = bytearray(BIG)
        raise ValueError(len(data))

    try:
        fail()
    except ValueError:
        pass
    return len(bytes(BIG))


for _ in range(3):
    print(in_a_function(), in_a_function(), by_assignment(), by_deletion(), by_exception())
print(len(bytearray(BIG)))
print(len(bytearray(BIG)))
print(len([0 for _ in range(55_000)]))
gc.collect()
assert not hasattr(gc, "mem_alloc") or gc.mem_alloc() < 20_000
