"""What a tile imports as `ipupyc.tile`."""

import sys

import tile

sys.modules[__name__] = tile
