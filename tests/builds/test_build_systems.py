"""The Make and CMake samples, built in parallel in a folder with a space in its name."""

import os
import shutil
import time
from pathlib import Path

import pytest

from ipupyc import paths

SAMPLE = Path(__file__).parents[2] / "samples" / "build_systems"


def configure(run, generator):
    if shutil.which("ninja" if generator == "Ninja" else "make") is None:
        pytest.skip(f"the tool for {generator} is not installed")
    folder = run("ipupyc", "config", "--cmakedir").stdout.strip()
    run("cmake", "-G", generator, "-B", "out", f"-Dipupyc_DIR={folder}")
    return ["cmake", "--build", "out", "--parallel", "4"]


def edit(name, old, new, after):
    """Change a file, and make sure that a coarse clock dates it after some others."""
    Path(name).write_text(Path(name).read_text().replace(old, new))
    while os.stat(name).st_mtime_ns <= max(after):
        time.sleep(0.01)
        os.utime(name)


@pytest.mark.parametrize("generator", [None, "Unix Makefiles", "Ninja"])
def test_only_a_change_rebuilds(run, monkeypatch, generator):
    monkeypatch.chdir(shutil.copytree(SAMPLE, "my sample"))
    build = configure(run, generator) if generator else ["make", "-j4"]
    codelets, program = (f"{'out' if generator else '.'}/{n}" for n in ("smooth.gp", "report"))

    def times():
        return [os.stat(path).st_mtime_ns for path in (codelets, program)]

    def check(smooth):
        assert run(program, "3", "6", "9").stdout.startswith(f'{{"smooth": {smooth}, ')
        result = run("ipupyc", "run", codelets, "--tiles", "1", "-f", "readings=3,6,9")
        assert result.stdout == f"smooth = {smooth}\n"

    assert "warning" not in run(*build).stderr
    check([3.0, 4.5, 6.0])
    first = times()
    run(*build)
    assert times() == first

    edit("smoothing.py", "sum(window) / len(window)", "sum(window)", after=first)
    run(*build)
    check([3.0, 9.0, 18.0])
    edit("window.hpp", "= 3", "= 2", after=times())
    run(*build)
    check([3.0, 9.0, 15.0])
    assert run(program, status=1).stderr.endswith("ValueError: give some readings as arguments\n")


def test_libraries_in_other_folders(run, write):
    block = "#pragma IPUpy_start\nimport greeting\n#pragma IPUpy_end"
    write("modules/greeting.py", "print('hello')")
    write("inner/greet.cpp", f"void greet() {{\n{block}\n}}")
    write("inner/CMakeLists.txt", "ipupyc_target_sources(greeter SOURCES greet.cpp)")
    write("main.cpp", "void greet(); int main() { greet(); }")
    write(
        "CMakeLists.txt",
        f"""cmake_minimum_required(VERSION 3.10)
        project(greeting CXX)
        find_package(ipupyc 99 CONFIG QUIET PATHS "{paths.CMAKE}")
        if(ipupyc_FOUND)
          message(FATAL_ERROR "any version would do")
        endif()
        find_package(ipupyc 0.1 CONFIG REQUIRED PATHS "{paths.CMAKE}")
        add_library(greeter STATIC)
        target_include_directories(greeter PRIVATE modules inner)
        target_link_libraries(greeter m)
        add_subdirectory(inner)
        add_executable(main main.cpp)
        target_link_libraries(main greeter)""",
    )
    run(*configure(run, "Unix Makefiles"))
    assert run("out/main").stdout == "hello\n"
