"""Ranges and slices, with numbers of any size."""


def attempt(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


BIG = 10**30
for span in (
    range(5),
    range(9, -9, -4),
    range(3, 3),
    range(BIG, BIG + 5, 2),
    range(2**48 - 2, 2**48 + 1),
):
    print(span, len(span), bool(span), list(span), list(reversed(span)), span[::-2], span[1:])
    print(1 in span, 1.0 in span, True in span, BIG in span, span.count(1), span.count(1.0))
    attempt(span.index, 1)
    attempt(span.index, "a")
    attempt(span.__getitem__, -1)
    attempt(span.__getitem__, 5)
vast = range(-BIG, BIG, 3)
print(vast[BIG // 2], vast[-1], vast[5:-5:BIG], vast.index(2), next(reversed(vast)), bool(vast))
print(range(0) == range(5, 1), range(1, 2, 5) == range(1, 2), range(3) != range(4), range(True))
print(hash(range(1, 9, 2)) == hash(range(1, 8, 2)), vast.start, vast.stop, vast.step)
print(iter(range(7)).__length_hint__(), iter(vast).__length_hint__())
attempt(len, vast)
attempt(range, 1, 2, 0)
attempt(range, 1.5)
attempt(range(3).__getitem__, "a")
attempt(lambda: range(1) < range(2))

print(slice(1), slice("a", None, []), slice(1, 2) == slice(1, 2, None), slice(1, 2) < slice(1, 3))
print(slice(None, None, -1).indices(5), slice(-BIG, BIG).indices(7), slice(-2, None).indices(BIG))
attempt(slice(1).indices, -1)
attempt(slice(0, 1, 0).indices, 1)
attempt(slice("a").indices, 1)
attempt(hash, slice(1))
