"""Waits that cannot end, and what becomes of waiting tiles when a run is cut short."""

import pytest


def test_a_ring_of_receivers(run):
    errors = run("import tile\ntile.recv((tile.id + 1) % tile.count)", status=1)
    assert errors.splitlines() == [
        "p.py:2: error: deadlock: every tile that is still running waits for another",
        "p.py:2: note: 1,472 tiles (0-1471) wait for a message from a tile",
        "    tile.recv((tile.id + 1) % tile.count)",
        *(f"  tile {tile} waits for tile {tile + 1}" for tile in range(4)),
        "  and 1,468 more",
    ]


def test_each_place_is_named_even_inside_the_library(run):
    source = """
        import parallel, tile
        def listen():
            try: parallel.recv(0)
            except BaseException: print("caught")
        if tile.id == 1: listen()
        elif tile.id: tile.sync()
    """
    assert run(source, "--tiles=5", status=1).splitlines() == [
        "p.py:3: error: deadlock: every tile that is still running waits for another",
        "p.py:3: note: tile 1 waits for a message from tile 0, which has ended",
        "    try: parallel.recv(0)",
        "p.py:6: note: 3 tiles (2-4) wait in sync()",
        "    elif tile.id: tile.sync()",
        "note: tile 0 has ended",
    ]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("bcast(root=0)", "gather(root=0)"),
        ("bcast(root=0)", "bcast(root=1)"),
        ('allreduce(op="sum")', 'allreduce(op="max")'),
    ],
)
def test_a_mismatch_is_found_while_other_tiles_still_run(run, first, second):
    source = f"""
        import tile
        if tile.id == 0: tile.{first.replace("(", "(1, ")}
        if tile.id == 1: tile.{second.replace("(", "(1, ")}
        while True: tile.probe()
    """
    errors = run(source, "--tiles=3", status=1)
    assert "the tiles disagree about which collective comes next" in errors
    assert f"p.py:2: note: tile 0 waits in {first}" in errors
    assert f"p.py:3: note: tile 1 waits in {second}" in errors


def test_a_collective_that_a_tile_has_left(run):
    errors = run("import tile\nif tile.id != 2: alltoall(1)", "--tiles=4", status=1)
    assert "a collective needs every tile" in errors and "note: tile 2 has ended" in errors
    assert "3 tiles (0-1, 3) wait in allgather()" in errors


def test_the_groups_are_capped(run):
    errors = run("import tile\ntile.bcast(0, tile.id)", "--tiles=100", status=1)
    assert errors.endswith("note: 92 tiles (8-99) wait in other ways\n")


def test_endless_sending_ends(run):
    source = "import tile\nwhile tile.id: tile.send(bytes(50_000), 0)"
    errors = run(source, "--tiles=2", status=1)
    assert "tile 1 waits for room to send to tile 0, which has ended" in errors


def test_an_exception_is_reported_rather_than_those_who_wait_for_it(run):
    errors = run("import tile\ntile.sync()\n1 / (tile.id - 7)\ntile.allreduce(1)", status=1)
    assert errors.startswith("p.py:3: error: the program failed on tile 7\n")
    assert errors.endswith("ZeroDivisionError: division by zero\n")


def test_so_is_an_exit_status(run):
    source = "import sys, tile\nif tile.id == 0: sys.exit(3)\ntile.bcast()"
    assert run(source, "--tiles=2", status=3) == ""


def test_a_timeout_stops_endless_talk(run):
    source = "import tile\nwhile True: tile.allreduce(1) if tile.id else tile.allreduce(2)"
    assert "timed out after 0.2 s" in run(source, "--timeout=0.2", status=1)
