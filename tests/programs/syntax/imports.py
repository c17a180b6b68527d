# ruff: noqa: F401, I001
import math
import sys as system
from math import floor, pi as half_turn
from math import *


def local():
    import math as inner
    from math import ceil

    return inner is math, ceil(1.5)


class Holder:
    from math import sqrt as __root


print(floor(half_turn), sqrt(16), local(), Holder._Holder__root(9), system.modules["math"] is math)
try:
    from math import missing
except ImportError as error:
    print(type(error).__name__)
try:
    import no_such_package.module
except ImportError as error:
    print(type(error).__name__)
