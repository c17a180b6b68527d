"""A graph program gives the same bytes on any number of ranks."""

import sys
from pathlib import Path

import pytest
from tiles import IPUPYC
from timeouts import with_a_timeout

HERE = Path(__file__).parent
SAMPLES = HERE.parents[1] / "samples"


def test_the_stencil(launcher):
    command = sys.executable, SAMPLES / "heat_plate" / "main.py"
    status, output, _ = launcher.finish(1, *command)
    assert status == 0 and output
    for ranks in 2, 4:
        assert launcher.finish(ranks, *command)[:2] == (0, output)


def test_control_flow_streams_and_errors(launcher):
    command = sys.executable, HERE / "tour.py"
    alone, shared = (launcher.finish(ranks, *command, input="7\n") for ranks in (0, 3))
    assert shared[1] == alone[1]
    for status, _, errors in (alone, shared):
        assert status == 1 and errors.count("Traceback") == 1
        assert errors.endswith("the program was aborted: the end\n")
    assert (launcher.folder / "log.txt").read_text() == "[7, 8, 9, 10]\n[1, 2, 3, 4]\n" * 2


def test_random_graphs_give_what_numpy_does(launcher):
    launcher.write(f"""
        import functools, sys
        import ipupyc
        from ipupyc.graph import sharing
        sys.path += [{str(HERE.parent)!r}, {str(HERE.parent / "graph")!r}]
        from test_random_graphs import compare_with_numpy

        # These graphs were not made to keep a remote buffer to one of several IPUs.
        sharing.check_remote_buffers = lambda plan: None
        ipupyc.Target = functools.partial(ipupyc.Target, num_ipus=4)
        for seed in range(3):
            compare_with_numpy(seed)
        print("agreed")
    """)
    assert launcher.finish(3, sys.executable, "p.py") == (0, "agreed\n", "")


def test_a_device_takes_an_ipu_for_each_rank(launcher):
    launcher.write("""
        import ipupyc
        import numpy as np

        weights, inputs = np.split(np.random.default_rng(0).random((68, 64), "float32"), [64])
        with ipupyc.Device() as device:
            result = device.compile_model(lambda x: x @ weights, (inputs,))(inputs)
            print(device.get_ipu_count(), np.allclose(result, inputs @ weights))
    """)
    assert launcher.finish(2, sys.executable, "p.py")[:2] == (0, "2 True\n")


def test_a_program_may_finalize_mpi_itself(launcher):
    launcher.write("import ipupyc\nfrom mpi4py import MPI\nMPI.Finalize()\nprint('ended')")
    assert launcher.finish(2, sys.executable, "p.py") == (0, "ended\n", "")


def test_a_rank_holds_only_its_own_tensors(launcher):
    launcher.write("""
        import ipupyc
        from ipupyc import program

        graph = ipupyc.Graph(ipupyc.Target(num_ipus=4, num_tiles=4, tile_memory=2**28))
        rows = graph.add_variable("uint8", (4, 2**13, 2**12))
        seeds = graph.add_variable("uint8", (4, 1, 2**12))
        for tile in range(4):
            graph.set_tile_mapping(rows[tile], tile)
            graph.set_tile_mapping(seeds[tile], tile)
        with ipupyc.Engine(graph, program.Copy(seeds.broadcast_to(rows.shape), rows)) as engine:
            engine.run()
            print(next(line for line in open("/proc/self/status") if "VmRSS" in line).split()[1])
    """)
    alone, shared = (int(launcher.finish(ranks, sys.executable, "p.py")[1]) for ranks in (0, 2))
    assert alone - shared > 32 * 1024  # Two tiles of 32 MiB are elsewhere, and MPI takes some.


@pytest.mark.parametrize(
    ("how", "complaint"),
    [(1, "native code that cannot be interrupted"), (2, "abort() was called")],
)
@with_a_timeout
def test_native_code_that_hangs_or_aborts_on_another_rank(launcher, how, complaint, seconds):
    options = "--tiles=2", "--ipus=2", f"--timeout={seconds}", f"--field=how=0,{how}"
    status, _, errors = launcher.finish(2, *IPUPYC, "run", HERE / "fatal.cpp", *options)
    assert status != 0 and errors.count(complaint) == 1
