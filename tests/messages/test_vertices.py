"""Messages inside blocks: in a graph's vertices, and on a private tile."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from tiles import IPUPYC

import ipupyc
from ipupyc.program import Execute, Parallel, Sequence


@pytest.fixture
def graph():
    graph = ipupyc.Graph(ipupyc.Target(num_tiles=4))
    graph.add_codelets(Path(__file__).with_name("talkers.cpp"))
    return graph


def execute(graph, name, tile, **values):
    step = graph.add_compute_set(name)
    vertex = graph.add_vertex(step, name)
    graph.set_tile_mapping(vertex, tile)
    for field, value in values.items():
        graph.set_initial_value(vertex[field], value)
    return Execute(step)


@pytest.mark.parametrize("threads", [1, 3])
def test_collectives_are_among_the_compute_sets_tiles(graph, threads):
    x, step = graph.add_variable("int32", (4, 2), "x"), graph.add_compute_set("centre")
    graph.map_linearly(x)
    for tile in (0, 1, 3):
        graph.set_tile_mapping(graph.add_vertex(step, "Centre", {"values": x[tile]}), tile)
    graph.create_host_write("x", x)
    graph.create_host_read("x", x)
    with ipupyc.Engine(graph, [Execute(step)], threads=threads) as engine:
        engine.write_tensor("x", np.array([[5, 6], [7, 8], [0, 0], [9, 10]], "int32"))
        engine.run(0)
        assert engine.read_tensor("x").tolist() == [[5, 18], [7, 18], [0, 0], [9, 18]]


def test_a_message_waits_for_a_later_compute_set_unless_its_run_fails(graph, capsys):
    good, bad = (execute(graph, "Send", 0, dest=2, word=word) for word in (7, -1))
    programs = [good, Sequence(good, bad), execute(graph, "Receive", 2)]
    with ipupyc.Engine(graph, programs) as engine:
        engine.run(0)
        with pytest.raises(ipupyc.TileError, match="AssertionError"):
            engine.run(1)
        engine.run(2)
        with pytest.raises(ipupyc.DeadlockError) as deadlock:
            engine.run(2)
        engine.run(0)
        engine.run(2)
    assert capsys.readouterr().out == "2 got 7\n" * 2
    assert "tile 2, in vertex 'Receive', waits for a message from any tile" in str(deadlock.value)
    assert 'print(tile.id, "got", tile.recv())' in str(deadlock.value)


def test_branches_receive_earlier_messages_but_cannot_send_to_each_other(graph, capsys):
    sends = [execute(graph, "Send", tile, dest=1 - tile, word=tile) for tile in (0, 1)]
    receives = Parallel(*(execute(graph, "Receive", tile) for tile in (0, 1)))
    with ipupyc.Engine(graph, [Sequence(*sends, receives), Parallel(*sends)]) as engine:
        engine.run(0)
        with pytest.raises(ipupyc.TileError, match="outside the compute set"):
            engine.run(1)
    assert capsys.readouterr().out == "0 got 1\n1 got 0\n"


PRIVATE = """
int main() {
  #pragma IPUpy_start
  import tile
  print(tile.allreduce("a"), alltoall(1), tile.sendrecv([2], 0), tile.probe(), tile.sync())
  try:
      tile.recv()
  except RuntimeError as error:
      print(error, tile.bcast(3))
  #pragma IPUpy_end
}
"""


def test_a_private_tile_is_an_array_of_one(tmp_path):
    (tmp_path / "main.cpp").write_text(PRIVATE)
    flags = subprocess.check_output([*IPUPYC, "config", "--cflags", "--libs"], text=True).split()
    subprocess.check_call([*IPUPYC, "preprocess", "main.cpp", "-o", "plain.cpp"], cwd=tmp_path)
    subprocess.check_call(["c++", "plain.cpp", *flags, "-o", "main"], cwd=tmp_path)
    assert subprocess.check_output([tmp_path / "main"], text=True).splitlines() == [
        "a [1] [2] False None",
        "deadlock: this tile is the only one, so its wait would never end 3",
    ]
