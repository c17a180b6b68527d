"""The math module's special cases and errors."""

import math
from math import inf, nan


def show(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


for name in "sqrt log log1p exp sinh atanh acosh sin floor frexp modf ulp gamma lgamma".split():
    for x in 0.0, -1, 1000.5, -inf:
        show(getattr(math, name), x)
for name in "pow fmod remainder atan2 log hypot nextafter".split():
    for x, y in (0, -1), (-8, 0.5), (inf, 0), (1e300, 5), (3, 1), (nan, inf):
        show(getattr(math, name), x, y)
print(math.log(10**400), math.log10(10**400), math.log2(2**2000 - 1), math.ceil(2**70 + 1))
print(math.ldexp(3, -1075), math.ldexp(1, -(10**30)), math.degrees(1), math.tau, math.cbrt(-8))
show(math.ldexp, 1, 1024)
show(math.sqrt, "4")
show(math.sqrt, 10**400)

for numbers in (
    [],
    [0.1] * 10,
    [1e100, 1, -1e100],
    [1, 2**-53, 2**-200],
    [inf, -inf],
    [1e308] * 2,
    [nan],
):
    show(math.fsum, numbers)
print(
    math.fsum(2.0**n for n in range(-1000, 1000, 60)),
    math.prod([2, 2.5, 3]),
    math.prod([], start="a"),
)
print(math.hypot(), math.hypot(5e-324, 5e-324), math.hypot(*range(20)), math.dist([1, 2], (4, 6)))
show(math.dist, [1], [])
print(math.isclose(1, 1 + 1e-10), math.isclose(0, 1e-10), math.isclose(0, 1e-10, abs_tol=1e-9))

print(
    math.gcd(),
    math.gcd(-(6**40), 4**40, 0),
    math.lcm(4, -6),
    math.lcm(0, 0),
    math.isqrt(10**40 - 1),
)
print(
    math.factorial(0), math.factorial(25), math.comb(70, 35), math.comb(10**20, 2), math.perm(9, 3)
)
for function in math.factorial, math.isqrt, math.perm:
    show(function, -1)
    show(function, 2.0)
show(math.comb, 2, -1)
