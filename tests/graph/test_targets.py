import pytest

import ipupyc
from ipupyc import Target


@pytest.mark.parametrize(
    ("target", "name", "ipus", "tiles", "memory"),
    [
        (Target(), "gc200", 1, 1472, 638_976),
        (Target("ipu1", 2), "gc2", 2, 2432, 262_144),
        (Target("ipu21", num_tiles=1473), "c600", 2, 1473, 638_976),
        (Target("epiphany3", 4, num_tiles=8, tile_memory=2**30), "epiphany3", 4, 8, 2**30),
    ],
)
def test_sizes(target, name, ipus, tiles, memory):
    assert (target.name, target.num_ipus) == (name, ipus)
    assert (target.num_tiles, target.tile_memory) == (tiles, memory)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "gc20"}, "did you mean 'gc200'"),
        ({"name": "z80"}, "has no target 'z80'; choose from gc200"),
        ({"num_tiles": 0}, "positive integer"),
        ({"num_ipus": 1.5}, "positive integer"),
        ({"num_ipus": 1, "num_tiles": 1473}, "each has from 1 to 1,472"),
        ({"num_ipus": 3, "num_tiles": 2}, "each has from 1 to 1,472"),
        ({"tile_memory": 2**30 + 1}, "from 8 KiB to 1 GiB"),
        ({"tile_memory": 8191}, "from 8 KiB to 1 GiB"),
    ],
)
def test_impossible_targets(arguments, message):
    with pytest.raises(ipupyc.GraphError, match=message):
        Target(**arguments)


def test_more_tiles_than_the_machine_can_hold_are_refused_before_planning():
    with pytest.raises(ipupyc.TileMemoryError, match="but this machine has"):
        ipupyc.Engine(ipupyc.Graph(Target(num_ipus=10**9)), [])
