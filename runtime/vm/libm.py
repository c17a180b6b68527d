"""What the VM takes from the C mathematics library, which a port has to supply.

Only results are used, never `errno`. Conversion to and from decimal is the VM's own.
"""

from collections.abc import Callable

from ipupyc.lower.subset import Foreign, extern

OfOne = Foreign[Callable[[float], float]]


@extern("acos")
def acos(number: float) -> float:
    """The inverse cosine."""


@extern("acosh")
def acosh(number: float) -> float:
    """The inverse hyperbolic cosine."""


@extern("asin")
def asin(number: float) -> float:
    """The inverse sine."""


@extern("asinh")
def asinh(number: float) -> float:
    """The inverse hyperbolic sine."""


@extern("atan")
def atan(number: float) -> float:
    """The inverse tangent."""


@extern("atanh")
def atanh(number: float) -> float:
    """The inverse hyperbolic tangent."""


@extern("cbrt")
def cbrt(number: float) -> float:
    """The cube root."""


@extern("ceil")
def ceil(number: float) -> float:
    """Round up."""


@extern("cos")
def cos(number: float) -> float:
    """The cosine."""


@extern("cosh")
def cosh(number: float) -> float:
    """The hyperbolic cosine."""


@extern("erf")
def erf(number: float) -> float:
    """The error function."""


@extern("erfc")
def erfc(number: float) -> float:
    """One less the error function."""


@extern("exp")
def exp(number: float) -> float:
    """The exponential."""


@extern("exp2")
def exp2(number: float) -> float:
    """Two to this power."""


@extern("expm1")
def expm1(number: float) -> float:
    """The exponential, less one."""


@extern("floor")
def floor(number: float) -> float:
    """Round down."""


@extern("log")
def log(number: float) -> float:
    """The natural logarithm."""


@extern("log10")
def log10(number: float) -> float:
    """The decimal logarithm."""


@extern("log1p")
def log1p(number: float) -> float:
    """The natural logarithm of one more."""


@extern("log2")
def log2(number: float) -> float:
    """The binary logarithm."""


@extern("rint")
def rint(number: float) -> float:
    """Round to nearest, with ties to even."""


@extern("sin")
def sin(number: float) -> float:
    """The sine."""


@extern("sinh")
def sinh(number: float) -> float:
    """The hyperbolic sine."""


@extern("sqrt")
def sqrt(number: float) -> float:
    """The square root."""


@extern("tan")
def tan(number: float) -> float:
    """The tangent."""


@extern("tanh")
def tanh(number: float) -> float:
    """The hyperbolic tangent."""


@extern("trunc")
def trunc(number: float) -> float:
    """Round towards zero."""


@extern("atan2")
def atan2(first: float, second: float) -> float:
    """The angle of the point whose coordinates are second and first."""


@extern("copysign")
def copysign(first: float, second: float) -> float:
    """The first's magnitude with the second's sign."""


@extern("fmod")
def fmod(first: float, second: float) -> float:
    """The remainder of division rounded towards zero."""


@extern("hypot")
def hypot(first: float, second: float) -> float:
    """The length of a vector."""


@extern("nextafter")
def nextafter(first: float, second: float) -> float:
    """The first's neighbour on the second's side."""


@extern("pow")
def pow(first: float, second: float) -> float:
    """The first to the power of the second."""


@extern("remainder")
def remainder(first: float, second: float) -> float:
    """The remainder of division rounded to nearest."""
