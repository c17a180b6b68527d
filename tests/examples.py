"""Draws many examples at once, so that one run on a tile can try them all."""

import os

from hypothesis import given, settings
from hypothesis import strategies as st


def draw_examples(strategies, count):
    """Tuples with a value from each strategy. They are the same every time.

    IPUPYC_TEST_EXAMPLES replaces the count, for a deeper search.
    """
    examples = []

    @settings(max_examples=int(os.environ.get("IPUPYC_TEST_EXAMPLES", count)))
    @given(st.tuples(*strategies))
    def collect(operands):
        examples.append(operands)

    collect()
    return examples
