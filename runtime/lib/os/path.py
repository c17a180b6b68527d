"""The host's `posixpath`, of which the functions that look at no file work on a tile."""

import posixpath
import sys

sys.modules[__name__] = posixpath
