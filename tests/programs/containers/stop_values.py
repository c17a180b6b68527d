"""The value of a StopIteration passes through the iterators that let the exception itself pass."""

import itertools


def finishing():
    yield 1
    return "done"


class Stopper:
    def __iter__(self):
        return self

    def __next__(self):
        raise StopIteration("stopped")


def value_at_end(iterator):
    try:
        while True:
            next(iterator)
    except StopIteration as stop:
        return stop.value


def delegating(iterator):
    return (yield from iterator)


WRAPPERS = [
    enumerate,
    zip,
    itertools.chain,
    lambda source: zip(source, strict=True),
    lambda source: map(str, source),
    lambda source: filter(None, enumerate(source)),
    lambda source: itertools.islice(source, 5),
    lambda source: itertools.islice(source, 1),
    lambda source: map(next, [source, source]),
    lambda source: filter(lambda _: not list(source), [1]),
]
for wrap in WRAPPERS:
    for source in finishing, Stopper:
        print(value_at_end(wrap(source())), value_at_end(delegating(wrap(source()))), end=" ")
    print()
