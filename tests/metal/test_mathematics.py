"""The port's own mathematics, on a core, beside the host's and beside exact values."""

import math
import random
import struct
from decimal import Decimal, localcontext

OF_ONE = """acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 expm1 log log10
log1p log2 sin sinh sqrt tan tanh floor ceil trunc""".split()
OF_TWO = "atan2 fmod nextafter pow remainder".split()
EDGES = [0.0, 5e-324, 1e-310, 1e-20, 0.5, 1.0, 1.5, 2.0, 3.0, 26.9, 709.7, 710.4, 745.1, 1e22]
EDGES += [1.7976931348623157e308, math.inf, math.nan]

PROGRAM = """
import math, sys
for line in sys.stdin:
    name, *numbers = line.split()
    try:
        print(float(getattr(math, name)(*map(float, numbers))))
    except (ValueError, OverflowError) as error:
        print(type(error).__name__)
"""


def results_of(on_metal, write, calls):
    lines = "".join(" ".join(map(str, call)) + "\n" for call in calls)
    return on_metal(write(PROGRAM), input=lines).stdout.split()


def steps_between(first, second):
    return abs(int.__sub__(*struct.unpack("2q", struct.pack("2d", first, second))))


def test_results_are_close_to_the_hosts(on_metal, write):
    chance = random.Random(1)
    edges = [sign * edge for edge in EDGES for sign in (1, -1)]
    numbers = edges + [chance.uniform(-1, 1) * 10 ** chance.uniform(-2, 2) for _ in range(12)]
    calls = [(name, number) for name in OF_ONE for number in numbers]
    calls += [(name, x, chance.choice(numbers)) for name in OF_TWO for x in numbers * 3]
    for (name, *given), result in zip(calls, results_of(on_metal, write, calls), strict=True):
        try:
            expected = str(float(getattr(math, name)(*given)))
        except (ValueError, OverflowError) as error:
            expected = type(error).__name__
        if result != expected:  # The host's library may be out by a few steps itself.
            assert name not in ("sqrt", "floor", "ceil", "trunc", "fmod", "nextafter", "remainder")
            assert steps_between(float(result), float(expected)) <= 4, (name, given)


def test_results_are_the_nearest_doubles(on_metal, write):
    chance = random.Random(2)
    exactly = {"exp": Decimal.exp, "log": Decimal.ln, "log10": Decimal.log10, "pow": pow}
    calls = [(name, chance.uniform(0, 50)) for name in ("exp", "log", "log10") for _ in range(60)]
    calls += [("pow", chance.uniform(0, 50), chance.uniform(-50, 50)) for _ in range(60)]
    calls += [("pow", 10.0, float(power)) for power in range(-323, 309, 7)] + [("exp", -740.5)]
    with localcontext(prec=400):
        expected = [str(float(exactly[name](*map(Decimal, given)))) for name, *given in calls]
    # No double is nearer to a multiple of a right angle than this.
    calls.append(("cos", 6381956970095103 * 2.0**797))
    assert results_of(on_metal, write, calls) == [*expected, "-4.687165924254628e-19"]
