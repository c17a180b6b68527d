"""MicroPython's name for `os`."""

import os
import sys

sys.modules[__name__] = os
