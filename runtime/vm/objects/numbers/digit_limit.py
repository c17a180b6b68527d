"""The limit on an int's length as decimal text, whose conversion takes quadratic time."""

from __future__ import annotations

from ipupyc.lower.subset import i64

from ...tile import tile

DEFAULT_DIGIT_LIMIT = 4300
LEAST_DIGIT_LIMIT = 640


def int_digit_limit() -> int:
    """0 if there is none."""
    return DEFAULT_DIGIT_LIMIT + tile.extra_int_digits


def exceeds_digit_limit(count: i64) -> bool:
    return 0 < int_digit_limit() < count
