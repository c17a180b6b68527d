"""Python blocks in vertices, run by `ipupyc run` and by an engine."""

import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from tiles import IPUPYC
from timeouts import with_a_timeout

import ipupyc
from ipupyc import cli, program, toolchain
from ipupyc.host.array import TileArray
from ipupyc.protocol import Event

SOURCE = Path(__file__).with_name("blocks.cpp")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def run(vertex, *options, status=0):
        monkeypatch.setattr("sys.argv", ["", "run", str(SOURCE), "--vertex", vertex, *options])
        with pytest.raises(SystemExit) as caught:
            cli.main()
        output, errors = capsys.readouterr()
        assert caught.value.code == status, errors
        return output, errors

    toolchain.runtime_library()
    capsys.readouterr()
    monkeypatch.chdir(tmp_path)
    return run


def engine_for(vertex, values, outputs=(), **options):
    """An engine with a vertex for each row of the values, and outputs of (name, dtype, size)."""
    tiles = len(next(iter(values.values())))
    graph = ipupyc.Graph(ipupyc.Target(num_tiles=tiles, tile_memory=options.pop("memory", None)))
    graph.add_codelets(SOURCE)
    tensors = {name: graph.add_variable("int32", np.shape(v), name) for name, v in values.items()}
    tensors |= {name: graph.add_variable(kind, (tiles, size), name) for name, kind, size in outputs}
    for name, tensor in tensors.items():
        graph.map_linearly(tensor)
        graph.set_initial_value(tensor, values.get(name, 0))
        graph.create_host_read(name, tensor)
        graph.create_host_write(name, tensor)
    step = graph.add_compute_set("step")
    for tile in range(tiles):
        fields = {name: tensor[tile] for name, tensor in tensors.items()}
        graph.set_tile_mapping(graph.add_vertex(step, vertex, fields), tile)
    return ipupyc.Engine(graph, program.Execute(step), **options)


def faulty_engine(*codes, **options):
    outputs = [("small", "int8", 1), ("log", "int8", 16)]
    return engine_for("Faulty", {"how": [[code] for code in codes]}, outputs, **options)


def test_fields_are_split_broadcast_and_printed(run):
    assert run(
        "Affine", "--tiles=2", "-f", "x=0:5", "-b", "offsets=.25,.25", "-f", "scale=1,10"
    ) == (
        "y = [0.5, 1.5, 2.5, 30.5, 40.5]\ncount = [3, 2]\n",
        "",
    )


def test_a_table_keeps_its_shape_and_is_saved(run, tmp_path):
    (tmp_path / "in put.csv").write_text("a;b\r\n1,5;2\r\n3;4\r\n5;6\r\n")
    output, _ = run("Affine", "-f", "x=in put.csv", "-b", "offsets=1", "--save", "y=y.npy")
    assert output == "count = [2, 2, 2]\n"
    assert np.load(tmp_path / "y.npy").tolist() == [[2.5, 3], [4, 5], [6, 7]]


def test_two_dimensional_fields(run, tmp_path):
    np.save(tmp_path / "rows.npy", np.arange(8).reshape(4, 2))
    run("RowSums", "--tiles=2", "-f", "rows=rows.npy", "--size", "sums=2x1", "--save", "sums=s.csv")
    assert (tmp_path / "s.csv").read_text() == "1,5\n9,13\n"


def test_text_is_split_at_lines_and_shown_as_text(run, tmp_path):
    (tmp_path / "words.txt").write_text("one\ntwo\nthree €\n", encoding="utf-8")
    output, _ = run("Shout", "--tiles=2", "--output=tagged", "-f", "text=words.txt")
    assert output == "[0] ONE\n[0] TWO\n[1] THREE €\n"


@pytest.mark.parametrize(
    ("size", "shown"), [(0, ""), (1, ""), (4, "A\n"), (5, "A€\n"), (6, "A€B\n")]
)
def test_a_print_buffer_is_cut_between_characters(run, size, shown):
    assert run("Shout", "-f", "text=a€b", "--size", f"log={size}")[0] == shown


def test_a_failure_shows_the_cpp_files_line_and_what_the_tile_printed(run, tmp_path):
    (tmp_path / "old.csv").write_text("kept")
    output, errors = run("Faulty", "-f", "how=0,2,2", "--save", "small=old.csv", status=1)
    line = SOURCE.read_text().splitlines().index("        small[len(small)] = 0") + 1
    assert output == "trying 2\n"
    assert errors.splitlines()[:4] == [
        f"{SOURCE}:{line}: error: vertex 'Faulty' failed on 2 tiles (1-2)",
        "Traceback (most recent call last):",
        f'  File "{SOURCE}", line {line}, in <module>',
        "    small[len(small)] = 0",
    ]
    assert (tmp_path / "old.csv").read_text() == "kept"


