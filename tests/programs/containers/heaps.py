"""heapq and bisect."""

import bisect
import heapq


def attempt(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


heap = [number * 37 % 23 for number in range(15)]
heapq.heapify(heap)
print(heap)
heapq.heappush(heap, 3.5)
print(heapq.heappop(heap), heapq.heapreplace(heap, 9), heapq.heappushpop(heap, -1), heap)
print(heapq.nlargest(3, heap), heapq.nsmallest(2, heap, key=lambda n: -n))
print(list(heapq.merge([1, 4], [2, 3], [])), list(heapq.merge("ca", "db", reverse=True)))
attempt(heapq.heappop, [])
attempt(heapq.heapreplace, [], 1)
attempt(heapq.heappush, [1], "a")

row = [1, 2, 2, 4]
print(bisect.bisect_left(row, 2), bisect.bisect(row, 2), bisect.bisect_right(row, 2, 0, hi=2))
print(bisect.bisect_left(range(10**15), 10**20, key=lambda n: n * n), bisect.bisect("ace", "d"))
bisect.insort(row, 2.0)
bisect.insort_left(row, 1.0)
bisect.insort(row, -3, key=abs)
print(row)
attempt(bisect.bisect, row, 1, -1)
attempt(bisect.bisect, row, 9, 0, 99)
