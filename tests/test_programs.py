"""Each program in programs/ prints on a tile what CPython does, or what its .expected file holds.

It is run interpreted, then with a collection before every allocation, and then with all its code
made native. A line `# ipupyc: OPTIONS` gives a program its options, and `# ipupyc-test: no-stress`
spares it the collections. Files whose names begin with `_` are imported.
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
        yield pytest.param(program, ["--no-native"], "", id=name)
        stress = ["--gc-stress"] * ("no-stress" not in program.read_text(encoding="utf-8"))
        if stress:
            yield pytest.param(program, ["--no-native", *stress], "", id=f"{name}-stress")
        if program.parent.name in ("limits", "native"):
            yield pytest.param(program, [], "loops", id=f"{name}-optimised")
        if program.parent.name != "limits":
            stress *= program.parent.name in ("language", "native")
            yield pytest.param(program, stress, "everything", id=f"{name}-native")
    for program in sorted(BENCHMARKS.glob("*.py")):
        yield pytest.param(program, [], "", id=f"benchmarks/{program.stem}")


@cache
def expected_output(program):
    stored = program.with_suffix(".expected")
    if stored.exists():
        return stored.read_text(encoding="utf-8")
    require_oracle()
    return output_of(CPYTHON, program)


@pytest.mark.parametrize(("program", "mode", "appetite"), list(cases()))
def test_program(program, mode, appetite, monkeypatch):
    monkeypatch.setenv("IPUPYC_NATIVE", appetite)
    own = re.search(r"^# ipupyc: (.*)$", program.read_text(encoding="utf-8"), re.MULTILINE)
    command = tile_command(*shlex.split(own[1] if own else ""), *mode)
    assert output_of(command, program) == expected_output(program)