@with_a_timeout
def test_a_timeout_ends_a_loop_in_cpp(ipupyc_command, seconds):
    options = "--vertex=Faulty", "-f", "how=5", f"--timeout={seconds}"
    _, errors = ipupyc_command("run", str(SOURCE), *options, status=1)
    assert f"timed out after {seconds} s, in native code" in errors


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["Afine"], 1, "did you mean 'Affine'?"),
        (["Affine", "-f", "x=1"], 1, "give it values with --field offsets=1,2,3"),
        (["Affine", "-f", "ofsets=1"], 1, "did you mean 'offsets'?"),
        (["Affine", "-f", "y=1"], 1, "'y' is an Output"),
        (["Affine", "--save", "y=no/where.npy"], 1, "there is no folder 'no'"),
        (["Affine", "-f", "x=1", "-f", "offsets=one"], 1, "'one' is not a number"),
        (["Affine", "-f", "x=0:3", "-b", "offsets=1", "-f", "scale=2,5"], 1, "takes one number"),
        (["Affine", "x=1"], 2, "write --field x=1"),
        (["Shout", "-f", "text=a", "--size", "log=700000"], 1, "'log' needs 683.6 KiB"),
    ],
)
def test_bad_requests(run, options, status, message):
    output, errors = run(*options, status=status)
    assert output == "" and message in errors and "Traceback" not in errors


@pytest.mark.parametrize(
    ("code", "name"), [(1, "TypeError"), (2, "IndexError"), (3, "OverflowError")]
)
def test_bad_stores_raise_in_python(code, name):
    with faulty_engine(0, code) as engine:
        with pytest.raises(ipupyc.TileError) as caught:
            engine.run()
        assert engine.read_tensor("how").tolist() == [[0], [code]]
    assert caught.value.tile == 1
    assert caught.value.traceback.splitlines()[-1].startswith(f"{name}: ")


@pytest.mark.parametrize("pause_seconds", [0, 0.6])
def test_an_engine_runs_again_after_a_timeout(monkeypatch, pause_seconds):
    serve, pauses = TileArray._serve, [pause_seconds]

    def serve_after_a_pause(array, monitor, is_ending=False):
        """As if the process were suspended just after it had asked the tiles to stop."""
        if is_ending and pauses:
            time.sleep(pauses.pop())
            return Event.NONE
        return serve(array, monitor, is_ending)

    monkeypatch.setattr(TileArray, "_serve", serve_after_a_pause)
    with faulty_engine(4, 4, 4) as engine:
        with pytest.raises(ipupyc.TileError, match="timed out"):
            engine.run(timeout=0.1)
        engine.write_tensor("how", [7, 8, 9])
        engine.run()
        assert engine.read_tensor("log")[2].tobytes().startswith(b"trying 9\n\0")


def test_a_tile_with_no_room_for_its_interpreter_says_so():
    with engine_for("Lifetimes", {"values": [[0] * 2040]}, memory=8192) as engine:
        with pytest.raises(ipupyc.TileError, match="MemoryError: .* too little"):
            engine.run()


@pytest.mark.parametrize("gc_stress", [False, True])
def test_globals_are_fresh_modules_last_and_arrays_are_released(capsys, gc_stress):
    with engine_for("Lifetimes", {"values": [[1]]}, gc_stress=gc_stress) as engine:
        engine.run()
        engine.run()
    assert capsys.readouterr().out == "fresh AttributeError\nfresh ValueError\n"


@pytest.mark.parametrize("threads", [1, 3])
def test_a_tile_suspends_inside_a_cpp_handler_and_keeps_its_exception(capsys, threads):
    with engine_for("PrintsInHandler", {"token": range(1, 61)}, threads=threads) as engine:
        engine.run()
        assert engine.read_tensor("token").tolist() == list(range(-1, -61, -1))
    assert len(capsys.readouterr().out) == 60 * 300 * 1000


def test_tile_state_lasts_between_blocks_and_runs_but_not_between_engines():
    for _ in range(2):
        with engine_for("Accumulate", {"values": [[1], [10]]}, gc_stress=True) as engine:
            for _ in range(4):
                engine.run()
            assert engine.read_tensor("values").tolist() == [[8], [80]]


@pytest.mark.parametrize("mode", [[], ["--gc-stress"]])
def test_globals_that_are_used_again_are_fresh(mode):
    source = SOURCE.with_name("fresh_globals.cpp")
    command = [*IPUPYC, "run", source, "--tiles", "1", *mode]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert result.stdout == (
        "4 __main__ 1 __main__ 4 __main__ 3 __main__ 4 __main__ "
        "None False None False None False 3 False 3 False "
        "0 1 "
    )
    assert "NameError: name 'stale' is not defined" in result.stderr
