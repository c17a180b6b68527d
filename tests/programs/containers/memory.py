"""Large containers fit a tile and give memory back. Deep ones end in a RecursionError."""

# ipupyc-test: no-stress

from collections import deque

for make in (
    lambda: list(range(60_000)),
    lambda: set(range(9_000)),
    lambda: [0 for _ in range(55_000)],
):
    made = make()
    print(len(made))
    made.clear()

kept = []
for _ in range(12):
    items = list(range(10_000))
    while len(items) > 3:
        items.pop()
    kept.append(items)
    items = [0] * 10_000
    del items[2:]
    kept.append(items)
    items = deque(range(10_000))
    while len(items) > 1:
        items.popleft()
    kept.append(items)
print(kept[-3:])

left = right = ()
for _ in range(3_000):
    left, right = (left,), (right,)
for action in lambda: left == right, lambda: sorted([left, right]), lambda: repr(left):
    try:
        action()
    except RecursionError:
        print("RecursionError")
