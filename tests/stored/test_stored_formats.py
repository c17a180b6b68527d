"""Files that earlier versions of each format wrote still run. They are never regenerated.

Each holds a vertex that triples its input and adds 100 times the index, with an import. The first
ones hold bytecode that no runtime loads any more, so they run only by being compiled again.
"""

import subprocess
from pathlib import Path

import pytest
from tiles import IPUPYC


@pytest.mark.parametrize(
    "stored", sorted(Path(__file__).parent.glob("version_*")), ids=lambda p: p.name
)
def test_it_runs_without_its_sources(stored):
    command = [*IPUPYC, "run", stored, "--tiles", "1", "-f", "input=1,2,3"]
    assert subprocess.check_output(command, text=True) == "output = [3, 106, 209]\n"


def test_the_listing_is_of_todays_bytecode():
    for stored in Path(__file__).parent.glob("version_*"):
        assert "get_iterator" in subprocess.check_output([*IPUPYC, "dis", stored], text=True)
