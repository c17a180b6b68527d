"""For tests whose tiles must get somewhere before a timeout, however busy the machine is."""

import functools
import inspect

import pytest

from ipupyc import TileError

_SHORT_SECONDS, _AMPLE_SECONDS = (0.3, 2), 15


def with_a_timeout(test):
    """Give the test `seconds`. If it fails, they may have been too few, so it is given more."""

    @functools.wraps(test)
    def run(**fixtures):
        for seconds in _SHORT_SECONDS:
            try:
                return test(seconds=seconds, **fixtures)
            except (AssertionError, TileError, pytest.fail.Exception) as error:
                print(f"with {seconds} s: {error}")
        return test(seconds=_AMPLE_SECONDS, **fixtures)

    fixtures = [
        each for each in inspect.signature(test).parameters.values() if each.name != "seconds"
    ]
    run.__signature__ = inspect.Signature(fixtures)
    return run
