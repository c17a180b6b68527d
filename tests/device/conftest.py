import pytest

import ipupyc


@pytest.fixture
def device():
    """Small IPUs, on which even small arrays are cut into blocks."""
    with ipupyc.Device(2, tiles_per_ipu=8, tile_memory=128 * 1024, threads=1) as small:
        yield small
