"""NaN, infinities and negative zero survive arithmetic, comparison, containers and printing."""

import math

nan, inf = float("nan"), float("inf")
for other in (nan, 1, 1.0, inf, 10**30):
    print(nan == other, nan != other, nan < other, nan >= other, not nan < other, not nan >= other)
print(min(nan, 1.0), min(1.0, nan), max(nan, 1.0), max(1.0, nan), bool(nan))
print(nan in [nan], [nan] == [nan], {nan: "same object"}[nan])
print(inf - inf, inf * 0, 1e308 * 10, -1e308 * 10, 5 % inf, -5 % inf, -5 // inf, nan**0, 1**nan)
for z in (0.0, -0.0):
    print(
        z,
        -z,
        z + 0,
        z + 0.0,
        z - 0.0,
        0 - z,
        z * -1,
        z * 1,
        z / -4,
        abs(z),
        math.sqrt(z),
        math.copysign(2, z),
    )
    print(z == 0, bool(z), int(z), f"{z:.1f} {z:+g}", round(z, 1), z % 3, z % -3, z // 1)
print(
    (0.0, -0.0, 0, False),
    min(0.0, -0.0),
    max(-0.0, 0.0),
    {0.0: "a", -0.0: "b"},
    sum([-0.0]),
    -3 / inf,
)
print(
    math.isnan(-nan),
    math.isinf(-inf),
    math.isfinite(1e308),
    math.isclose(inf, inf),
    "%5s|%f" % (nan, -inf),
)
checks = (
    lambda: int(nan),
    lambda: int(inf),
    lambda: round(nan),
    lambda: math.floor(-inf),
    lambda: 1 / -0.0,
    lambda: math.sqrt(-1),
    lambda: math.log(0),
    lambda: math.exp(1000),
)
for check in checks:
    try:
        print(check())
    except Exception as e:
        print(type(e).__name__)
