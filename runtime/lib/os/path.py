"""The host's `posixpath`, which on a tile looks at the tile's files."""

import posixpath
import sys

sys.modules[__name__] = posixpath
