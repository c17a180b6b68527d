"""Messages among live tiles, among some of the tiles, and with the host."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from ipupyc import DeadlockError, Error, TileError
from ipupyc.host.session import Session
from ipupyc.host.settings import RunSettings
from ipupyc.host.unpacking import unpack
from ipupyc.targets import Target
from ipupyc.toolchain.units import compile_unit


@pytest.fixture(params=[1, 3], ids="{} threads".format)
def session(request):
    with Session(RunSettings(Target(num_tiles=4), request.param, timeout=60)) as session:
        session.run("import _host, _tile, tile; mine = tile.id")
        yield session


def values(session, expression, tiles=None):
    outcome = session.run(f"_host.answer(_tile.pack({expression}))", tiles=tiles)
    assert outcome.error is None, str(outcome.error)
    return [unpack(answer) for _, (answer,) in sorted(outcome.results.items())]


def test_tiles_outlive_a_deadlock(session):
    error = session.run("tile.send(1, 0)\ntile.recv(3) if tile.id else tile.sync()").error
    assert isinstance(error, DeadlockError) and "3 tiles (1-3) wait for a message" in str(error)
    assert values(session, "(tile.allreduce(mine), tile.probe())") == [(6, False)] * 4


@pytest.mark.parametrize("waiting", ["tile.recv(2)", "alltoall(1)", "while not tile.probe(): pass"])
def test_tiles_outlive_the_one_that_they_wait_for(session, waiting):
    source = f"try:\n  1 / (tile.id - 2)\n  {waiting}\nexcept OSError: pass\nfinally: mine += 10"
    error = session.run(source).error
    assert isinstance(error, TileError) and "failed on tile 2\n" in str(error)
    assert "Abandoned" not in str(error)
    assert values(session, "tile.allreduce(mine)") == [46] * 4


def test_waiting_tiles_outlive_an_interruption(session):
    source = "_host.answer(b'begun')\ntile.sync()\nwhile True: tile.id and tile.recv()"
    timer = threading.Timer(0.1, session.interrupt)
    outcome = session.run_unit(
        compile_unit(source, "<entry>"), watch=lambda _: timer.ident or timer.start()
    )
    assert outcome.was_interrupted and "afresh" not in str(outcome.error)
    assert values(session, "tile.allreduce(mine)") == [6] * 4


def test_only_the_messages_of_a_failed_entry_are_dropped(session):
    session.run("tile.send('good', tile.id)")
    assert session.run("tile.send('bad', tile.id); typo").error
    assert values(session, "(tile.recv(), tile.probe())") == [("good", False)] * 4


def test_collectives_are_among_the_chosen_tiles(session):
    expression = "(tile.peers(), alltoall(mine), tile.scatter('ab', root=3))"
    assert values(session, expression, [1, 3]) == [((1, 3), [1, 3], "a"), ((1, 3), [1, 3], "b")]
    assert values(session, "(tile.count, tile.peers())", [0, 1]) == [(2, range(2))] * 2
    assert "tile 0, which is not in this run" in str(session.run("tile.recv(0)", tiles=[2]).error)


def test_the_host_is_one_more_peer(session):
    expression = """[tile.sendrecv(mine, tile.host), tile.bcast(root=4).shape, tile.scatter(root=4),
        tile.gather(b"x", 4), tile.allreduce(1), tile.reduce("t", lambda a, b: b + a, 4),
        tile.exchange(range(4))[3], tile.sync()]"""
    with ThreadPoolExecutor() as pool:
        with session.array.host_peer() as host:
            future = pool.submit(values, session, expression, [0, 2, 3])
            with pytest.raises(ValueError, match="there is no tile 9"):
                host.send(0, 9)
            for tile in (3, 2, 0):
                host.send([host.recv(tile)], tile)
            assert host.id == 4 and not host.probe()
            host.bcast(np.zeros((2, 3)), root=4)
            assert host.scatter("abcd", root=4) == "d"
            assert host.gather(None, root=4) == [b"x", b"x", b"x", None]
            assert host.allreduce(0.5) == 3.5
            assert host.reduce("h", lambda a, b: b + a, root=4) == "httt"
            assert host.exchange("wxyz") == [3, 3, 3, "z"]
        assert future.result()[1] == [[2], (2, 3), "b", None, 3.5, None, "x", None]
    assert values(session, "tile.host") == [None] * 4


@pytest.mark.parametrize(
    ("source", "words"),
    [("pass", "the host waits for a message from tile 1, which has ended"), ("1 / 0", "division")],
)
def test_the_host_is_not_left_waiting(session, source, words):
    with ThreadPoolExecutor() as pool, session.array.host_peer() as host:
        future = pool.submit(session.run, source)
        with pytest.raises(Error, match="its run has ended"):
            host.recv(1)
        assert words in str(future.result().error)
