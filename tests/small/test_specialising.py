"""Interpreters that are cut down to one program: their size, their meaning and their limits."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from boards import ipupyc, require_board

from ipupyc.bytecode.decoder import decode
from ipupyc.metal.elf import Elf
from ipupyc.metal.specialising import specialised_interpreter
from ipupyc.specialise import BeyondAnalysisError, Linked
from ipupyc.toolchain.units import compile_unit

SAMPLES = Path(__file__).parents[2] / "samples" / "small_cores"
PLAIN = sorted((Path(__file__).parent / "plain").glob("*.py"))
RISCV32 = "--target", "riscv32"
MOST_BYTES = 24_576


@pytest.mark.parametrize("name", ["jacobi", "pi", "ring"])
def test_a_sample_fits_24_kib_and_runs_on_16_cores_of_32(name, tmp_path):
    require_board()
    program, image = SAMPLES / f"{name}.py", tmp_path / "image.elf"
    built = ipupyc("build", program, *RISCV32, "--no-native", "--size-report", "-o", image)
    loaded = [each for each in Elf(image.read_bytes()).sections.values() if each.is_loaded]
    size_bytes = sum(len(each.content) for each in loaded)
    assert size_bytes <= MOST_BYTES
    if shutil.which("size"):
        row = subprocess.check_output(["size", image], text=True).splitlines()[1]
        assert sum(map(int, row.split()[:2])) == size_bytes

    rows = re.findall(r"^ +([\d,]+)  [ \d]{4}  (.*)", built.stdout, re.MULTILINE)
    assert sum(int(size.replace(",", "")) for size, _ in rows) >= size_bytes
    assert any(text.startswith("print(") and size != "0" for size, text in rows)

    hosted = ipupyc("run", program, "--tiles", 16, "--no-native").stdout
    on_cores = ipupyc("run", image, *RISCV32, "--tiles", 16, "--tile-memory", "32K")
    assert on_cores.stdout == hosted != ""


@pytest.mark.parametrize("program", PLAIN, ids=lambda path: path.stem)
def test_plain_programs_print_what_cpython_does(program):
    """Under stress, whatever was left out is a trap, and so cannot go unnoticed."""
    require_board()
    expected = subprocess.check_output([sys.executable, "-P", "-Xutf8", program], text=True)
    assert specialised_interpreter(compile_unit(program.read_text(), str(program)), True).content
    assert ipupyc("run", program, *RISCV32, "--tiles", 1, "--gc-stress").stdout == expected


FAULTY = """
import tile

def needs_two(first, second):
    pass

items, value = [1, 2], tile.allgather((tile.count - 1, "é"))[tile.id][0]
if value == 0:
    print(items[value + 2])
elif value == 1:
    print(1 // (value - 1))
elif value == 2:
    print(items + value)
elif value == 3:
    print(missing)
elif value == 4:
    needs_two(value)
elif value == 5:
    print(f"{value:q}")
elif value == 6:
    raise ValueError("too " + "large")
elif value == 7:
    while True:
        items = [items, value]
"""


def test_errors_are_worded_by_the_host(tmp_path):
    require_board()
    (program := tmp_path / "faulty.py").write_text(FAULTY)
    faults = [
        ("print(items[value + 2])", "IndexError: list index out of range"),
        ("print(1 // (value - 1))", "ZeroDivisionError: integer division or modulo by zero"),
        ("print(items + value)", 'TypeError: can only concatenate list (not "int") to list'),
        ("print(missing)", "NameError: name 'missing' is not defined"),
        ("", "TypeError: needs_two() missing 1 required positional argument: 'second'"),
        ('print(f"{value:q}")', "ValueError: Unknown format code 'q' for object of type 'int'"),
        ('raise ValueError("too " + "large")', "ValueError: too large"),
        ("items = [items, value]", "MemoryError"),
    ]
    for tiles, (line, message) in enumerate(faults, 1):
        errors = ipupyc(
            "run", program, *RISCV32, "--tiles", tiles, "--tile-memory", "48K", status=1
        ).stderr
        assert f"{line}\n{message}\n" in errors


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("x = 1\ntry: x()\nexcept TypeError: pass", "may catch an exception"),
        ("x = 1\nclass A: pass", "defines a class"),
        ("x = 1\ndef f(): yield", "defines a generator"),
        ("x = 1\ndel x", "deletes a global"),
        ("x = 1\nprint(__tiledata)", "uses `__tiledata`"),
    ],
)
def test_what_the_bytecode_rules_out(source, reason):
    with pytest.raises(BeyondAnalysisError, match=reason) as caught:
        Linked(decode(compile_unit(source, "program.py")), is_checked=False)
    assert caught.value.line == 2


@pytest.mark.parametrize(
    "source",
    ['run = eval if len("ab") else print\nrun("1 + 1")', 'import math\ngetattr(math, "pi")'],
)
def test_what_the_analysis_rules_out(source):
    made = specialised_interpreter(compile_unit(source, "program.py"), is_checked=False)
    assert not made.content
    assert made.facts.obstacle[0] == 2
