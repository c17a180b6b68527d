"""The abstract base classes for containers."""

from _collections import deque
from _collections_abc import *  # noqa: F403
from _collections_abc import MutableSequence, __all__  # noqa: F401

MutableSequence.register(deque)
