"""Each program in programs/ prints on a tile what CPython does, or what its .expected file holds.

A line `# ipupyc: OPTIONS` gives a program its options, and `# ipupyc-test: no-stress` spares it the
second run, which collects before every allocation. Files whose names begin with `_` are imported.
"""

import re
import shlex
from functools import cache
from pathlib import Path

import pytest
from tiles import CPYTHON, output_of, require_oracle, tile_command

FOLDER = Path(__file__).parent / "programs"
BENCHMARKS = Path(__file__).parents[1] / "benchmarks/programs"


def cases():
    for program in sorted(FOLDER.glob("*/[!_]*.py")):
        name = f"{program.parent.name}/{program.stem}"
        yield pytest.param(program, [], id=name)
        if "# ipupyc-test: no-stress" not in program.read_text(encoding="utf-8"):
            yield pytest.param(program, ["--gc-stress"], id=f"{name}-stress")
    for program in sorted(BENCHMARKS.glob("*.py")):
        yield pytest.param(program, [], id=f"benchmarks/{program.stem}")


@cache
def expected_output(program):
    stored = program.with_suffix(".expected")
    if stored.exists():
        return stored.read_text(encoding="utf-8")
    require_oracle()
    return output_of(CPYTHON, program)


@pytest.mark.parametrize(("program", "mode"), list(cases()))
def test_program(program, mode):
    own = re.search(r"^# ipupyc: (.*)$", program.read_text(encoding="utf-8"), re.MULTILINE)
    command = tile_command(*shlex.split(own[1] if own else ""), *mode)
    assert output_of(command, program) == expected_output(program)
