"""Slices clamp, step backwards, assign and delete the same way on every sequence type."""

cuts = [
    slice(None, -2),
    slice(-99, 99),
    slice(5, 2),
    slice(None, None, -1),
    slice(5, 0, -2),
    slice(-1, -99, -3),
    slice(99, None, -4),
    slice(-99, None, -1),
    slice(1, 10**30, 3),
]
for cut in cuts:
    print(
        cut.indices(7),
        "abcdefg"[cut],
        list(range(7))[cut],
        tuple(range(7))[cut],
        b"abcdefg"[cut],
        range(7)[cut],
    )
a = list(range(8))
a[2:5] = "xy"
a[5:1] = [None]
a[len(a) :] = (n * n for n in range(3))
print(a)
a[::-3] = range(4)
del a[1::4]
print(a)
a[1:2] = a
a[::-1] = a
print(a)
b = bytearray(b"abcdef")
b[1:3] = (n for n in (48, 49, 50))
del b[::-3]
print(b)
for cut, new in (
    (slice(None, None, 2), [1]),
    (slice(None, None, 0), []),
    (slice(0, 1), 5),
    (slice(1.0, 2), []),
):
    try:
        a[cut] = new
    except Exception as e:
        print(type(e).__name__, len(a))
