"""The self-hosted preprocessor against the host's. `make bootstrap` checks the fixed point."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tiles import IPUPYC, require_oracle

from ipupyc.diagnostics import CompileError
from ipupyc.extract import plain_scanner, scanner
from ipupyc.extract.source import Source
from ipupyc.selfhost.stage import SOURCE, USUAL_MEMORY, Stage
from ipupyc.toolchain import BuildOptions, load_codelets
from ipupyc.toolchain.files import Snapshot
from ipupyc.toolchain.parsers import load_parser
from ipupyc.toolchain.preprocess import preprocess

ROOT = Path(__file__).parents[2]
SOURCES = [
    SOURCE,
    *sorted(ROOT.glob("tests/sources/*/*.cpp")),
    *sorted(ROOT.glob("samples/**/*.cpp")),
]

PIECES = [
    *("\n#pragma IPUpy_start [a]\n", "\n#pragma IPUpy_start", "\n#pragma IPUpy_end\n"),
    *("\n # pragma /**/ IPUpy_end", "\n#pragma ipupy_x", "\n#if", "\n#endif", "\n#include"),
    *("\n", "'", '"', "'''", '"""', "\\", "\\\n", "\\ \n", "/*", "*/", "//", "#", " ", "x", "é"),
    *("1'0", 'R"', "(", 'R"x(', ')x"', "u8", "<a>", "__has_include("),
]


@pytest.fixture(scope="module")
def codelets():
    return load_codelets(SOURCE)


def outcome(action, *arguments):
    try:
        return action(*arguments)
    except CompileError as error:
        return str(error).partition(": error: ")[::2]


def ipupyc(*arguments):
    return subprocess.run([*IPUPYC, *map(str, arguments)], capture_output=True, text=True)


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_tile_gives_the_hosts_output_or_error(path, codelets):
    require_oracle()
    arguments = (str(path), BuildOptions(), Snapshot(os.getcwd()))
    stage = Stage(codelets, USUAL_MEMORY)
    assert outcome(stage.preprocess, *arguments) == outcome(preprocess, *arguments)
    assert all(size == USUAL_MEMORY for size in stage.memory_by_path.values())


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), min_size=4, max_size=20))
def test_the_two_scanners_agree(pieces):
    source = Source("any.cpp", "".join(pieces).encode())
    expected = scanner.scan(source, load_parser(scanner.GRAMMAR)).regions
    assert list(map(vars, plain_scanner.find_regions(source))) == list(map(vars, expected))


def test_a_source_too_large_says_what_memory_it_needs(tmp_path):
    source, output = tmp_path / "large.cpp", tmp_path / "large.pre.cpp"
    block = "".join(f"x{n} = [y * {n} for y in z]\n" for n in range(300))
    source.write_text(f"void f() {{\n#pragma IPUpy_start\n{block}#pragma IPUpy_end\n}}\n")
    refused = ipupyc("preprocess", "--self-hosted", source, "-o", output)
    needed = re.search(r"624 KiB is too small .*large.cpp.* --tile-memory (\w+)\n", refused.stderr)
    assert refused.returncode == 1 and needed and not output.exists()
    accepted = ipupyc("preprocess", "--self-hosted", "--tile-memory", needed[1], source)
    assert accepted.stdout == ipupyc("preprocess", source).stdout != ""


def test_it_serves_as_an_external_preprocessor(tmp_path):
    external = shlex.join([*IPUPYC, "preprocess", "--self-hosted"])
    source, built = ROOT / "samples/window_or.cpp", tmp_path / "window_or.gp"
    assert ipupyc(source, "-o", built, "--external_preprocessor", external).returncode == 0
    fields = ("--vertex", "WindowOr", "--tiles", "1", "-f", "input=1,2,4", "-f", "width=2")
    assert ipupyc("run", built, *fields).stdout == ipupyc("run", source, *fields).stdout != ""
