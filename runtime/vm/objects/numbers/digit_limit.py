"""The limit on an int's length as decimal text, whose conversion takes quadratic time."""

from __future__ import annotations

from ipupyc.lower.subset import i64

from ...image.natives import function
from ...modules.sys import sys
from ...tile import tile

DEFAULT_DIGIT_LIMIT = 4300
LEAST_DIGIT_LIMIT = 640


@function(sys, "get_int_max_str_digits")
def int_digit_limit() -> int:
    """0 if there is none."""
    return DEFAULT_DIGIT_LIMIT + tile.extra_int_digits


def exceeds_digit_limit(count: i64) -> bool:
    return 0 < int_digit_limit() < count


@function(sys)
def set_int_max_str_digits(maxdigits: int) -> None:
    if maxdigits != 0 and maxdigits < LEAST_DIGIT_LIMIT:
        raise ValueError(f"maxdigits must be 0 or larger than {LEAST_DIGIT_LIMIT}")
    tile.extra_int_digits = maxdigits - DEFAULT_DIGIT_LIMIT
