"""The host's own numeric modules run on a tile."""

# ipupyc-test: no-stress
import colorsys
import contextvars
import numbers
import statistics
from decimal import Decimal, localcontext
from fractions import Fraction

print(colorsys.rgb_to_hsv(0.2, 0.4, 0.4), colorsys.hls_to_rgb(0.3, 0.5, 1))
print([isinstance(n, numbers.Real) for n in (1, 1.5, 1j, Fraction(1, 2), Decimal(1))])
print(Fraction("3/4") + Fraction(0.25) / 3, Fraction("3.14159").limit_denominator(100))
print(round(Fraction(7, 2)), Fraction(1, 4) ** 0.5, hash(Fraction(1, 2)) == hash(0.5))
with localcontext(prec=50):
    print(Decimal(2).sqrt())
print(Decimal(1) / 7, f"{Decimal('1234.565'):,.2f}", Fraction(Decimal("0.1")))

data = [2.5, 3.25, 5.5, 11.25, 11.75]
print(
    statistics.mean(data), statistics.median(data), statistics.stdev(data), statistics.mode("aab")
)
print(statistics.quantiles(data), statistics.geometric_mean(data), statistics.fmean(data))
print(statistics.linear_regression(range(5), data), statistics.NormalDist(1, 2).inv_cdf(0.9))

depth = contextvars.ContextVar("depth", default=0)
token = depth.set(1)
inner = contextvars.copy_context()
inner.run(depth.set, 2)
print(depth.get(), inner[depth], depth.reset(token), depth.get(), depth in inner)
