"""These tests use the real runtime, so they keep the usual cache."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ipupyc import paths


@pytest.fixture(scope="session")
def programs(tmp_path_factory):
    """A folder with an `ipupyc` program that runs this checkout."""
    program = tmp_path_factory.mktemp("bin") / "ipupyc"
    root, python = shlex.quote(str(paths.PACKAGE.parent)), shlex.quote(sys.executable)
    program.write_text(f'#!/bin/sh\nPYTHONPATH={root} exec {python} -P -m ipupyc "$@"\n')
    program.chmod(0o755)
    return program.parent


@pytest.fixture
def run(tmp_path, monkeypatch, programs):
    """Move to an empty folder, and give a function that runs a command there."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.environ['PATH']}")
    for name in ("MAKEFLAGS", "MAKELEVEL"):
        monkeypatch.delenv(name, raising=False)

    def run(*command, status=0, **settings):
        if shutil.which(command[0]) is None and "/" not in command[0]:
            pytest.skip(f"{command[0]} is not installed")
        result = subprocess.run(command, capture_output=True, text=True, timeout=600, **settings)
        assert result.returncode == status, result.stdout + result.stderr
        return result

    return run


@pytest.fixture
def write(run):
    def write(name, content):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content)
        return name

    return write


@pytest.fixture
def link(run):
    """Preprocess some sources, and make them into ./program, with no warning."""
    from ipupyc.toolchain import BuildOptions
    from ipupyc.toolchain.preprocess import preprocess
    from ipupyc.toolchain.standalone import compiler_flags, linker_flags

    def link(*sources, compiler="g++", edit=lambda text: text, status=0):
        names = [f"pre{number}.cpp" for number in range(len(sources))]
        for name, source in zip(names, sources, strict=True):
            Path(name).write_bytes(edit(preprocess(str(source), BuildOptions())))
        flags = [*compiler_flags(), "-Wall", "-Wextra", "-Wshadow", "-Werror"]
        return run(compiler, *flags, *names, *linker_flags(), "-o", "program", status=status)

    return link
