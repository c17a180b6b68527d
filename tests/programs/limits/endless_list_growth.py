"""Endless list growth raises MemoryError, keeps earlier items and frees its memory afterwards."""


# ipupyc-test: no-stress
def exhaust(make):
    items = []
    count = 0
    try:
        while True:
            items.append(make(count))
            count += 1
    except MemoryError:
        pass
    kept = items[99]
    items = None
    return count > 1000, kept == make(99)


for make in (lambda n: 7, lambda n: [n, n], lambda n: "item %d" % n):
    intact = exhaust(make)
    print("MemoryError", intact)
    again = [i % 10 for i in range(5000)]
    print(sum(again))
    again = None
