"""Special methods that change the container that is calling them do no harm."""

from bisect import insort
from collections import deque
from heapq import heappop, heappush


def attempt(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


class Meddler:
    def __init__(self, action, answer=False):
        self.action, self.answer = action, answer

    def __eq__(self, other):
        self.action()
        return self.answer

    __lt__ = __gt__ = __eq__

    def __hash__(self):
        return 1

    def __index__(self):
        self.action()
        return 2

    def __repr__(self):
        self.action()
        return "meddler"


for use in (
    lambda items, odd: items[odd],
    lambda items, odd: items[:odd],
    lambda items, odd: items.__setitem__(odd, 0),
    lambda items, odd: items.__delitem__(odd),
    lambda items, odd: items.pop(odd),
    lambda items, odd: items.insert(odd, 0),
    lambda items, odd: items * odd,
    lambda items, odd: items.remove(odd),
    lambda items, odd: items.count(odd),
    lambda items, odd: items == [odd] * 40,
    lambda items, odd: items.insert(1, odd) or repr(items),
    lambda items, odd: items.insert(1, odd) or max(items) and None,
    lambda items, odd: heappush(items, odd),
    lambda items, odd: items.append(odd) or heappop(items),
    lambda items, odd: insort(items, odd) or items.clear(),
):
    for answer in False, True:
        items = list(range(40))
        attempt(use, items, Meddler(items.clear, answer))
        print(items)

for kind in set, dict.fromkeys:
    table = kind(())
    table.update(kind([Meddler(table.clear)]))
    print(Meddler(table.clear) in table, len(table))

for use in deque.count, deque.index, deque.__contains__:
    ring = deque(range(5))
    attempt(use, ring, Meddler(ring.clear))
