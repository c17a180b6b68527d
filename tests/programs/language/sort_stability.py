"""Sorting is stable in both directions, calls the key once per item and needs only less-than."""

rows = [(i * 37 % 5, i) for i in range(300)]
up = sorted(rows, key=lambda r: r[0])
down = sorted(rows, key=lambda r: r[0], reverse=True)
print(up[:6], up[-3:], up == sorted(rows))
print(down[:6], down[-3:], down == sorted(rows, key=lambda r: (-r[0], r[1])))
print(sorted([1.0, True, 0, 1, False, 0.0, -0.0]), sorted(["b", "A", "a", "B"], key=str.lower))
calls = []
print(sorted([5, 3, 9, 1], key=lambda v: calls.append(v) or -v), calls)
print(min(rows, key=lambda r: r[0]), max(rows, key=lambda r: r[0]), max(1, 1.0), min(1.0, 1))
print(
    sorted([10, 9, 100, -(2**70), 2.5]),
    sorted(["10", "9", "100", ""]),
    sorted([(1, 2), (1,), (), (0, 9)]),
)


class Job:
    def __init__(self, rank, tag):
        self.rank, self.tag = rank, tag

    def __lt__(self, other):
        return self.rank < other.rank


jobs = [Job(i % 3, c) for i, c in enumerate("abcdefghijkl")]
print(jobs.sort(reverse=True), "".join(j.tag for j in jobs))
for mixed in ([2, "1"], [None, None], [(1, "a"), (1, 2)], [None]):
    try:
        print(sorted(mixed))
    except Exception as e:
        print(type(e).__name__)
