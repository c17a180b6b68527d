"""C++ that crashes fails its tile, and the report names the vertex and the tile."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

import ipupyc
from ipupyc import paths, program

SOURCE = str(Path(__file__).with_name("crashes.cpp"))


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    ("how", "cause"),
    [(1, "null pointer"), (2, "stack overflow"), (3, "stack overflow"), (4, "undefined behaviour")],
)
def test_a_crash_is_a_tile_error_and_the_engine_runs_again(threads, how, cause):
    graph = ipupyc.Graph(ipupyc.Target(num_tiles=4))
    graph.add_codelets(SOURCE)
    hows, step = graph.add_variable("int32", 4), graph.add_compute_set()
    graph.map_linearly(hows)
    graph.create_host_write("how", hows)
    graph.create_host_read("how", hows)
    for tile in range(4):
        graph.set_tile_mapping(graph.add_vertex(step, "Crash", {"how": hows[tile]}), tile)
    with ipupyc.Engine(graph, program.Execute(step), threads=threads) as engine:
        engine.write_tensor("how", [0, how, how, 0])
        with pytest.raises(ipupyc.TileError, match=r"'Crash' failed on 2 tiles \(1-2\)") as caught:
            engine.run()
        assert caught.value.tile == 1 and cause in caught.value.traceback
        engine.write_tensor("how", [0] * 4)
        engine.run()
        assert engine.read_tensor("how").tolist() == [-1] * 4


@pytest.mark.parametrize(("how", "cause"), [(5, "abort()"), (6, "abort()"), (7, "exit()")])
def test_a_crash_in_the_c_library_ends_the_process_but_names_the_tile(ipupyc_command, how, cause):
    output, errors = ipupyc_command("run", SOURCE, "-f", f"how=0,0,{how}", status=1)
    assert output == ""
    assert f"error: vertex 'Crash' failed on tile 2\nnative code crashed: {cause} was" in errors


def test_a_failure_is_reported_though_another_tile_loops_in_cpp(ipupyc_command):
    _, errors = ipupyc_command("run", SOURCE, "-f", "how=1,8", "--threads=1", status=1)
    assert "failed on tile 0" in errors and "still running were stopped" in errors


@pytest.mark.parametrize("options", [[], ["-X", "faulthandler"]])
def test_a_crash_of_the_host_itself_is_passed_on(options):
    script = (
        "import ctypes, ipupyc, resource\n"
        "resource.setrlimit(resource.RLIMIT_CORE, (0, 0))\n"
        "ipupyc.Engine(ipupyc.Graph(ipupyc.Target(num_tiles=1)), [])\n"
        "ctypes.string_at(8)"
    )
    command = [sys.executable, *options, "-c", script]
    result = subprocess.run(command, cwd=paths.PACKAGE.parent, capture_output=True, timeout=300)
    assert result.returncode == -signal.SIGSEGV
    assert (b"Fatal Python error" in result.stderr) == bool(options)
