"""Unbounded recursion through a sort key or another builtin callback raises RecursionError."""


# ipupyc-test: no-stress
def by_sorted(n):
    return sorted([n, n + 1], key=by_sorted)[0]


def by_max(n):
    return max([n, n + 1], key=by_max)


def by_map(n):
    return sum(map(by_map, [n]))


for key in (by_sorted, by_max, by_map):
    items = [3, 1, 2]
    try:
        sorted(items, key=key)
    except RecursionError:
        print("RecursionError", items)
print(sorted(items, key=lambda v: -v))
