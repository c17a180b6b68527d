"""Harts print what hosted tiles print, in the same order."""

import re
import shlex
from pathlib import Path

import pytest
from boards import WHOLE, ipupyc, require_board

CASES = Path(__file__).parents[1] / "messages/cases"

PROGRAMS = {
    "order": """
        import sys, tile
        print("before", tile.id, flush=tile.id == 1)
        print("to stderr", tile.id, file=sys.stderr)
        if tile.id:
            tile.send([tile.id], 0)
        else:
            polls = 1
            while not tile.probe(3):
                polls += 1
            print(polls, [tile.recv() for _ in range(3)])
        print("after", tile.id)
    """,
    "long output": """
        import tile
        for line in range(150):
            print(tile.id, line, "." * 1000)
    """,
    "senders that wait for room": """
        import tile
        for turn in range(12):
            if tile.id:
                tile.send(bytes(50_000), 0)
            else:
                print([len(tile.recv()) for _ in range(3)])
            print(tile.id, turn)
    """,
    "functions and exceptions travel": """
        import tile
        scale = tile.id + 1
        print(tile.bcast(lambda x: x * scale, root=2)(10), tile.allreduce(2**40, "prod"))
        try:
            tile.allreduce("text" if tile.id else 1)
        except TypeError as error:
            print(error)
    """,
    "traceback": """
        import tile
        class Fault(Exception):
            pass
        def check(number):
            try:
                return 1 // number
            except ZeroDivisionError as error:
                fault = Fault(f"tile {number} ≠ 1")
                fault.add_note("a note")
                raise fault from error
        print(check(tile.id))
    """,
    "deadlock": "import tile\nif tile.id < 2:\n    tile.recv(1 - tile.id)\n",
    "mismatch": "import tile\ntile.sync() if tile.id else tile.gather(1)\n",
    "exit": "import sys, tile\nif tile.id == 2:\n    sys.exit(7)\ntile.recv()\n",
}
STATUSES = {"traceback": 1, "deadlock": 1, "mismatch": 1, "exit": 7}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_run_is_the_hosted_one(on_metal, write, name):
    program, status = write(PROGRAMS[name]), STATUSES.get(name, 0)
    hosted = ipupyc("run", program, "--tiles", 4, "--no-native", status=status)
    result = on_metal(program, tiles=4, status=status)
    assert result.stdout == hosted.stdout
    assert without_progress(result.stderr) == without_progress(hosted.stderr)


def without_progress(text):
    return re.sub(r"ipupyc: building .*\n", "", text)


@pytest.mark.parametrize("name", ["collectives", "suspend_anywhere", "values_travel"])
def test_the_parallel_cases(name):
    require_board()
    case = CASES / f"{name}.py"
    options = shlex.split(re.search(r"# ipupyc: (.*)", case.read_text())[1])
    count = options.index("--tiles") + 1
    options[count] = min(int(options[count]), 4)
    hosted = ipupyc("run", case, *options, "--no-native")
    assert ipupyc("run", case, *options, *WHOLE).stdout == hosted.stdout
