"""Files that earlier versions of each format wrote still run. They are never regenerated.

Each holds a vertex that triples its input and adds 100 times the index, with an import. The first
ones hold bytecode that no runtime loads any more, so they run only by being compiled again.
"""

import shutil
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


def test_a_disk_that_a_tile_wrote_is_mounted_and_changed(tmp_path):
    image = shutil.copy(Path(__file__).with_name("disk_1.img"), tmp_path)
    script = """cd lib
    echo 'from triple import *; print(triple(sum(map(int, open("/numbers.txt")))))' > sum.py
    python sum.py
    ls inner/*7 /moved"""
    output = subprocess.check_output([*IPUPYC, "shell", image], input=script, text=True)
    assert output.split() == ["1498500", "inner/17", "/moved"]
