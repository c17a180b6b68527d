"""A million short-lived reference cycles are reclaimed while a live cycle is kept."""


# ipupyc-test: no-stress
class Partner:
    pass


def closure_cycle(n):
    def again():
        return again, n

    return again


keeper = Partner()
keeper.other, keeper.value = keeper, "kept"
total = 0
for i in range(250000):
    a = [1]
    a.append(a)
    d = {"value": 2}
    d["self"] = d
    p, q = Partner(), Partner()
    p.other, q.other, p.value = q, p, 3
    total += a[1][0] + d["self"]["value"] + q.other.value + closure_cycle(4)()[1]
print(total, keeper.other.other.value)
