"""Deques."""

from collections import deque


def attempt(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


ring = deque("abc", maxlen=4)
ring.extend("de")
ring.extendleft("xy")
print(ring, ring.maxlen, ring[0], ring[-1], "b" in ring, list(reversed(ring)), deque("ab", 0))
attempt(ring.insert, 0, 0)
ring = deque(range(7))
ring.rotate(2)
ring.rotate(-12)
ring.insert(2, "x")
ring.insert(-1, "y")
del ring[1], ring[-3]
ring[0] = 2
ring.remove(6) if 6 in ring else ring.reverse()
print(ring, ring.count(2), ring.index("y"), ring.pop(), ring.popleft(), len(ring))
ring += ring
print(ring + deque([0]), 2 * deque([1, 2], 3), ring.copy() == ring, ring < ring + ring, ring == [])
for action in deque().pop, deque().popleft, lambda: ring[99], lambda: ring[:1], lambda: ring + []:
    attempt(action)
attempt(ring.remove, 99)
attempt(deque, [], -1)
attempt(hash, ring)
attempt(lambda: [ring.append(item) for item in ring])
ring.clear()
ring.append(ring)
print(ring)


class History(deque):
    pass


print(History([1], 2), History("a") + History("b"), History("a").copy())
