"""Whatever goes wrong ends every rank, with one message."""

import os
import signal
import sys
import time
from pathlib import Path

import pytest
from tiles import IPUPYC
from timeouts import with_a_timeout

FOUR = "p.py", "--tiles=4", "--ipus=4"
SPIN = """
    print("started", flush=True)
    while True: pass
"""


def descendants(process_id):
    children = Path(f"/proc/{process_id}/task/{process_id}/children").read_text().split()
    return [each for child in map(int, children) for each in (child, *descendants(child))]


def ranks_of(process):
    """Process ids, by rank."""
    found = {}
    for each in descendants(process.pid):
        for variable in Path(f"/proc/{each}/environ").read_bytes().split(b"\0"):
            if variable.startswith(b"PMI_RANK="):
                found[int(variable.partition(b"=")[2])] = each
    return found


def is_running(process_id):
    try:
        return "(zombie)" not in Path(f"/proc/{process_id}/status").read_text()
    except OSError:
        return False


def test_failing_tiles_are_told_of_together(launcher):
    launcher.write("import tile\nprint(tile.id)\n1 / (tile.id % 2)\ntile.sync()")
    status, output, errors = launcher.compare(4, *FOUR)
    assert (status, output) == (1, "0\n1\n2\n3\n")
    assert errors.startswith("p.py:3: error: the program failed on 2 tiles (0, 2)\n")


@pytest.mark.parametrize("failing", [0, 3])
def test_a_failure_stops_tiles_that_loop_on_other_ranks(launcher, failing):
    launcher.write(f"assert __tileid != {failing}\nwhile __tileid == {3 - failing}: pass")
    status, _, errors = launcher.run(2, *FOUR)
    assert status == 1 and errors.count("AssertionError") == 1
    assert f"failed on tile {failing}\n" in errors and "were stopped" in errors


@pytest.mark.parametrize(
    "source",
    ["tile.recv((tile.id + 1) % 4)", "tile.gather(1) if tile.id < 3 else tile.bcast(1)"],
)
def test_a_deadlock_across_ranks(launcher, source):
    launcher.write(f"import tile\n{source}")
    status, _, errors = launcher.compare(3, *FOUR)
    assert status == 1 and errors.count("error: deadlock") == 1


@with_a_timeout
def test_a_timeout_says_where_another_ranks_tile_was(launcher, seconds):
    launcher.write("if __tileid == 3:\n    print('last words')\n    while True: pass")
    status, output, errors = launcher.run(2, *FOUR, f"--timeout={seconds}")
    assert (status, output) == (1, "last words\n")
    assert errors.startswith(f"error: timed out after {seconds} s; tile 3 was here:\n")


def test_ctrl_c(launcher):
    launcher.write(SPIN)
    process = launcher.start(2, *IPUPYC, "run", "--no-native", *FOUR)
    assert process.stdout.readline() == "started\n"
    process.send_signal(signal.SIGINT)
    _, errors = process.communicate(timeout=60)
    assert errors.count("interrupted\n") == 1 and "Traceback" not in errors


@pytest.mark.parametrize("victim", [0, 2])
def test_a_killed_rank_ends_the_others(launcher, victim):
    launcher.write(SPIN)
    process = launcher.start(3, *IPUPYC, "run", "--no-native", *FOUR)
    assert process.stdout.readline() == "started\n"
    ranks = ranks_of(process)
    os.kill(ranks[victim], signal.SIGKILL)
    output, errors = process.communicate(timeout=60)
    assert process.returncode != 0 and (output + errors).count("BAD TERMINATION") == 1
    deadline = time.monotonic() + 30
    while any(map(is_running, ranks.values())):
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["run", "p.py"], "2 MPI ranks cannot share 1 IPU,"),
        (["run", *FOUR, "--profile=report"], "a run with --profile cannot be shared"),
        (["run", *FOUR, "--disk=disk.img"], "a run with --disk cannot be shared"),
        (["repl", "--tiles=4", "--ipus=4"], "a live session"),
        (["run", "absent.py", "--ipus=4"], "absent.py"),
    ],
)
def test_refusals(launcher, arguments, complaint):
    launcher.write("print('ran')")
    status, output, errors = launcher.finish(2, *IPUPYC, *arguments)
    assert (status, output) == (1, "") and complaint in errors and errors.count("\n") == 1
    assert os.listdir(launcher.folder) == ["p.py"]


def test_without_mpi4py_nothing_runs(launcher):
    launcher.write("import sys\nsys.modules['mpi4py'] = None\nimport ipupyc\nprint('ran')")
    status, output, errors = launcher.finish(3, sys.executable, "p.py")
    assert (status, output) == (1, "") and errors.count("\n") == 1
    assert "pip install 'ipupyc[mpi]'" in errors


def test_the_launcher_of_another_mpi(launcher):
    launcher.write("print('ran')")
    launcher.environment["OMPI_COMM_WORLD_SIZE"] = "2"
    status, output, errors = launcher.run(0, *FOUR)
    assert (status, output) == (1, "") and "error: the launcher started 2 ranks" in errors


def test_ranks_may_be_left_to_the_program(launcher):
    launcher.write("print('ran')")
    launcher.environment["IPUPYC_MPI"] = "0"
    assert launcher.run(2, "p.py", "--tiles=1") == (0, "ran\nran\n", "")
