"""Integers grow and shrink across word sizes without changing value, and powers pick the right type."""

import math

for bits in (30, 31, 32, 53, 62, 63, 64):
    top = 2**bits
    print(bits, top - 1, (top - 1) + 1, -top - 1, abs(-top), top * top, (top - 1) * -3)
huge = 7**60
three = (huge + 3) - huge
print(three, three == 3, three >= 3, "abcde"[three], {3: "found"}[three], [0] * three, 2**-three)
for base, exp in (
    (2, -2),
    (-2, 3),
    (-2, -3),
    (0, 0),
    (0.0, 0),
    (1, -7),
    (-1, 10**20 + 1),
    (4, 0.5),
    (3, 45),
):
    print(base, exp, base**exp)
print(pow(7, 222, 1000), pow(-7, 3, 10), pow(7, 3, -10), pow(7, -1, 40), pow(5, 0, 1))
print(math.factorial(25), math.comb(80, 40), math.isqrt(10**41), math.gcd(6**40, -(15**30)))
print(sum([2**62] * 5), math.prod(range(90, 110)), len(str(3**2000)), str(3**2000)[-12:])
for bad in (
    lambda: 0**-2,
    lambda: 0.0**-1,
    lambda: pow(6, -1, 9),
    lambda: pow(2, 3, 0),
    lambda: 10.0**400,
):
    try:
        print(bad())
    except Exception as e:
        print(type(e).__name__)
