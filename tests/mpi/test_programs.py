"""A whole program gives the same bytes on any number of ranks."""

import re
from pathlib import Path

import pytest
from tiles import IPUPYC

CASES = {
    path: int(re.search(r"--tiles (\d+)", path.read_text(encoding="utf-8"))[1])
    for path in sorted((Path(__file__).parents[1] / "messages" / "cases").glob("*.py"))
}


@pytest.mark.parametrize("ranks", [1, 2, 4])
@pytest.mark.parametrize("case", [c for c in CASES if CASES[c] >= 4], ids=lambda case: case.stem)
def test_case(launcher, case, ranks):
    expected = case.with_suffix(".expected").read_text(encoding="utf-8")
    assert launcher.run(ranks, case, f"--tiles={CASES[case]}", "--ipus=4") == (0, expected, "")


def test_values_travel_between_ranks(launcher):
    (case,) = (each for each in CASES if each.stem == "values_travel")
    expected = case.with_suffix(".expected").read_text(encoding="utf-8")
    assert launcher.run(2, case, "--tiles=2", "--ipus=2") == (0, expected, "")


@pytest.mark.parametrize(("ranks", "output"), [(2, "grouped"), (3, "plain")])
def test_every_decision_of_the_scheduler_is_the_same(launcher, ranks, output):
    """The output shows the superstep of each event, and senders often run out of room."""
    launcher.write("""
        import random, sys, tile
        own, common = random.Random(tile.id), random.Random(-1)
        for turn in range(12):
            plan = [[common.randrange(tile.count) for _ in range(9)] for _ in range(tile.count)]
            for dest in plan[tile.id]:
                tile.send((tile.id, bytes(own.choice([0, 5, 100_000]))), dest)
                print("sent", tile.id, own.random() < 0.3 and tile.probe(own.randrange(tile.count)))
            for _ in range(sum(row.count(tile.id) for row in plan)):
                source, data = tile.recv()
                print(tile.id, source, len(data), file=sys.stderr if turn == 5 else sys.stdout)
            root, same = turn % tile.count, ["x"] * 3
            print(
                tile.exchange([same if n % 3 else (n, tile.id) for n in range(tile.count)]),
                tile.scatter([str(n) * n for n in range(tile.count)], root),
                tile.gather({tile.id: turn}, root),
                tile.bcast(own.random(), root),
                tile.allreduce(own.random() * 10 ** own.randrange(20)),
                tile.allreduce(2**70 if tile.id == root else 3, "prod"),
                tile.reduce(tile.id, lambda a, b: (a, b), root),
            )
    """)
    options = "--tiles=11", "--ipus=5", "--threads=2", f"--output={output}"
    status, text, errors = launcher.compare(ranks, "p.py", *options)
    assert status == 0 and "True" in text and errors


def test_data_input_imports_arguments_and_status(launcher):
    launcher.write("def twice(x): return 2 * x", "helper.py")
    launcher.write("".join(f"línea {n}\n" for n in range(20)), "data.txt")
    launcher.write("""
        import sys, tile
        if tile.id == 4:
            import fractions, helper
            tile.send((helper.twice, fractions.Fraction(1, 3)), 0)
        if tile.id == 0:
            twice, third = tile.recv()
            print(twice(third))
        print(tile.id, tile.ipu, sys.argv[1:], repr(__tiledata), input() if tile.id % 2 else "")
        if tile.id == 5:
            print(repr(sys.stdin.read()))
        sys.exit(3 if tile.id == 4 else 0)
    """)
    options = "--tiles=5", "--ipus=3", "--virtual-cores=1", "--data=data.txt", "--", "word"
    status, output, _ = launcher.compare(3, "p.py", *options, input="a\nñ\nc\nd\ne")
    assert status == 3 and "2/3" in output and "línea 19" in output and r"'d\ne'" in output


def test_native_code_runs_on_every_rank(launcher):
    launcher.write("""
        total = 0
        for n in range(1_000_000):
            total += n * __tileid % 7
        print(total)
    """)
    expected = "".join(f"{sum(n * tile % 7 for n in range(1_000_000))}\n" for tile in range(2))
    assert launcher.finish(2, *IPUPYC, "run", "p.py", "--tiles=2", "--ipus=2") == (0, expected, "")


def test_a_run_without_mpi_imports_none_of_it(launcher):
    launcher.write("print(1)")
    launcher.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    status, _, imports = launcher.run(0, "p.py", "--tiles=2", "--ipus=2")
    assert status == 0 and "ipupyc.host.array" in imports
    assert "mpi4py" not in imports and "ipupyc.host.ranks." not in imports
