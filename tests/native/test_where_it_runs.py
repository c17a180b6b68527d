"""Native code reaches every way of running Python, and can be stopped in each."""

import shlex
import shutil
import signal
import subprocess
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest
from tiles import IPUPYC, run_on_tile, tile_command
from timeouts import with_a_timeout

import ipupyc
from ipupyc.program import Execute

SOURCE = Path(__file__).with_name("which_tier.cpp")
# For so many laps the interpreter would need minutes.
LONG_SUM = "total = 0\nfor i in range({}):\n    total += i & 1\n"
LAPS = 10**10


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def is_exact(path, native=True, **options):
    graph = ipupyc.Graph(ipupyc.Target(num_tiles=1))
    graph.add_codelets(path, **options)
    result, step = graph.add_variable("float32", ()), graph.add_compute_set("tell")
    for thing in result, graph.add_vertex(step, "WhichTier", {"is_exact": result}):
        graph.set_tile_mapping(thing, 0)
    graph.create_host_read("result", result)
    with ipupyc.Engine(graph, Execute(step), native=native) as engine:
        engine.run()
        return bool(engine.read_tensor("result"))


def test_each_engine_of_a_process_gets_the_arithmetic_that_it_asked_for():
    assert not is_exact(SOURCE, fast_math=True)
    assert is_exact(SOURCE)
    assert is_exact(SOURCE, native=False, fast_math=True)


def test_an_archive_holds_native_code_and_does_without_it(tmp_path):
    with_code, without = tmp_path / "with.gp", tmp_path / "without.gp"
    run(*IPUPYC, "build", SOURCE, "--fast-math", "-o", with_code)
    run(*IPUPYC, "build", SOURCE, "--fast-math", "--no-native", "-o", without)
    assert (
        len(zipfile.ZipFile(with_code).namelist()) == len(zipfile.ZipFile(without).namelist()) + 1
    )
    assert not is_exact(with_code) and not is_exact(without)


def test_make_style_builds_link_native_code(tmp_path):
    cflags, libs = (shlex.split(run(*IPUPYC, "config", each)) for each in ("--cflags", "--libs"))
    run(*IPUPYC, "preprocess", SOURCE, "-o", "pre.cpp", cwd=tmp_path)
    run("c++", *cflags, "-DSTANDALONE", "-c", "pre.cpp", cwd=tmp_path)
    run(*IPUPYC, "native", "pre.cpp", "pre.o", "--fast-math", "-o", "native.o", cwd=tmp_path)
    for objects, expected in (["pre.o"], "1\n"), (["pre.o", "native.o"], "0\n"):
        run("c++", *objects, "-o", "program", *libs, cwd=tmp_path)
        assert run(tmp_path / "program") == expected


@pytest.mark.skipif(not shutil.which("cmake"), reason="needs CMake")
def test_cmake_builds_link_native_code(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.20)
        project(tiers CXX)
        find_package(ipupyc REQUIRED)
        add_executable(program)
        ipupyc_target_sources(program "{SOURCE}")
        target_compile_definitions(program PRIVATE STANDALONE)
        set_target_properties(program PROPERTIES IPUPYC_FAST_MATH ON)
    """)
    folder = run(*IPUPYC, "config", "--cmakedir").strip()
    run("cmake", "-B", "build", f"-Dipupyc_DIR={folder}", cwd=tmp_path)
    run("cmake", "--build", "build", cwd=tmp_path)
    assert run(tmp_path / "build/program") == "0\n"


def test_other_files_are_refused_by_name(tmp_path):
    command = [*IPUPYC, "native", SOURCE, "-o", tmp_path / "native.o"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert result.returncode == 1 and result.stderr.startswith(f"{SOURCE}: neither preprocessed")


def test_a_program_runs_natively_by_default():
    assert run_on_tile(LONG_SUM.format(LAPS) + "print(total)") == f"{LAPS // 2}\n"


def test_a_prompt_compiles_an_entry_that_takes_long():
    script = "laps = 10**10\n" + LONG_SUM.format("laps") + "\ntotal\n"
    assert "5000000000" in run(*IPUPYC, "repl", "--tiles", "1", input=script)


def test_an_offloaded_call_is_compiled_for_its_arguments():
    def total_of(items, rounds):
        total = 0
        for _ in range(rounds):
            for item in items:
                total += item
        return total

    with ipupyc.TilePool(ipupyc.Target(num_tiles=1)) as pool:
        work = ipupyc.offload(total_of, pool=pool, timeout=200)
        assert work(np.ones(50_000, "int16"), 400_000) == [20 * 10**9]


ENDLESS = {
    "while": "n = 1\nwhile n:\n    n = n * 3 % 1000003\n",
    "chunked": LONG_SUM.format(2**46),
    "recursive": "def f(n):\n    return 1 if n < 2 else f(n - 1) ^ f(n - 2)\nf(200)\n",
}


@pytest.mark.parametrize("kind", ENDLESS)
@with_a_timeout
def test_endless_native_code_can_be_stopped(kind, tmp_path, seconds):
    program = tmp_path / "endless.py"
    program.write_text("print('started', flush=True)\n" + ENDLESS[kind])
    result = subprocess.run(
        [*tile_command(f"--timeout={seconds}"), program],
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert "timed out" in result.stderr and f'File "{program}", line' in result.stderr
    with subprocess.Popen(
        [*tile_command(), program], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        child.stdout.readline()
        child.send_signal(signal.SIGINT)
        assert child.wait(60) == 130 and b"cannot be interrupted" not in child.stderr.read()


def test_native_loops_call_tile_functions():
    program = """
import tile
total = 0
for i in range(40_000):
    total = (total * 31 + i * tile.id) % 1009
    if i % 1000 == 0:
        total = tile.allreduce(total) + tile.sendrecv(i, tile.id ^ 1)
print(total)
"""
    assert run_on_tile(program, "--tiles", "4") == run_on_tile(
        program, "--tiles", "4", "--no-native"
    )


def test_large_native_calls_stop_short_of_the_end_of_the_stack(monkeypatch):
    names = [f"part{number}" for number in range(100)]
    program = f"""
import sys
sys.setrecursionlimit(10**6)

def wide(turns, items):
    if turns == 0:
        return 0.0
    {"; ".join(f"{name} = items[0] * {number}.5" for number, name in enumerate(names))}
    return wide(turns - 1, items) + {" + ".join(names)}

def use_up_stack(turns):
    if turns % 100 == 0:
        wide(1990, [1.0])
    return sum(map(use_up_stack, [turns + 1]))

try:
    use_up_stack(0)
except RecursionError:
    print("too deep")
"""
    monkeypatch.setenv("IPUPYC_NATIVE", "loops")
    assert run_on_tile(program, "--tile-memory", "64M") == "too deep\n"


@with_a_timeout
def test_an_interrupt_is_caught_by_the_try_that_native_code_is_in(seconds):
    script = """
for turn in range(-3 * 10**8, 2):
    try:
        if turn > 0:
            found = sum(k * k % 7 for k in range(10**13))
    except KeyboardInterrupt:
        print("caught")
    if turn == 0:
        print("waiting", flush=True)

"""
    command = [*IPUPYC, "repl", "--tiles=1", "--output=plain"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as child:
        child.stdin.write(script)
        child.stdin.flush()
        assert "waiting" in child.stdout.readline()
        time.sleep(seconds)
        child.send_signal(signal.SIGINT)
        assert "caught" in child.communicate(timeout=60)[0]
