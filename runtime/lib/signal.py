"""A tile gets no signals. This lets modules that seldom use them, such as `unittest`, load."""

from _ipupyc.unavailable import Unavailable


def __getattr__(name: str) -> object:
    raise Unavailable(f"'signal.{name}' is not available on a tile, which gets no signals")
