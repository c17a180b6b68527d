# ruff: noqa: UP031
import math

EDGES = 0, -7, True, 2**48, -(2**64), 2**64 - 1, 3**90, -(7**40)
for a in EDGES:
    for b in EDGES[1:]:
        print(a + b, a - b, a * b, a // b, a % b, a / b, a < b)
    print(-a, a & 255, a >> 2, float(a), a**2, a**3)
for x in (-0.0, 0.1, 7.25, 1e150, math.inf):
    print(x**2, x**0.5, (x + 1) ** -1.5, round(x, 1), round(-x, -1))
print(round(2.675, 2), int(" -12_3 "), int("1" * 40), float("1e3"), math.sqrt(2.0))
print(f"{1 / 3:.4f} {255:#x} {1234567:,}", repr("it's\n\u200b"))
print("%d|%5s|%-8.3f|%r|%%|%x|%*d" % (3.9, "é€", 2.0, None, 2**70, 6, 42), "%s" % [1, 2.5])
print("{1!r:>8} {0:.2f} {{}} {k:{w}}|".format(1 / 3, "é", k=7, w=4))
